package cepplanner.runtime.profile;

import java.util.List;

/**
 * The last of a task's batches, during which events expire as they do throughout a long run.
 *
 * @param first the index of the first such batch
 * @param scale how many times as much the whole replay would cost as these batches do
 */
record SteadyState(int first, double scale) {
  /** Events cost about this much more once they expire. It stands in where hardly any do. */
  private static final double UNSEEN = 2;

  /** `waiting` is the share of the sample's events that have not expired at its end. */
  static SteadyState of(List<byte[]> batches, double waiting) {
    if (waiting > Lifetimes.MOST_WAITING) {
      return new SteadyState(0, UNSEEN);
    }
    long all = batches.stream().mapToLong(batch -> batch.length).sum();
    long before = 0;
    int first = 0;
    while (first < batches.size() && before + batches.get(first).length <= waiting * all) {
      before += batches.get(first++).length;
    }
    return new SteadyState(first, all / (double) Math.max(1, all - before));
  }

  /** What the replay would cost in a long run. A sample that ends quietly does not lower it. */
  long nanos(long whole, long steady) {
    return Math.max(whole, Math.round(steady * scale));
  }
}
