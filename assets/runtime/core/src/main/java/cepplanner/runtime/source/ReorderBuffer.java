package cepplanner.runtime.source;

import static cepplanner.runtime.formats.TimeParser.NO_TIME;

import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.SourceOffset.Held;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Holds a source's records back for the lateness, and gives them up in the order of their times.
 */
final class ReorderBuffer {
  /** Stands for the line of a watermark that the wall clock has made. */
  static final long NO_LINE = -1;

  /** A checked record with the object that the check built, or without a stream a watermark. */
  record Waiting(Held record, Object fact) {}

  private static final Comparator<Waiting> ORDER =
      (one, other) ->
          one.record.time() == other.record.time()
              ? Long.compare(one.record.arrival(), other.record.arrival())
              : Long.compare(one.record.time(), other.record.time());

  /** Most records come in order, and need no heap. */
  private final Deque<Waiting> inOrder = new ArrayDeque<>();

  private final PriorityQueue<Waiting> others = new PriorityQueue<>(ORDER);
  private final long lateness;

  /** The largest time so far. */
  long newest;

  long releasedUpTo = Long.MIN_VALUE;
  long arrivals;

  /** What adds to the lateness just now. */
  long extra;

  ReorderBuffer(long start, long lateness) {
    this.lateness = lateness;
    newest = start;
  }

  void add(long time, long line, String stream, String key, byte[] json, Object fact) {
    hold(new Waiting(new Held(time, arrivals++, line, stream, key, json), fact));
    newest = Math.max(newest, time);
    releasedUpTo = Math.max(releasedUpTo, newest == NO_TIME ? newest : newest - lateness - extra);
  }

  /** A record from the future waits for its time, and only tells that `present` has come. */
  void addEarly(
      long time, long line, String stream, String key, byte[] json, Object fact, long present) {
    hold(new Waiting(new Held(time, arrivals++, line, stream, key, json), fact));
    addWatermark(present - lateness - extra, NO_LINE);
  }

  /** Releases all up to this time, however great the lateness. */
  void addWatermark(long time, long line) {
    hold(new Waiting(new Held(time, arrivals++, line, null, null, null), null));
    newest = Math.max(newest, time);
    releasedUpTo = Math.max(releasedUpTo, time);
  }

  /** Nothing more will be added, so all is released. */
  void end() {
    releasedUpTo = Long.MAX_VALUE;
  }

  boolean ended() {
    return releasedUpTo == Long.MAX_VALUE;
  }

  /** The earliest that is released, or null. */
  Waiting poll() {
    boolean isOther =
        !others.isEmpty()
            && (inOrder.isEmpty() || ORDER.compare(others.peek(), inOrder.peek()) < 0);
    Queue<Waiting> first = isOther ? others : inOrder;
    return first.isEmpty() || first.peek().record().time() > releasedUpTo ? null : first.poll();
  }

  private void hold(Waiting next) {
    (inOrder.isEmpty() || ORDER.compare(inOrder.getLast(), next) < 0 ? inOrder : others).add(next);
  }

  Stream<Held> held() {
    return Stream.concat(inOrder.stream(), others.stream()).map(Waiting::record);
  }

  /** A file that had ended may have grown since. */
  void restore(SourceOffset offset, Function<Held, Waiting> rebuild) {
    newest = offset.newest();
    releasedUpTo = offset.ended() ? Long.MIN_VALUE : offset.releasedUpTo();
    arrivals = offset.arrivals();
    offset.held().stream().map(rebuild).forEach(this::hold);
  }
}
