package cepplanner.runtime;

import static cepplanner.runtime.Project.event;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How events reach sessions: routing, batches and pacing, none of which changes a detection. */
class FlowTest {
  @TempDir Path dir;

  private static String[] events(String stream) {
    return IntStream.range(0, 1000).mapToObj(i -> event(stream, i * 10L, i)).toArray(String[]::new);
  }

  private Project threeSessionsInTwoBolts() throws IOException {
    return Project.abc(dir, "")
        .rule("x", "pair", "when $a : A() B(this after[0ms,5ms] $a) then")
        .rule("y", "alone", "when $c : C() not C(v > $c.v, this after[1ms,5ms] $c) then")
        .rule("z", "b", "when B(v < 10) then")
        .send("x", "A", "B")
        .send("y", "C")
        .send("z", "B")
        .bolt("m", "x", "z")
        .events("a.jsonl", events("A"))
        .events("b.jsonl", events("B"))
        .events("c.jsonl", events("C"));
  }

  @Test
  void aBoltGetsAnEventOnceForAllItsSessionsInBatchesOfAnySize() throws IOException {
    Project project = threeSessionsInTwoBolts();
    JsonNode single =
        project.run("verify", "--readers", "3", "--batch", "1").exits(0).half("local").stats();
    JsonNode batched = project.run("verify", "--batch-delay", "1h").exits(0).half("local").stats();
    for (JsonNode stats : List.of(single, batched)) {
      assertEquals(1000 + 999 + 10, stats.get("detections").asInt());
      assertEquals(2000, stats.at("/machines/0/events").asInt());
    }
    assertTrue(single.at("/bolts/0/tuples").asInt() > 2000);
    assertTrue(batched.at("/bolts/0/tuples").asInt() < 100);
    assertTrue(batched.at("/bolts/0/bytes").asInt() < single.at("/bolts/0/bytes").asInt() * 0.7);
  }

  @Test
  void eachMachineReportsItsOwnFigures() throws IOException {
    Project.Result run = threeSessionsInTwoBolts().run("local").exits(0);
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
    JsonNode status = run.lines(Results.STATUS).get(0);
    assertEquals(1010, status.at("/machines/0/detections").asInt());
    assertTrue(status.at("/machines/1/capacity").asDouble() > 0);
  }

  @Test
  void aPacedReplayTakesItsTimeAndDetectsTheSame() throws IOException {
    Project project = threeSessionsInTwoBolts();
    List<String> atOnce = project.run("local").exits(0).detected("/id");
    Project.Result paced = project.run("local", "--speed", "10", "--status", "off").exits(0);
    assertEquals(
        atOnce.stream().sorted().toList(), paced.detected("/id").stream().sorted().toList());
    assertTrue(paced.stats().at("/readers/0/wall_seconds").asDouble() > 0.99);
    project.run("local", "--speed", "0").exits(2).says("a number above 0");
  }
}
