package cepplanner.runtime.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.OnFlink;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.recovery.RecoveryTest;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The adapter on a real MiniCluster. */
@Tag("slow")
class FlinkTest extends Fixture {
  private static final Engine FLINK = new OnFlink();

  @AfterAll
  static void close() {
    FLINK.close();
  }

  private Project project() {
    Project project =
        RecoveryTest.streams(dir)
            .rule("m", "absent", "when $a : A() not B(this after[1ms,20ms] $a, v == $a.v) then")
            .rule("n", "latest", "when S($v : v) B(v == $v + 5) then");
    project.engine = FLINK;
    return project;
  }

  @Test
  void severalReadersGiveTheDetectionsOfOneEngine() {
    project()
        .events("e.jsonl", RecoveryTest.events(1, 900))
        .events("f.jsonl", RecoveryTest.events(2, 500))
        .run("verify", "--readers", "2", "--batch", "7")
        .exits(0)
        .says("equal");
  }

  @Test
  void aLocalRunGoesOnFromItsState() {
    String[] all = RecoveryTest.events(1, 300);
    Project project = project().events("e.jsonl", all);
    List<String> expected = project.run("single").exits(0).detected("/id");
    project.out = dir.resolve("out");
    String[] flags = {"--state", dir.resolve("state").toString()};
    project.events("e.jsonl", Arrays.copyOf(all, 150)).local(flags).exits(0);
    List<String> actual = project.events("e.jsonl", all).local(flags).exits(0).detected("/id");
    assertEquals(expected.stream().sorted().toList(), actual.stream().sorted().toList());
  }

  @Test
  void aRuleThatThrowsEndsTheRun() {
    project()
        .rule("n", "bad", "when A() then throw new IllegalStateException(\"no\");")
        .events("e.jsonl", event("A", 1, 1))
        .local()
        .exits(1)
        .says("rule \"bad\" threw");
  }
}
