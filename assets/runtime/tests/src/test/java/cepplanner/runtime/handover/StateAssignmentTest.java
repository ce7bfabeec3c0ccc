package cepplanner.runtime.handover;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.StateStore;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Where a new plan starts to read topics that the old plan did not. */
class StateAssignmentTest extends Fixture {
  private static final long START = 1000;
  private static final long STAMP = 9000;

  /** The broker has the offsets from 40 to 70, and new events come after those. */
  private static Span span(String stream) {
    return new Span(new Partition(stream, 0), List.of(stream), false, true, 40, 70, 70, null);
  }

  private static Job onTopics(Project project, String... streams) {
    Job job = project.events("e.jsonl", event("A", START, 0)).job("--start", "" + START);
    List<Span> spans = Arrays.stream(streams).map(StateAssignmentTest::span).toList();
    LiveConfig live = new LiveConfig(null, spans, -1, 0, null, null, null, false);
    return Job.onTopics(
        job.bundle(), job.services(), live, job.settings(), job.out(), note -> {}, job.clock());
  }

  /** Without the past of B, the absence rule would fire for each A that it replays. */
  @Test
  void aSessionThatWarmsUpGetsThePastOfANewTopic() {
    Project old = Project.abc(dir.resolve("old"), "").rule("m", "any", "when A() then");
    Project next =
        Project.abc(dir.resolve("next"), "")
            .rule("x", "absent", "when $a : A() not B(this after[1ms,50ms] $a) then")
            .send("x", "A", "B")
            .rule("y", "plain", "when C() then")
            .send("y", "C")
            .history("x", 60)
            .history("y", 0);
    Path root = dir.resolve("state");
    new StoredState(FolderStorage.at(root)).attach(onTopics(old, "A"), "cep", note -> {});

    Map<String, Long> oldest = Map.of("A-0", 40L, "B-0", 40L, "C-0", 40L);
    var assignment =
        new StateAssignment(
            onTopics(next, "A", "B", "C"), new StoredState(FolderStorage.at(root)), oldest, true);
    HandoverPoint point =
        assignment.handoverPoint(StateStore.create(FolderStorage.at(root)), STAMP, span -> 60);
    assertEquals(SourceOffset.joining(40, START), point.offsets().get("B-0"));
    assertEquals(SourceOffset.joining(60, START), point.offsets().get("C-0"));
  }
}
