package cepplanner.runtime.transport;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.ManualClock;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.task.ReaderTask;
import cepplanner.runtime.task.ResultFiles;
import cepplanner.runtime.task.RulesTask;
import cepplanner.runtime.task.SinkTask;
import cepplanner.runtime.transport.Message.Event;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** How events reach sessions: routing, batches and pacing, none of which changes a detection. */
class DeliveryTest extends Fixture {

  private static IntFunction<String> events(String stream) {
    return i -> event(stream, i * 10L, i);
  }

  private Project threeSessionsInTwoTasks() {
    return abc()
        .rule("x", "pair", "when $a : A() B(this after[0ms,5ms] $a) then")
        .rule("y", "alone", "when $c : C() not C(v > $c.v, this after[1ms,5ms] $c) then")
        .rule("z", "b", "when B(v < 10) then")
        .send("x", "A", "B")
        .send("y", "C")
        .send("z", "B")
        .task("m", "x", "z")
        .events("a.jsonl", 1000, events("A"))
        .events("b.jsonl", 1000, events("B"))
        .events("c.jsonl", 1000, events("C"));
  }

  @Test
  void aRulesTaskGetsAnEventOnceForAllItsSessionsInBatchesOfAnySize() {
    Project project = threeSessionsInTwoTasks();
    JsonNode single = project.verified("--readers", "3", "--batch", "1").stats();
    JsonNode batched = project.verified("--batch-delay", "1h").stats();
    for (JsonNode stats : List.of(single, batched)) {
      assertEquals(1000 + 999 + 10, stats.get("detections").asInt());
      assertEquals(2000, stats.at("/machines/0/events").asInt());
    }
    assertTrue(single.at("/bolts/0/tuples").asInt() > 2000);
    assertTrue(batched.at("/bolts/0/tuples").asInt() < 100);
    assertTrue(batched.at("/bolts/0/bytes").asInt() < single.at("/bolts/0/bytes").asInt() * 0.7);
  }

  /** The second event is due in a year, so only the delay can send the first. */
  @Test
  void anEventWaitsForItsBatchNoLongerThanTheDelay() {
    Project project =
        abc()
            .rule("m", "any", "when A() then")
            .events("a.jsonl", event("A", 0, 1), event("A", 31_536_000_000L, 2));
    ManualClock clock = new ManualClock();
    Job job = clock.in(project.job("--speed", "1", "--batch-delay", "30ms"));
    List<byte[]> batches = new ArrayList<>();
    try (ReaderTask reader =
        new ReaderTask(
            job, 0, Map.of("m", List.of("A")), (task, batch) -> batches.add(batch), batch -> {})) {
      assertEquals(ReaderTask.Step.READ, reader.step());
      clock.advance(29);
      reader.step();
      assertEquals(0, batches.size());
      clock.advance(1);
      reader.step();
      assertTrue(new Batch(batches.get(0)).next() instanceof Event);
    }
  }

  /** Reader 0 sends all its events before reader 1, whose end then releases them at once. */
  @Test
  void aRulesTaskThatCatchesUpSendsABoundedAmountInOneCall() {
    Project project =
        abc()
            .rule("m", "wide", "when A() String() from \"x\".repeat(2000) then")
            .events("a.jsonl", 20_000, events("A"))
            .events("b.jsonl", event("B", 0, 0));
    List<Long> sent = new ArrayList<>(List.of(0L));
    project.engine =
        job -> {
          SinkTask sink = new SinkTask(job, 3, problem -> {});
          Consumer<byte[]> measured = batch -> sent.set(0, sent.get(0) + batch.length);
          RulesTask task = new RulesTask(job, "m", "m", 0, measured.andThen(sink::accept));
          List<byte[]> batches = new ArrayList<>();
          for (int index = 0; index < 2; index++) {
            Map<String, List<String>> edges = Map.of("m", List.of("A"));
            ReaderTask reader =
                new ReaderTask(job, index, edges, (id, batch) -> batches.add(batch), sink::accept);
            while (reader.step() != ReaderTask.Step.ENDED) {}
          }
          for (int call = 0; call < batches.size() + 2; call++) {
            sent.add(0, 0L);
            if (call < batches.size()) {
              task.accept(batches.get(call));
            } else {
              task.tick();
            }
          }
          return sink.result();
        };
    JsonNode stats = project.local("--readers", "2").exits(0).stats();
    assertEquals(20_000, stats.get("detections").asInt());
    assertTrue(sent.stream().mapToLong(each -> each).sum() > 2L * RulesTask.MOST_SENT_AT_ONCE);
    assertTrue(
        Collections.max(sent) < RulesTask.MOST_SENT_AT_ONCE * 1.25, Collections.max(sent) + "");
  }

  @Test
  void eachMachineReportsItsOwnFigures() {
    Project.Result run = threeSessionsInTwoTasks().run("local").exits(0);
    run.says("status: http://127.0.0.1:", "/#token=");
    JsonNode stats = run.stats();
    assertEquals("finished", stats.get("state").asText());
    JsonNode machine = stats.at("/machines/0");
    assertEquals(List.of("A", "B"), machine.get("streams").findValuesAsText("name"));
    assertEquals(1000 / 9.99, machine.at("/streams/1/rate").asDouble(), 1e-9);
    assertEquals(List.of("1000", "10"), machine.get("rules").findValuesAsText("activations"));
    for (String time :
        List.of(
            "/rules/0/p95_us", "/matching_seconds", "/consequence_seconds", "/load", "/facts")) {
      assertTrue(machine.at(time).asDouble() > 0, time + " in " + machine);
    }
    assertTrue(stats.at("/readers/0/cpu_seconds").asDouble() > 0);
    JsonNode status = run.lines(ResultFiles.STATUS).get(0);
    assertEquals(1010, status.at("/machines/0/detections").asInt());
    assertTrue(status.at("/machines/1/capacity").asDouble() > 0);
  }

  @Test
  void aPacedReplayTakesItsTimeAndDetectsTheSame() {
    Project project = threeSessionsInTwoTasks();
    List<String> atOnce = project.run("local").exits(0).detected("/id");
    Project.Result paced = project.local("--speed", "10").exits(0);
    assertEquals(
        atOnce.stream().sorted().toList(), paced.detected("/id").stream().sorted().toList());
    assertTrue(paced.stats().at("/readers/0/wall_seconds").asDouble() > 0.99);
    project.run("local", "--speed", "0").exits(2).says("a number above 0");
  }
}
