package cepplanner.runtime.source.topic;

import static cepplanner.runtime.formats.TimeParser.NO_TIME;

import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Moves the time of quiet partitions on: to a little before the newest event of any partition, and
 * from there with the wall clock while all are quiet. It never leaps to the wall clock's own value,
 * so old events can be replayed. The newest event is taken from the broker, since it may be far
 * ahead of this reader, or another reader's.
 */
final class IdleWatermarks {
  private final LiveConfig live;
  private final long start;
  private final SourceContext context;
  private final WallClockLog log;
  private final Map<Span, List<Stored>> seen = new HashMap<>();
  private final Map<SourceReader, Long> moved = new HashMap<>();
  private long newest;
  private boolean ticking;

  IdleWatermarks(LiveConfig live, long start, WallClockLog log, SourceContext context) {
    this.live = live;
    this.start = start;
    this.context = context;
    this.log = log;
    newest = start;
    // A start that was set waits for its first event.
    ticking = context.config().start() == null;
  }

  /** The stamps of some records, found without counting or rejecting any. */
  static List<Long> stamps(
      LiveConfig live, Span span, List<Stored> stored, long start, SourceContext context) {
    var muted = SourceContext.muted(context.types(), context.config(), context.clock());
    PartitionReader records = new PartitionReader(live, span, muted, start, null);
    records.add(stored);
    records.end();
    List<Long> stamps = new ArrayList<>();
    try (SourceReader source = new SourceReader("", records, Pass.EVENTS, start, muted)) {
      for (Stamped next; (next = source.next()) != null; ) {
        if (next.stamp() != NO_TIME) {
          stamps.add(next.stamp());
        }
      }
    }
    return stamps;
  }

  /** For a source that has been read up to its end, `offset`. Says whether its time has moved. */
  boolean moveOn(SourceReader source, long offset, EndOffsetMonitor.Look look) {
    look.tails().forEach(this::see);
    saw(source.newest() > moved.getOrDefault(source, start) ? source.newest() : null);
    long margin = live.idleMillis() + context.config().lateness();
    long time = Math.max(start, ticking ? newest - margin + look.quietMillis() : start);
    if (time <= moved.getOrDefault(source, Long.MIN_VALUE)) {
      return false;
    }
    moved.put(source, time);
    log.record(source.name(), offset, time);
    source.moveTo(time);
    return true;
  }

  private void see(Span span, List<Stored> tail) {
    if (seen.put(span, tail) != tail) {
      stamps(live, span, tail, newest, context).forEach(this::saw);
    }
  }

  private void saw(Long time) {
    if (time != null) {
      newest = Math.max(newest, time);
      ticking = true;
    }
  }
}
