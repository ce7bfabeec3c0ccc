package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.task.ResultFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loops under the default limit, and rules that only fire as often. */
@Tag("slow")
class LoopsTest extends Fixture {

  /** The event makes one S, and the rules that follow are on lines 8 and 9. */
  private Project project(String... rules) throws IOException {
    Project project =
        abc("declare S n : int text : String end\ndeclare T n : int end\n")
            .rule("m", "start", "when A() then insert(new S(0, \"x\"));")
            .events("e.jsonl", event("A", 1, 1), event("B", 2, 1));
    for (int index = 0; index < rules.length; index++) {
      project.rule("m", "r" + index, rules[index]);
    }
    return project.channel("out");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          more than 100000 times | or add `no-loop` | when $s : S(n >= 0) then modify($s) { setN($s.getN() + 1) }
          100 MB | or add `no-loop` | when $s : S(text != null) then modify($s) { setText($s.getText() + $s.getText()) }
          100 MB | sets itself off | when $s : S() then insert(new S(0, $s.getText() + "0123456789")); delete($s);
          100 MB | sets itself off | when $s : S(n >= 0) then channels["out"].send("y".repeat(10 * $s.getN())); modify($s) { setN($s.getN() + 1) }
          100 MB | sets itself off | when S() S() then insert(new S(0, ""));
          more than 100000 times | "r0" (règles.drl:8), "r1" (règles.drl:9) set each other off | when S() not T() then insert(new T(1));~when $t : T() then delete($t);
          100 MB | sets itself off | when $s : S(text != null) then modify($s) { setText($s.getText() + "0123456789") }~salience 1 when S(text != null) then insert(new T(1));
          """)
  void aLoopLeavesLittleBehind(String limit, String help, String rules) throws IOException {
    var result = project(rules.split("~")).run("single").exits(1);
    result.says("error[rule-loops]", limit, "e.jsonl:1", help);
    long bytes = PathUtils.sizeOfDirectory(result.dir());
    assertTrue(bytes < 5 << 20, bytes + " bytes");
  }

  @Test
  void aChainThatEndsLosesNothingAndKeepsItsOrder() throws IOException {
    var result =
        project("when $s : S(n < 20000) then modify($s) { setN($s.getN() + 1) }").local().exits(0);
    List<String> counted = result.detected("/facts/0/fields/n");
    assertEquals(
        IntStream.range(0, 20_000).mapToObj(String::valueOf).toList(),
        counted.subList(1, counted.size()));
  }

  /** 1,600 firings, each of which shows 100 more characters: 128 MB. */
  @Test
  void aJoinThatGrowsItsFactIsNoLoop() throws IOException {
    var result =
        project(
                "when A() then for (int i = 0; i < 1600; i++) insert(new T(i));",
                "when B() $s : S(text != null) $t : T(n >= 0) then"
                    + " modify($s) { setText($s.getText() + \"y\".repeat(100)) } modify($t) { setN(-1) }")
            .run("single")
            .exits(0)
            .says("1602 detections");
    assertTrue(Files.size(result.dir().resolve(ResultFiles.DETECTIONS)) > 120e6);
  }

  @Test
  void aJoinPastTheLimitIsNotCalledALoop() throws IOException {
    var result =
        project("when A() then for (int i = 0; i < 9; i++) insert(new T(i));", "when T() T() then")
            .run("single", "--max-firings", "80")
            .exits(1)
            .says("rule \"r1\" fired more than 80 times", "raise --max-firings");
    assertFalse(result.err().contains("no-loop") || result.err().contains(" off"), result.err());
  }
}
