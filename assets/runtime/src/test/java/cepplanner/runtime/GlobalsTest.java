package cepplanner.runtime;

import static cepplanner.runtime.Project.event;
import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.Manifest.Global;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.kie.api.runtime.Channel;

/** Globals and channels: the defaults, and the user's own. */
public class GlobalsTest {
  private static final String ALERTS = "global cepplanner.runtime.Model.Alerts alerts;\n";
  private static final List<Object> SENT = new ArrayList<>();

  @TempDir Path dir;

  GlobalsTest() {}

  /** Counts the calls of one session. */
  public static final class Counting implements ServiceProvider {
    private int calls;

    public Counting() {}

    @Override
    public Object global(String name) {
      return (Model.Alerts) about -> ++calls;
    }

    @Override
    public Channel channel(String name) {
      return SENT::add;
    }
  }

  @Test
  void defaultsServeWhereTheyCannotMislead() throws IOException {
    String more =
        "global org.slf4j.Logger log; global java.util.Set<Integer> seen; global String unused;\n";
    Project project =
        Project.abc(dir, ALERTS + more)
            .rule(
                "m",
                "new",
                "when A($v : v) eval(!seen.contains($v)) then seen.add($v);"
                    + " alerts.raise($v); log.debug(\"new\"); channels[\"out\"].send($v);")
            .events("e.jsonl", event("A", 1, 1), event("A", 2, 1), event("A", 3, 2));
    project.globals.add(new Global("alerts", true, false, true));
    project.globals.add(new Global("log", true, true, true));
    project.globals.add(new Global("seen", true, true, true));
    project.globals.add(new Global("unused", false, false, false));
    project.channels.add("out");
    assertEquals(List.of("1", "3"), project.run("verify").exits(0).half("local").detected("/time"));
  }

  @Test
  void aGlobalWhoseResultMattersStopsTheRunBeforeTheFirstEvent() throws IOException {
    Project project =
        Project.abc(dir, ALERTS)
            .rule("m", "first", "when A() then")
            .rule("m", "r", "when $b : B() eval(alerts.raise($b) > 0) then")
            .events("e.jsonl", event("A", 1, 1));
    project.globals.add(new Global("alerts", true, true, false));
    var result = project.run("local").exits(1).says("`alerts` has no value", "Services.java");
    assertEquals(List.of(), result.detected("/rule"));
  }

  @Test
  void eachSessionHasItsOwnServices() throws IOException {
    String body = "when $a : A() then channels[\"out\"].send(alerts.raise($a));";
    Project project =
        Project.abc(dir, ALERTS)
            .rule("m", "one", body)
            .rule("n", "two", body)
            .events("e.jsonl", event("A", 1, 1), event("A", 2, 1));
    project.globals.add(new Global("alerts", true, true, true));
    project.channels.add("out");
    project.services = Counting.class;
    project.run("local", "--batch", "1").exits(0);
    assertEquals(List.of(1, 1, 2, 2), SENT);
  }
}
