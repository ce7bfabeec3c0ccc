package cepplanner.runtime.recovery;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.cli.RunOptions;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.source.topic.PartitionReader;
import cepplanner.runtime.store.OffsetHistory;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.task.ReaderTask;
import cepplanner.runtime.task.ResultFiles;
import cepplanner.runtime.task.RulesTask;
import cepplanner.runtime.task.SinkTask;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The offsets from which sources and merges go on. */
class ResumeTest {
  private static final LiveConfig.Span SPAN =
      new LiveConfig.Span(new Broker.Partition("t", 0), List.of("A"), false, true, 0, 0, 0);

  @TempDir Path dir;

  private static Broker.Stored stored(long offset, long time) {
    return new Broker.Stored(
        offset, 0, null, Project.event("A", time, 1).getBytes(StandardCharsets.UTF_8));
  }

  private static List<String> drain(SourceReader source) {
    List<String> events = new ArrayList<>();
    for (Stamped next; (next = source.next()) != null; ) {
      if (next instanceof Event event) {
        events.add(event.line() + " at " + event.stamp());
      }
    }
    return events;
  }

  @Test
  void aRewindRepeatsWhatTheWallClockDid() throws IOException {
    StreamTypes types = new StreamTypes(new Bundle(Project.abc(dir, "").write()));
    var context =
        new SourceContext(
            types,
            new RunOptions().settings(false, 0),
            new TaskMetrics(),
            rejected -> {},
            InstantSource.system());
    long start = System.currentTimeMillis() - 10_000;
    long ahead = start + 1_000_000;
    Path file = dir.resolve("clock-0.jsonl");
    List<String> first = new ArrayList<>();
    try (WallClockLog log = new WallClockLog(file, "one", true)) {
      var records =
          new PartitionReader(
              new LiveConfig(null, List.of(SPAN), 0, 0, null, null, null),
              SPAN,
              context,
              start,
              log);
      try (SourceReader source = new SourceReader("t-0", records, Pass.EVENTS, start, context)) {
        records.add(List.of(stored(0, start + 1)));
        first.addAll(drain(source));
        log.record("t-0", 2, start + 50);
        source.moveTo(start + 50);
        records.add(List.of(stored(2, start + 20), stored(3, ahead), stored(4, start + 60)));
        first.addAll(drain(source));
      }
    }
    assertEquals(
        List.of("0 at " + (start + 1), "2 at " + (start + 50), "4 at " + (start + 60)), first);
    try (WallClockLog log = new WallClockLog(file, "two", true)) {
      assertTrue(log.wall("t-0", 3, ahead + 1, false) < ahead);
      var records =
          new PartitionReader(
              new LiveConfig(null, List.of(SPAN), 0, 0, null, null, null),
              SPAN,
              context,
              start,
              log);
      records.add(
          List.of(
              stored(0, start + 1),
              stored(2, start + 20),
              stored(3, ahead),
              stored(4, start + 60)));
      try (SourceReader source = new SourceReader("t-0", records, Pass.EVENTS, start, context)) {
        assertEquals(first, drain(source));
      }
    }
  }

  @Test
  void fewOffsetsAreKeptAndNoneIsMuchTooOld() {
    OffsetHistory history = new OffsetHistory(StateStore.create(dir), "t-0");
    for (long stamp = 0; stamp <= 400; stamp++) {
      history.add(SourceOffset.joining(stamp, stamp));
    }
    assertTrue(history.offsets().size() < 50);
    for (long back = 1; back < 400; back += 13) {
      long age = 400 - history.before(400 - back).stamp();
      assertTrue(age > back && age <= 1.25 * back + 1, back + " gives " + age);
    }
  }

  /**
   * One reader is read to its end before the other starts, so all that it sent waits in the merge.
   */
  @Test
  void aCheckpointHoldsWhatWaitsInTheMerge() throws IOException {
    Project project =
        RecoveryTest.streams(dir)
            .rule("m", "r", "when Limit() $a : A() not B(this after[1ms,20ms] $a, v == $a.v) then")
            .events("Limit.jsonl", "{\"v\": 5}")
            .events("e.jsonl", RecoveryTest.events(1, 100))
            .events("f.jsonl", RecoveryTest.events(2, 100));
    Set<String> expected =
        RecoveryTest.distinct(project.run("single").exits(0).dir(), ResultFiles.DETECTIONS);
    Job job = project.job("--readers", "2", "--batch", "1");
    Bundle bundle = job.bundle();
    Job kept = new StateFolder(dir.resolve("state")).attach(job, null, note -> {});
    List<byte[]> batches = new ArrayList<>();
    for (int index : new int[] {1, 0}) {
      ReaderTask reader =
          new ReaderTask(
              job,
              index,
              bundle.manifest().edges(),
              (bolt, batch) -> batches.add(batch),
              batch -> {});
      for (int steps = 0; reader.step() != ReaderTask.Step.ENDED; steps++) {
        assertTrue(steps < 1000);
      }
    }
    SinkTask sink = new SinkTask(kept, 1, problem -> {});
    RulesTask core = new RulesTask(kept, bundle, "m", "m", 0, sink::accept, List.of());
    core.open();
    // An engine restarts all tasks together, so each link counts from zero again.
    Map<String, BatchSender> links = new HashMap<>();
    RulesTask[] current = {core};
    for (int index = 0; index < batches.size(); index++) {
      Batch batch = new Batch(batches.get(index));
      BatchSender link =
          links.computeIfAbsent(
              batch.sender, name -> job.sender(name, bytes -> current[0].accept(bytes)));
      for (Message next; (next = batch.next()) != null; ) {
        if (next instanceof Event event) {
          link.send(event, event.sessions(), 1);
        } else {
          link.send(next);
        }
      }
      if (index % 25 == 3 && index < batches.size() - 9) {
        byte[] checkpoint = current[0].checkpoint();
        links.clear();
        sink.checkpoint();
        current[0] = new RulesTask(kept, bundle, "m", "m", 0, sink::accept, List.of(checkpoint));
      }
    }
    assertNull(sink.result().failure);
    RecoveryTest.assertSame(expected, RecoveryTest.distinct(job.out(), ResultFiles.DETECTIONS));
  }
}
