package cepplanner.runtime.status;

import cepplanner.runtime.status.TaskHistory.Totals;
import java.util.List;

/** How a machine is doing. Null is "no data", which is never the same as idle. */
record MachineStatus(
    String name,
    Double capacity,
    Double executeLatencyMs,
    Double eventsPerSecond,
    Double load,
    Long facts,
    Long lagMs,
    Double heapMb) {

  static MachineStatus unknown(String name) {
    return new MachineStatus(name, null, null, null, null, null, null, null);
  }

  /**
   * Capacity is Storm's: tuples executed times their mean latency, over the time passed, for the
   * busiest rules task.
   *
   * @param longMillis the window for capacity and latency
   * @param shortMillis the window for the rate and the load
   */
  static MachineStatus of(String name, List<TaskHistory> tasks, long longMillis, long shortMillis) {
    double capacity = 0;
    double rate = 0;
    Double load = null;
    long busy = 0;
    long tuples = 0;
    long facts = 0;
    long lag = 0;
    long heap = 0;
    for (TaskHistory task : tasks) {
      Totals slow = task.over(longMillis);
      Totals fast = task.over(shortMillis);
      capacity = Math.max(capacity, (double) slow.busy() / Math.max(slow.wall(), 1));
      busy += slow.busy();
      tuples += slow.tuples();
      rate += fast.events() * 1e9 / Math.max(fast.wall(), 1);
      if (fast.eventMillis() > 0) {
        load = Math.max(load == null ? 0 : load, fast.cpu() / 1e6 / fast.eventMillis());
      }
      facts += task.latest.facts;
      lag = Math.max(lag, task.latest.lagMillis);
      heap = Math.max(heap, task.latest.heapBytes);
    }
    return tuples == 0
        ? new MachineStatus(name, null, null, rate, load, facts, null, heap / 1048576.0)
        : new MachineStatus(
            name, capacity, busy / 1e6 / tuples, rate, load, facts, lag, heap / 1048576.0);
  }
}
