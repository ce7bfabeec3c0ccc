package cepplanner.runtime.status;

import cepplanner.runtime.metrics.TaskMetrics;
import java.util.ArrayDeque;
import java.util.Deque;

/** The latest report of a task, and its totals over the last ten minutes. */
final class TaskHistory {
  /** Storm's window for capacity and latency. */
  static final long WINDOW_MILLIS = 600_000;

  /** As a window: since the task began. */
  static final long WHOLE = Long.MAX_VALUE;

  /** Totals, or what they grew by. */
  record Totals(long wall, long cpu, long busy, long tuples, long events, long eventMillis) {
    static final Totals NONE = new Totals(0, 0, 0, 0, 0, 0);

    Totals minus(Totals other) {
      return new Totals(
          wall - other.wall,
          cpu - other.cpu,
          busy - other.busy,
          tuples - other.tuples,
          events - other.events,
          eventMillis - other.eventMillis);
    }
  }

  private final Deque<Totals> totals = new ArrayDeque<>();
  TaskMetrics latest;
  long reportedAt;

  void add(TaskMetrics metrics, long now) {
    // A restarted worker counts from zero.
    if (latest == null || metrics.wallNanos < latest.wallNanos) {
      totals.clear();
      totals.add(Totals.NONE);
    }
    latest = metrics;
    reportedAt = now;
    totals.add(
        new Totals(
            metrics.wallNanos,
            metrics.cpuNanos,
            metrics.busyNanos,
            metrics.tuples,
            TaskMetrics.total(metrics.events),
            metrics.spanMillis()));
    while (totals.size() > 2
        && metrics.wallNanos - totals.getFirst().wall() > WINDOW_MILLIS * 1_000_000) {
      totals.remove();
    }
  }

  /** What was done in at least that long before the latest report, as far as it is known. */
  Totals over(long millis) {
    Totals last = totals.getLast();
    Totals from = millis == WHOLE ? Totals.NONE : totals.getFirst();
    for (Totals each : totals) {
      if (each != last && (last.wall() - each.wall()) / 1_000_000 >= millis) {
        from = each;
      }
    }
    return last.minus(from);
  }
}
