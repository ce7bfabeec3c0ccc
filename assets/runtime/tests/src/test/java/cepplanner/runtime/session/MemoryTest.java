package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Model;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.manifest.Manifest.Kind;
import java.lang.ref.WeakReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A fact that has expired or been replaced must not be kept, by the runtime or by Drools. */
public class MemoryTest extends Fixture {
  private static final int EVENTS = 1000;
  private static String verdict;

  /** Looks, during the last firing, whether an early fact is still on the heap. */
  public static final class Watcher implements ServiceProvider {
    private WeakReference<Object> early;
    private int calls;

    @Override
    public Object global(String name) {
      return (Model.Alerts) this::see;
    }

    private int see(Object fact) {
      if (++calls == 10) {
        early = new WeakReference<>(fact);
      } else if (calls == EVENTS) {
        System.gc();
        verdict = early.get() == null ? "freed" : "kept";
      }
      return 0;
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          LATEST | $e : E(v >= 0)
          EVENTS | $e : E(v >= 0)
          EVENTS | $e : E() over window:time(50ms)
          EVENTS | $e : E() E(this after[1ms,10ms] $e)
          EVENTS | $e : E() not E(v < 0, this after[0s,10ms] $e)
          """)
  void oldFactsAreFreed(Kind kind, String condition) {
    String head =
        "package p; global cepplanner.runtime.harness.Model.Alerts alerts;"
            + " declare E @role(event) @timestamp(ts) @expires(100ms) ts : long v : int end\n";
    Project project =
        new Project(dir, head)
            .withStream("E", "p.E", kind, "ts")
            .rule("m", "r", "when " + condition + " then alerts.raise($e);")
            .events("e.jsonl", EVENTS + 1, i -> event("E", 10L * i, i))
            .global("{'name': 'alerts', 'used': true, 'changed': true}");
    project.services = Watcher.class;
    verdict = null;
    project.run("local").exits(0);
    assertEquals("freed", verdict);
  }
}
