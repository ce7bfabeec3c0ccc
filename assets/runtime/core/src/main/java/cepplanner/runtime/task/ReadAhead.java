package cepplanner.runtime.task;

import cepplanner.runtime.recovery.Acknowledgements;
import cepplanner.runtime.store.StateStore;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Keeps a reader from running far ahead of the others, since the rules tasks hold what it sends
 * until those have caught up.
 */
final class ReadAhead {
  private static final long MARK_BYTES = 1 << 20;
  private static final int MOST_MARKS = 256;

  private final StateStore store;

  /** The reader's stamp after each megabyte. */
  private final Deque<Long> marks = new ArrayDeque<>();

  private long marked;

  ReadAhead(StateStore store) {
    this.store = store;
  }

  /** Call it now and then, with all the bytes that it has sent. */
  boolean isTooFar(long bytes, long stamp) {
    for (; marked + MARK_BYTES <= bytes; marked += MARK_BYTES) {
      marks.add(stamp);
    }
    if (marks.size() > MOST_MARKS) {
      // No task gets further than the slowest reader.
      long reached = Acknowledgements.Stored.in(store).settled().max().orElse(Long.MIN_VALUE);
      marks.removeIf(mark -> mark <= reached || mark > stamp);
    }
    return marks.size() > MOST_MARKS;
  }
}
