package cepplanner.runtime.source.topic;

import static cepplanner.runtime.formats.TimeParser.NO_TIME;
import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.broker.Outages;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Sources;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.source.topic.EndOffsetMonitor.EndOffsets;
import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Late;
import cepplanner.runtime.transport.Message.Stamped;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * When the time of a partition moves on. `tests/cluster/faults.rs` has the same on a real broker.
 */
class QuietPartitionTest extends Fixture {
  private static final Partition PARTITION = new Partition("t", 0);
  private static final Span SPAN = new Span(PARTITION, List.of("A"), false, true, 0, 0, 0, null);
  private static final long IDLE = 100;
  private static final long AHEAD = 300_000;
  private static final LiveConfig LIVE =
      new LiveConfig(null, List.of(SPAN), IDLE, AHEAD, null, null, null, false);

  /** The only record lies at offset 0, and a transaction's marker at offset 1. */
  private static final long END = 2;

  private static final long TIME = 1000;

  private long wall = 1_700_000_000_000L;
  private final List<Late> late = new ArrayList<>();

  /** Reads the partition from its start, as a new reader task does. */
  private final class Reader implements AutoCloseable {
    final SourceContext context =
        SourceContext.muted(
                abc().types(),
                Sources.config(Notation.UNSTATED, null),
                () -> Instant.ofEpochMilli(wall))
            .reporting(late::add);
    final WallClockLog log = WallClockLog.of(new StateStore(FolderStorage.at(dir), 1), 0, "run");
    final PartitionReader records =
        new PartitionReader(LIVE, SPAN, context, NO_TIME, log.of(PARTITION.name(), 0));
    final SourceReader source =
        new SourceReader(PARTITION.name(), records, Pass.EVENTS, TIME, context);
    final IdleWatermarks idle = new IdleWatermarks(LIVE, TIME, context);
    final List<Stored> all = new ArrayList<>();
    final List<Event> events = new ArrayList<>();
    long stamp;

    Reader add(long sent, String... values) {
      for (String value : values) {
        all.add(Sources.Topic.stored(all.size(), sent, null, value));
        records.add(List.of(all.get(all.size() - 1)));
      }
      return drain();
    }

    Reader drain() {
      for (Stamped next : Sources.drain(source)) {
        stamp = next.stamp();
        if (next instanceof Event event) {
          events.add(event);
        }
      }
      return this;
    }

    /** The broker answers at this time. Gives the stamp after that. */
    long hear(long at, long end, boolean isOpen, long calmFrom) {
      Set<Partition> open = isOpen ? Set.of(PARTITION) : Set.of();
      idle.hear(
          new EndOffsets(
              LIVE.spans(),
              Map.of(PARTITION, end),
              open,
              at,
              at,
              new Outages.Outage(0, calmFrom),
              Map.of(SPAN, List.copyOf(all))));
      if (idle.isIdle(SPAN)) {
        idle.moveOn(SPAN, records, source);
      }
      return drain().stamp;
    }

    @Override
    public void close() {
      source.close();
      log.persist();
    }
  }

  private Reader withOneEvent() {
    Reader reader = new Reader().add(-1, event("A", TIME, 1));
    reader.hear(0, END, false, 0);
    return reader;
  }

  @Test
  void itsWatermarkMovesOnAndARestartDoesNotTakeThatBack() {
    for (long quiet : new long[] {5000, IDLE}) {
      try (Reader reader = withOneEvent()) {
        assertEquals(TIME - IDLE + 5000, reader.hear(quiet, END, false, 0));
      }
    }
  }

  @Test
  void anOpenTransactionHoldsTimeBack() {
    try (Reader reader = withOneEvent()) {
      assertEquals(TIME, reader.hear(5000, END, true, 0));
      assertEquals(TIME - IDLE + 700, reader.hear(5700, END, false, 0));
    }
  }

  @Test
  void afterAnOutageTheQuietStartsAnew() {
    try (Reader reader = withOneEvent()) {
      assertEquals(TIME, reader.hear(10_000, END, false, 20_000));
      assertEquals(TIME, reader.hear(20_000 + IDLE - 1, END, false, 20_000));
      assertEquals(TIME - IDLE + 700, reader.hear(20_700, END, false, 20_000));
    }
  }

  @Test
  void aReaderThatAnOutageHasRestartedStillKnowsOfIt() {
    Outages outages = new Outages();
    assertEquals(Outages.Outage.NONE, outages.answered(0, null, 2000));
    assertEquals(new Outages.Outage(10_000, 20_000), outages.answered(10_000, 10_000L, 2000));
    assertEquals(new Outages.Outage(10_000, 20_000), outages.answered(12_000, null, 2000));
    outages.timedOut();
    assertEquals(new Outages.Outage(120_000, 530_000), outages.answered(500_000, null, 2000));
  }

  @Test
  void rejectedRecordsDoNotHoldTimeBackAndSoundOnesDo() {
    try (Reader reader = new Reader().add(-1, event("A", TIME, 1))) {
      reader.hear(0, 1, false, 0);
      assertEquals(TIME - IDLE + 700, reader.add(-1, "broken").hear(700, 2, false, 0));
      // This one is beyond the end that the broker has told of.
      assertEquals(TIME - IDLE + 900, reader.add(-1, "broken").hear(900, 2, false, 0));
      assertEquals(3000, reader.add(-1, event("A", 3000, 1)).hear(5000, 4, false, 0));
    }
  }

  @Test
  void aRecordFromTheFutureWaitsForItsTimeEvenInAReplay() {
    long now = wall;
    String[] values = {
      event("A", now + 240_000, 9), event("A", now + 1, 1), event("A", now + 250_000, 2)
    };
    // First its producer's clock is wrong too. The replay comes when its time has passed.
    for (long later : new long[] {0, 600_000}) {
      try (Reader reader = new Reader()) {
        wall = now + later;
        reader.add(now + 240_000, values[0]).add(now, values[1]);
        assertEquals(now + 1, reader.stamp);
        wall += 250_000;
        reader.add(now + 250_000, values[2]);
        assertEquals(List.of(1L, 0L, 2L), reader.events.stream().map(Event::line).toList());
      }
    }
    assertEquals(List.of(), late);
  }

  @Test
  void inABacklogKafkasTimestampShowsAFastClock() {
    long then = wall - 3_600_000;
    try (Reader reader = new Reader()) {
      reader.add(
          then, event("A", then + 240_000, 9), event("A", then + 1, 1), event("A", then - 70, 2));
      assertEquals(then + 1, reader.stamp);
      assertEquals(List.of(new Late("t-0", 2, "A", then - 70, 71)), late);
    }
  }
}
