package cepplanner.runtime.source.topic;

import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.source.topic.EndOffsetMonitor.EndOffsets;
import cepplanner.runtime.store.WallClockLog;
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

  /** For a partition that has been read up to its end. Says whether it has anything new to give. */
  boolean moveOn(PartitionReader records, SourceReader source, long end, EndOffsets answer) {
    // An earlier reader has recorded its moves at the end, which may lie beyond the last record.
    boolean skipped = records.skipTo(end);
    answer.tails().forEach(this::see);
    saw(source.newest() > moved.getOrDefault(source, start) ? source.newest() : null);
    long margin = live.idleMillis() + context.config().lateness();
    long time = Math.max(start, ticking ? newest - margin + answer.quietMillis() : start);
    if (time <= moved.getOrDefault(source, Long.MIN_VALUE)) {
      return skipped;
    }
    moved.put(source, time);
    log.record(source.name(), end, time);
    source.moveTo(time);
    return true;
  }

  private void see(Span span, List<Stored> tail) {
    if (seen.put(span, tail) != tail) {
      PartitionReader.stamps(live, span, tail, newest, context).forEach(this::saw);
    }
  }

  private void saw(Long time) {
    if (time != null) {
      newest = Math.max(newest, time);
      ticking = true;
    }
  }
}
