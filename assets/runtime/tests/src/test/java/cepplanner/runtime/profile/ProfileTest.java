package cepplanner.runtime.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.cli.RunOptions;
import cepplanner.runtime.drools.RuleProfiler;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.metrics.FieldValues;
import cepplanner.runtime.task.ResultFiles;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** `./run profile`: what it counts, and that its parts add up. Its times are a benchmark's job. */
class ProfileTest extends Fixture {

  private Project project() {
    return abc("declare Seen v : int end\n")
        .rule("m", "marks", "mark", "when A($v : v) not Seen(v == $v) then insert(new Seen($v));")
        .rule("m", "pairs", "pair", "no-loop when $a : A(v == 0) A(this after[1s,1s] $a) then")
        .rule("n", "idle", "when C() then")
        .events("a.jsonl", 401, i -> event("A", i * 1000L, i % 4));
  }

  @Test
  void itCountsWhatARunDoesAndDividesEachTasksCpuAmongItsRules() {
    Project.Result result = project().run("profile", "--for", "0").exits(0);
    JsonNode stats = result.says("profile: 401 events", "104 detections", "\"marks\"").stats();
    assertEquals(
        List.of("4", "100", "0"), stats.get("rules").findValuesAsText("activations").subList(0, 3));
    assertEquals(100 / 401.0, stats.at("/streams/0/shares/v/3").asDouble());
    assertEquals(List.of("marks", "pairs", "n"), stats.get("handlers").findValuesAsText("name"));
    assertEquals(List.of("4", "0", "0"), stats.get("handlers").findValuesAsText("facts"));
    assertTrue(stats.at("/handlers/1/events").asLong() > 0);
    assertEquals(0, stats.at("/handlers/2/events").asLong());

    double rules =
        stats.get("handlers").findValues("cpu").stream().mapToDouble(JsonNode::asDouble).sum();
    double loads =
        stats.get("machines").findValues("load").stream().mapToDouble(JsonNode::asDouble).sum();
    double delivery = 2 * 401 / 400.0 * stats.get("delivery_us").asDouble() / 1e6;
    assertEquals(1, (rules + delivery) / loads, 1e-9);
    assertFalse(Files.exists(result.dir().resolve(ResultFiles.DETECTIONS)));
  }

  @Test
  void clocksSeeEachRuleThatRunsAndChangeNoFiring() {
    Job job = project().job(new RunOptions().settings(false, 0), dir);
    Bundle bundle = job.bundle();
    RuleProfiler clocks = new RuleProfiler();
    SampleReplay replay = new SampleReplay(job, "m", new Sample(job, 1000L));
    SampleReplay.Begun begun =
        replay.begin(
            bundle,
            planned -> bundle.ruleBase(Manifest.MAIN).part(planned, Set.of()),
            (planned, session) -> clocks.attach(Manifest.MAIN, session));
    var counts = SampleReplay.runAll(List.of(replay), each -> begun).get(replay);
    assertEquals(104, counts.activations());
    for (String rule : List.of("mark", "pair")) {
      assertTrue(clocks.turns(Manifest.MAIN, new Manifest.RuleId("p", rule)) >= 400, rule);
    }
  }

  @Test
  void aSampleIsCutAndBadOnesAreExplained() {
    Project project = project();
    project
        .run("profile", "--for", "0", "--max-events", "10")
        .exits(0)
        .says("first 10 events", "profile: 10 events");
    project.events("a.jsonl", event("A", 5, 1), "broken");
    project.run("profile").exits(1).says("a.jsonl:2", "cover no time");
    Project throwing =
        abc()
            .rule("m", "bad", "when A(v == 1) then throw new IllegalStateException();")
            .events("a.jsonl", event("A", 1, 0), event("A", 2, 1));
    throwing.run("profile").exits(1).says("rule \"bad\" threw", "a.jsonl:2");
  }

