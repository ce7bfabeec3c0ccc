package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What happens when rules do what the plan assumed they would not. */
class GuardTest extends Fixture {

  private Project twoEvents() {
    return abc().events("e.jsonl", event("A", 1, 1), event("A", 2, 0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          insert(new A(5L, 5));                              | inserted
          kcontext.getKieRuntime().insert(new A(5L, 5));     | inserted
          insertLogical(new A(5L, 5));                       | inserted
          modify($a) { setV(5) }                             | updated
          delete($a);                                        | deleted
          """)
  void aWriteAcrossSessionsFailsLocalOncePerPair(String write, String did) {
    var result =
        twoEvents()
            .rule("m", "writer", "when $a : A(v < 2) then " + write)
            .rule("n", "reader", "when Object() then")
            .run("local")
            .exits(1)
            .says("rule \"writer\" " + did + " a p.A", "règles.drl:5")
            .says("\"handlers\": [{\"name\": \"writer\", \"rules\": [\"writer\", \"reader\"]}]");
    assertEquals(1, result.stats().get("violations").size());
  }

  @Test
  void aWriteWithinASessionFailsOnlyVerify() {
    Project project =
        twoEvents()
            .rule("m", "h1", "writer", "when $a : A() then delete($a);")
            .rule("m", "h2", "reader", "when A() then");
    project.run("local").exits(0).says("warning[missing-tie]");
    project.run("verify").exits(1).says("error[missing-tie]", "equal:");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          when $a : A() then $a.setV(7);
          when $l : java.util.List(size > 0) from collect(A()) then ((A) $l.get(0)).setV(7);
          """)
  void verifySeesABareSetter(String writer) {
    twoEvents()
        .rule("m", "writer", writer)
        .rule("n", "reader", "when B() A() then")
        .run("verify")
        .exits(1)
        .says("rule \"writer\" changed a p.A, which rule \"reader\"");
  }

  @Test
  void expiryReplacingAndOtherEntryPointsAreNoWrites() {
    var result =
        abc()
            .withStream(
                "{'name': 'L', 'type': 'p.B', 'entry_point': 'left', 'kind': 'latest', 'time': 'ts'}")
            .rule("m", "window", "when A() over window:time(1s) then insert(new B(1L, 1));")
            .rule("n", "also", "when A() over window:time(2s) then")
            .rule("m", "left", "when B() from entry-point \"left\" then")
            .rule("n", "left too", "when B() from entry-point \"left\" then")
            .send("m", "A", "L")
            .send("n", "A", "L")
            .events("e.jsonl", event("A", 1, 1), event("L", 2, 1), event("L", 9000, 1))
            .run("verify");
    assertEquals("", result.exits(0).err());
  }

  @Test
  void aLoopIsStoppedAndNamed() {
    var result =
        twoEvents()
            .rule("m", "calm", "salience 1 when C() then")
            .rule("m", "spin", "when $a : A(v > 0) then modify($a) { setV($a.getV() + 1) }")
            .run("local", "--max-firings", "50")
            .exits(1)
            .says("rule \"spin\" fired more than 50 times", "e.jsonl:1", "règles.drl:6");
    assertEquals(50, result.detected("/rule").size());
  }

  @Test
  void theLimitIsPerRuleAndEvent() {
    twoEvents()
        .rule("m", "one", "when A() then")
        .rule("m", "two", "when A() then")
        .run("verify", "--max-firings", "1")
        .exits(0)
        .says("4 detections");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          when $a : A() then int x = 1 / $a.getV();                                | the consequence
          when $a : A() then if ($a.getV() == 0) throw new AssertionError("zero"); | the consequence
          when A(Math.floorDiv(1, v) > 0) then                                     | a condition
          when $a : A() eval(1 / $a.getV() > 0) then                               | a condition
          when accumulate(A($v : v); sum(1 / $v)) then                             | a condition
          """)
  void whatThrowsIsReportedWithItsRuleAndEvent(String body, String part) {
    Project project = twoEvents().rule("m", "fine", "when A() then").rule("m", "bad one", body);
    for (String command : List.of("single", "local")) {
      var result = project.run(command).exits(1);
      result.says(part + " of rule \"bad one\" threw", "e.jsonl:2", "zero", "règles.drl:6");
      assertFalse(result.err().contains("\tat "), result.err());
      assertTrue(result.detected("/rule").contains("fine"));
    }
  }

  @Test
  void verifyFailsWhenThePlanForgetsAStream() {
    twoEvents()
        .rule("m", "r", "when A(v == 0) then")
        .send("m", "B")
        .run("verify")
        .exits(1)
        .says("only in one engine: ", "e.jsonl:2", "different: 1 ");
  }
}
