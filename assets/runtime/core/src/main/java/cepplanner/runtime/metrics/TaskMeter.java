package cepplanner.runtime.metrics;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** The clocks of the thread that makes it, which complete its reports. */
public final class TaskMeter {
  /** The time between reports. */
  public static final long REPORT_MILLIS = 1000;

  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final long wallStart = System.nanoTime();
  private final long cpuStart = THREADS.getCurrentThreadCpuTime();

  /** Brings the metrics up to date for a report. */
  public void read(TaskMetrics metrics) {
    metrics.wallNanos = System.nanoTime() - wallStart;
    metrics.cpuNanos = THREADS.getCurrentThreadCpuTime() - cpuStart;
    metrics.heapBytes = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    metrics.rules.values().forEach(RuleMetrics::settle);
  }
}