  @Test
  void anEventIsDeliveredToEachShardButOnceToATasksOtherSessions() {
    Project project = abc("").task("t", "whole", "also whole", "first", "second");
    Stream.of("whole", "also whole", "first", "second")
        .forEach(session -> project.rule(session, session, "when A() then"));
    var route =
        Project.parse(
            Routing.Route.class,
            "{'fields': {}, 'targets': [{'sessions': [0, 1]}, {'sessions': [2, 3], 'key': 'v'}], 'tree': {'to': [0, 1]}, 'readers': {}}");
    var shards = Map.of("first", new Routing.Range(0, 2), "second", new Routing.Range(1, 2));
    project.routing = new Routing(Map.of("A", route), shards, List.of(), Set.of());
    project.events("a.jsonl", 10, i -> event("A", i, i));
    Job job = project.job(new RunOptions().settings(false, 0), dir);
    assertEquals(10 + 10, new Sample(job, null).deliveries());
  }

  /** Half of the events of 2 lifetimes expire within them, and there is one in a millisecond. */
  @ParameterizedTest
  @CsvSource({
    "90s, 200000, 1",
    "150s, 400000, 1",
    "300s, 400001, 0",
    "600s, 400001, 1",
    "1h, 200000, 2"
  })
  void theSampleOutlastsItsEventsWhereItCan(String lifetime, long events, int notes) {
    String types = "package p; declare A @role(event) @timestamp(ts) @expires(%s) ts : long end\n";
    Job job =
        new Project(dir, types.formatted(lifetime))
            .withStream("{'name': 'A', 'type': 'p.A', 'time': 'ts'}")
            .rule("m", "r", "when A(ts < 0) then")
            .events("A.jsonl", 400_001, i -> "{\"ts\":" + (1_700_000_000_000L + i) + "}")
            .job(new RunOptions().settings(false, 0), dir);
    Sample sample = new Sample(job, null);
    assertEquals(events, sample.result.counts.events.get("A"));
    List<String> said = new ArrayList<>();
    sample.describe(said::add);
    assertEquals(notes, said.size(), said.toString());
  }

  /** Ten like batches. Each costs 1 µs until events expire, and `later` µs after that. */
  @ParameterizedTest
  @CsvSource({"0, 3, 30", "0.5, 2, 20", "0.55, 2, 20", "0.9, 4, 40", "0.5, 0, 5", "0.95, 1, 20"})
  void aLongRunCostsWhatTheSampleDoesOnceItsEventsExpire(double waiting, long later, long micros) {
    SteadyState steady = SteadyState.of(Collections.nCopies(10, new byte[100]), waiting);
    long early = (long) (10 * waiting);
    long whole = early + (10 - early) * later;
    assertEquals(1000 * micros, steady.nanos(1000 * whole, 1000 * (whole - steady.first())));
  }

  @Test
  void aSmallLastBatchIsNotTakenForTheWhole() {
    assertEquals(new SteadyState(0, 1), SteadyState.of(List.of(new byte[999], new byte[1]), 0.9));
  }

  @Test
  void aNumberIsDescribedWithinTheTextThatMattersToIt() {
    FieldValues values = new FieldValues("time");
    for (int i = 0; i < 200; i++) {
      ObjectNode record = Json.MAPPER.createObjectNode().put("time", i).put("car", "c" + i % 100);
      record.put("side", i % 4 < 2 ? "left" : "right").put("signal", i % 2 == 0 ? "rpm" : "speed");
      record.putObject("at").put("value", i / 2 + (i % 2 == 0 ? 1000 : 0));
      values.add(record);
    }
    ObjectNode stream = Json.MAPPER.createObjectNode();
    values.write(stream);
    assertEquals("{\"rpm\":0.5,\"speed\":0.5}", stream.at("/shares/signal").toString());
    assertEquals("{\"at.value\":200,\"car\":100}", stream.get("distinct").toString());
    assertEquals(1099, stream.at("/quantiles/at.value/50").asInt());
    assertEquals(1, stream.get("quantiles_by").size());
    assertEquals(50, stream.at("/quantiles_by/signal/speed/at.value/10").asInt());
  }
}
