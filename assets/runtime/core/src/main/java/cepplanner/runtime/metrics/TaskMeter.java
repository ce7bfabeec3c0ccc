package cepplanner.runtime.metrics;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.ThreadMXBean;
import java.util.List;

/** The clocks of the thread that makes it, which complete its reports. */
public final class TaskMeter {
  /** The time between reports. */
  public static final long REPORT_MILLIS = 1000;

  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private static final List<MemoryPoolMXBean> HEAP =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP && pool.getCollectionUsage() != null)
          .toList();

  private final long wallStart = System.nanoTime();
  private final long cpuStart = THREADS.getCurrentThreadCpuTime();

  public long cpuNanos() {
    return THREADS.getCurrentThreadCpuTime() - cpuStart;
  }

  public long wallNanos() {
    return System.nanoTime() - wallStart;
  }

  /** Brings the metrics up to date for a report. */
  public void read(TaskMetrics metrics) {
    metrics.wallNanos = wallNanos();
    metrics.cpuNanos = cpuNanos();
    metrics.heapBytes = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    metrics.heapShare =
        HEAP.stream().mapToLong(pool -> pool.getCollectionUsage().getUsed()).sum()
            / (double) Runtime.getRuntime().maxMemory();
    metrics.rules.values().forEach(RuleMetrics::settle);
  }
}
