package cepplanner.runtime.source.topic;

import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.source.topic.EndOffsetMonitor.EndOffsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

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
  private final Map<Span, Activity> activities = new HashMap<>();
  private final Map<SourceReader, Long> moved = new HashMap<>();
  private EndOffsets answer;
  private long newest;
  private boolean ticking;

  /** When a partition last grew, and when that was by more than records that give no time. */
  private static final class Activity {
    long end = -1;
    long grewAt;
    long activeAt;
    List<Stored> seen;
  }

  IdleWatermarks(LiveConfig live, long start, SourceContext context) {
    this.live = live;
    this.start = start;
    this.context = context;
    newest = start;
    // A start that was set waits for its first event.
    ticking = context.config().start() == null;
  }

  /** Answers may be left out, and given twice. */
  void hear(EndOffsets next) {
    if (next != answer) {
      if (answer == null || answer.spans() != next.spans()) {
        activities.keySet().retainAll(Set.copyOf(next.spans()));
        next.spans().forEach(span -> activities.putIfAbsent(span, new Activity()));
      }
      answer = next;
      activities.forEach(this::hear);
    }
  }

  private void hear(Span span, Activity own) {
    long end = answer.end(span);
    List<Stored> tail =
        answer.tails() == null ? null : answer.tails().getOrDefault(span, List.of());
    if (end != own.end) {
      long before = own.end;
      own.end = end;
      own.grewAt = answer.answered();
      if (before < 0 || tail == null || !stamps(span, tail, before).isEmpty()) {
        own.activeAt = own.grewAt;
      }
    }
    if (answer.open().contains(span.partition())) {
      own.activeAt = answer.answered();
    }
    if (tail != null && own.seen != tail) {
      own.seen = tail;
      stamps(span, tail, 0).forEach(time -> saw(time, own));
    }
  }

  private List<Long> stamps(Span span, List<Stored> tail, long from) {
    List<Stored> records = tail.stream().filter(record -> record.offset() >= from).toList();
    return records.isEmpty()
        ? List.of()
        : PartitionReader.stamps(live, span, records, newest, context);
  }

  /** The quiet time is added to the newest event, so it cannot be older than that. */
  private void saw(long time, Activity own) {
    own.activeAt = time > newest ? Math.max(own.activeAt, own.grewAt) : own.activeAt;
    newest = Math.max(newest, time);
    ticking = true;
  }

  private long quietMillis(Activity own) {
    return Math.max(0, answer.asked() - Math.max(own.activeAt, answer.outage().calmFrom()));
  }

  boolean isIdle(Span span) {
    return live.idleMillis() >= 0
        && activities.containsKey(span)
        && answer.asked() >= answer.outage().calmFrom()
        && !answer.open().contains(span.partition())
        && quietMillis(activities.get(span)) >= live.idleMillis();
  }

  /**
   * For an idle partition that has been read up to its end. Says whether it has anything new to
   * give.
   */
  boolean moveOn(Span span, PartitionReader records, SourceReader source) {
    Activity own = activities.get(span);
    // An earlier reader has recorded its moves at the end, which may lie beyond the last record.
    boolean skipped = records.skipTo(own.end);
    long offset = records.place().offset();
    if (offset == own.end && source.newest() > moved.getOrDefault(source, start)) {
      saw(source.newest(), own);
    }
    long quiet = activities.values().stream().mapToLong(this::quietMillis).min().orElseThrow();
    long margin = live.idleMillis() + context.config().lateness();
    long time = Math.max(start, ticking ? newest - margin + quiet : start);
    if (time <= moved.getOrDefault(source, Long.MIN_VALUE)) {
      return skipped;
    }
    moved.put(source, time);
    records.log.move(offset, time);
    source.moveTo(time);
    return true;
  }
}
