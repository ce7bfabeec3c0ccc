package cepplanner.runtime.metrics;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** The clocks of the thread that makes it, which say when a report is due and complete it. */
public final class TaskMeter {
  private static final long REPORT_NANOS = 1_000_000_000;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final long wallStart = System.nanoTime();
  private final long cpuStart = THREADS.getCurrentThreadCpuTime();
  private long reported = wallStart;

  public TaskMeter() {}

  /** Whether a report is due at this {@link System#nanoTime}. */
  public boolean due(long now) {
    return now - reported >= REPORT_NANOS;
  }

  /** Brings the counts up to date for a report. */
  public void read(TaskMetrics counts) {
    reported = System.nanoTime();
    counts.wallNanos = reported - wallStart;
    counts.cpuNanos = THREADS.getCurrentThreadCpuTime() - cpuStart;
    counts.heapBytes = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    counts.rules.values().forEach(RuleMetrics::settle);
  }
}
