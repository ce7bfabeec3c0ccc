package cepplanner.runtime.harness;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * The CPU time of all other Java threads, with those that have ended. It is that of the process,
 * less the collector's, the compiler's and the caller's.
 */
final class ThreadsCpu {
  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final ObjectName threading;

  ThreadsCpu() {
    try {
      server.createMBean("sun.management.HotspotInternal", null);
      threading = new ObjectName("sun.management:type=HotspotThreading");
    } catch (JMException e) {
      throw new IllegalStateException("the benchmark needs a HotSpot JVM", e);
    }
  }

  long nanos() {
    try {
      var internal = (Map<?, ?>) server.getAttribute(threading, "InternalThreadCpuTimes");
      return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime()
          - internal.values().stream().mapToLong(Long.class::cast).sum()
          - ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
  }
}
