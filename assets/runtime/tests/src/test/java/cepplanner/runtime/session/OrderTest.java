package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.harness.CaseRunner;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Order and time: stamps, the drive loop, the kinds of stream, and detection ids. */
class OrderTest extends Fixture {

  @Test
  void eventsGoByStampThenSourceThenPosition() {
    var result =
        abc()
            .rule("m", "r", "when A() then")
            .events("b.jsonl", event("A", 5, 1), event("A", 10, 4), event("A", 3, 5))
            .events("a.jsonl", event("A", 10, 2), event("A", 10, 3), event("A", 20, 6))
            .verified("--readers", "2");
    result.detects("/facts/0/fields/v", "1", "2", "3", "4", "5", "6");
    result.detects("/time", "5", "10", "10", "10", "10", "20");
    assertEquals(1, result.stats().get("late").asInt());
    assertEquals(400, result.stats().at("/streams/0/rate").asDouble());
  }

  @Test
  void latenessReordersWithinItsBound() {
    var result =
        abc()
            .rule("m", "r", "when A() then")
            .events(
                "e.jsonl",
                event("A", 2000, 2),
                event("A", 1500, 1),
                event("A", 4000, 4),
                event("A", 100, 3))
            .run("local", "--lateness", "1s");
    result.detects("/facts/0/fields/v", "1", "2", "3", "4");
    result.detects("/time", "1500", "2000", "2000", "4000");
    assertEquals(1, result.stats().get("late").asInt());
  }

  @Test
  void aStreamThatNobodyReadsStillStartsAndMovesTheClock() {
    Project project =
        abc()
            .rule("m", "silent", "when $a : A() not B(this after[1ms,5s] $a) then")
            .rule("m", "empty", "when not A() then")
            .send("m", "A", "B")
            .events("e.jsonl", event("C", 500, 0), event("A", 1000, 0), event("C", 9000, 0));
    var result = project.verified();
    assertEquals(List.of("500", "6000"), result.detected("/time").subList(0, 2));
    assertEquals(1, result.stats().at("/machines/0/events").asInt());
    assertEquals("7", project.run("local", "--start", "7").detected("/time").get(0));
  }

  @Test
  void latestReplacesPerKey() {
    var result =
        new Project(dir, "package p; declare S car : String v : int end\n")
            .withStream(
                "{'name': 'S', 'type': 'p.S', 'kind': 'latest', 'time': 'ts', 'key': ['car']}")
            .rule("m", "sum", "when accumulate(S($v : v); $s : sum($v)) then")
            .rule("m", "drop", "when $s : S(v == 100) then delete($s);")
            .events("S.csv", "ts,car,v", "1,x,1", "2,y,10", "3,x,2", "4,,7", "5,y,100", "6,y,20")
            .verified();
    List<String> sums =
        result.detected("/facts/0").stream().filter(s -> s.matches("\\d+")).toList();
    assertEquals(List.of("0", "1", "11", "12", "102", "2", "22"), sums);
    assertEquals(List.of("5 the key `car` is missing"), result.rejected());
  }

  @Test
  void referenceFactsAreInBeforeAnythingFires() {
    var result =
        abc("declare Zone v : int end\n")
            .withStream("Zone", "p.Zone", Kind.REFERENCE, null)
            .rule("m", "none", "when not Zone() then")
            .rule("m", "in", "when A($v : v) Zone(v == $v) then")
            .events(
                "a.jsonl",
                event("A", 10, 1),
                event("A", 20, 2),
                "{\"@stream\":\"Zone\",\"v\":1}",
                "oops")
            .events("Zone.csv", "v", "2")
            .verified("--readers", "2");
    result.detects("/time", "10", "20");
    result.detects("/facts/0/stream", "A", "A");
    assertEquals(1, result.rejected().size());
  }

  @Test
  void idsAreDistinctAndTheSameUnderEveryPlan() {
    List<Set<String>> ids = new ArrayList<>();
    for (String second : List.of("m", "n")) {
      var result =
          Project.abc(dir.resolve(second), "")
              .rule("m", "pair", "when A() B() then")
              .rule(second, "each", "when A() String() from java.util.List.of(\"x\", \"y\") then")
              .events("e.jsonl", event("A", 1, 1), event("A", 1, 1), event("B", 1, 1))
              .run("local");
      ids.add(Set.copyOf(result.exits(0).detected("/id")));
    }
    assertEquals(6, ids.get(0).size());
    assertEquals(ids.get(0), ids.get(1));
  }

  private void assertNeeds(String safeguard, Project project) {
    String request = "{\"resources\": %s, \"events\": %s, \"start\": 0, \"off\": [%s]}";
    String resources = Json.quote(project.write().toString());
    String events = Json.quote(project.events().toString());
    CaseRunner runner = new CaseRunner();
    CaseRunner.Answer with = runner.answer(request.formatted(resources, events, ""));
    assertTrue(with.equal(), with.toString());
    var without = runner.answer(request.formatted(resources, events, Json.quote(safeguard)));
    assertNull(without.error());
    assertFalse(without.equal());
  }

  @Test
  void expiryIsThatOfTheWholeRuleBaseThroughSupertypes() {
    assertNeeds(
        "expiry",
        abc("declare Sub extends A @role(event) @timestamp(ts) end\n")
            .withStream("Sub", "p.Sub")
            .rule("m", "near", "when $a : A() B(this after[0s,2s] $a) then")
            .rule("n", "ever", "when Sub() C() then")
            .events("e.jsonl", event("Sub", 1000, 1), event("C", 30_000, 1)));
  }

  @Test
  void theClockStopsAtEveryTimer() {
    assertNeeds(
        "clock-steps",
        abc()
            .rule("m", "tick", "timer(int: 2s 2s) when A() then")
            .send("m", "A")
            .events("e.jsonl", event("A", 1000, 1), event("C", 3500, 1), event("C", 10_000, 1)));
  }

  @Test
  void loadOrderIsThatOfTheWholeRuleBaseAcrossPackages() {
    // Cutting out `first` would move `late` ahead of the other package's second rule.
    String other =
        "package q; import p.A; rule \"idle\" when A(v < 0) then end"
            + " rule \"take\" when $a : A() then delete($a); end";
    assertNeeds(
        "load-order",
        abc()
            .rule("n", "first", "when B() then")
            .rule("n", "second", "when C() then")
            .rule("m", "late", "when A() then")
            .fileOf("m", "q", other, "idle", "take")
            .events("e.jsonl", event("A", 1, 1)));
  }

  @Test
  void simultaneousTimersKeepTheirOrder() {
    String[] events = new String[25];
    Arrays.setAll(events, i -> event(i % 3 == 0 ? "C" : "A", 1000, i));
    events[24] = "{\"@clock\": 60000}";
    assertNeeds(
        "timer-order",
        abc("declare Alarm end\n")
            .rule(
                "m",
                "once",
                "when $a : A() not B(this after[1ms,5s] $a) not Alarm() then insert(new Alarm());")
            .rule("n", "other", "when $c : C() not B(this after[1ms,2s] $c) then")
            .send("m", "A", "B")
            .events("e.jsonl", events));
  }
}
