package cepplanner.runtime.metrics;

import org.HdrHistogram.Histogram;

/** How often a rule has fired, and how long its consequence and its detection took. */
public final class RuleMetrics {
  public long activations;
  public long nanos;

  /** As of the last report. Over several rules tasks it is the largest of theirs. */
  public long p95Nanos;

  private Histogram histogram;
  private long settled;

  RuleMetrics() {}

  /** Records the time of a consequence that has returned. */
  public void took(long time) {
    if (histogram == null) {
      // One digit keeps a rule's histogram at a few kilobytes, and its error below 7%.
      histogram = new Histogram(1);
    }
    histogram.recordValue(Math.max(time, 0));
    nanos += time;
  }

  void settle() {
    if (histogram != null && settled != histogram.getTotalCount()) {
      settled = histogram.getTotalCount();
      p95Nanos = histogram.getValueAtPercentile(95);
    }
  }

  void add(RuleMetrics other) {
    activations += other.activations;
    nanos += other.nanos;
    p95Nanos = Math.max(p95Nanos, other.p95Nanos);
  }
}
