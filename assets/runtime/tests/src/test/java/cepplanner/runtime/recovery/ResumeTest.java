package cepplanner.runtime.recovery;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.harness.Sources;
import cepplanner.runtime.harness.Sources.Topic;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.store.FolderStorage;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The offsets from which sources and merges go on. */
class ResumeTest extends Fixture {

  private static Broker.Stored stored(long offset, long time) {
    return Topic.stored(offset, 0, null, event("A", time, 1));
  }

  private static List<String> read(Topic topic, Broker.Stored... records) {
    return topic.read(records).stream()
        .filter(Event.class::isInstance)
        .map(event -> ((Event) event).line() + " at " + event.stamp())
        .toList();
  }

  @Test
  void theClocksLogForgetsOnlyWhatLiesBeforeTheGivenTime() {
    StateStore store = StateStore.create(FolderStorage.at(dir));
    WallClockLog log = WallClockLog.of(store, 0, "one");
    WallClockLog.Source source = log.of("t-0", 7);
    for (long offset = 0; offset < 1000; offset++) {
      source.move(offset, 10 * offset);
      log.persist();
      log.prune(10 * offset - 1000);
    }
    WallClockLog later = WallClockLog.of(store, 0, "two");
    assertNull(later.of("t-0", 7).moved(0, 860));
    LongStream.range(899, 1000)
        .forEach(offset -> assertEquals(10 * offset, later.of("t-0", 7).moved(offset, offset)));
    assertNull(later.of("t-0", 8).moved(0, 1000), "those moves were of another topic");
  }

  @Test
  void aFastClockTakesALineForEachQuarterOfASecond() {
    StateStore store = StateStore.create(FolderStorage.at(dir));
    WallClockLog log = WallClockLog.of(store, 0, "one");
    WallClockLog.Source first = log.of("t-0", 0);
    LongStream.range(0, 1000).forEach(offset -> first.wall(offset, offset, wall -> true));
    log.persist();
    WallClockLog.Source again = WallClockLog.of(store, 0, "two").of("t-0", 0);
    LongStream.range(0, 1000)
        .forEach(
            offset -> assertEquals(offset / 250 * 250, again.wall(offset, 5000, wall -> false)));
    assertEquals(5000, again.wall(1000, 5000, wall -> false));
  }

  @Test
  void whatProducersResendAfterAnOutageIsSortedInAReplayToo() {
    var context = Sources.context(abc().types(), rejected -> {});
    Broker.Stored[] all = {
      stored(0, 100), stored(1, 900), stored(2, 200), stored(3, 950), stored(4, 300)
    };
    StateStore store = StateStore.create(FolderStorage.at(dir.resolve("state")));
    for (String run : List.of("one", "two")) {
      WallClockLog log = WallClockLog.of(store, 0, run);
      WallClockLog.Source source = log.of("t-0", 0);
      if (run.equals("one")) {
        source.setExtraLateness(1, 800, 0);
        source.setExtraLateness(3, 0, 0);
        log.persist();
      }
      try (Topic topic = Topic.of("A", context, 0, source)) {
        assertEquals(
            List.of("0 at 100", "2 at 200", "1 at 900", "3 at 950", "4 at 950"), read(topic, all));
      }
    }
  }

  @Test
  void aRewindRepeatsWhatTheWallClockDid() {
    var context = Sources.context(abc().types(), rejected -> {});
    long start = System.currentTimeMillis() - 10_000;
    long ahead = start + 1_000_000;
    Broker.Stored[] all = {
      stored(0, start + 1), stored(2, start + 20), stored(3, ahead), stored(4, start + 60)
    };
    StateStore store = StateStore.create(FolderStorage.at(dir.resolve("state")));
    List<String> first = new ArrayList<>();
    WallClockLog written = WallClockLog.of(store, 0, "one");
    WallClockLog.Source own = written.of("t-0", 0);
    try (Topic topic = Topic.of("A", context, start, own)) {
      first.addAll(read(topic, all[0]));
      own.move(2, start + 50);
      topic.source().moveTo(start + 50);
      first.addAll(read(topic, all[1], all[2], all[3]));
      written.persist();
    }
    assertEquals(
        List.of("0 at " + (start + 1), "2 at " + (start + 50), "4 at " + (start + 60)), first);
    WallClockLog.Source log = WallClockLog.of(store, 0, "two").of("t-0", 0);
    try (Topic topic = Topic.of("A", context, start, log)) {
      assertTrue(log.wall(3, ahead + 1, wall -> false) < ahead);
      assertEquals(first, read(topic, all));
    }
  }

  @Test
  void fewOffsetsAreKeptAndNoneIsMuchTooOld() {
    OffsetHistory history = new OffsetHistory(StateStore.create(FolderStorage.at(dir)), "t-0");
    for (long stamp = 0; stamp <= 400; stamp++) {
      history.add(SourceOffset.joining(stamp, stamp));
    }
    assertTrue(history.stamps().size() < 50);
    for (long back = 1; back < 400; back += 13) {
      long age = 400 - history.before(400 - back).stamp();
      assertTrue(age > back && age <= 1.25 * back + 1, back + " gives " + age);
    }
  }

  /**
   * One reader is read to its end before the other starts, so all that it sent waits in the merge.
   */
  @Test
  void aCheckpointHoldsWhatWaitsInTheMerge() {
    Project project =
        RecoveryTest.streams(dir)
            .rule("m", "r", "when Limit() $a : A() not B(this after[1ms,20ms] $a, v == $a.v) then")
            .events("Limit.jsonl", "{\"v\": 5}")
            .events("e.jsonl", RecoveryTest.events(1, 100))
            .events("f.jsonl", RecoveryTest.events(2, 100));
    Set<String> expected = RecoveryTest.ofOneEngine(project);
    Job job = project.job("--readers", "2", "--batch", "1");
    Bundle bundle = job.bundle();
    Job kept =
        new StoredState(FolderStorage.at(dir.resolve("state"))).attach(job, null, note -> {});
    List<byte[]> batches = new ArrayList<>();
    var edges = bundle.manifest().edges();
    for (int index : new int[] {1, 0}) {
      var reader =
          new ReaderTask(job, index, edges, (id, batch) -> batches.add(batch), batch -> {});
      for (int steps = 0; reader.step() != ReaderTask.Step.ENDED; steps++) {
        assertTrue(steps < 1000);
      }
    }
    SinkTask sink = new SinkTask(kept, 1, problem -> {});
    RulesTask[] current = {new RulesTask(kept, bundle, "m", "m", 0, sink::accept, List.of())};
    current[0].open();
    // An engine restarts all tasks together, so each link counts from zero again.
    Map<String, BatchSender> links = new HashMap<>();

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
