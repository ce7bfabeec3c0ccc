package cepplanner.runtime.status;

import cepplanner.runtime.status.TaskHistory.Totals;
import java.util.List;
import java.util.function.Function;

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
   * busiest bolt.
   *
   * @param storm the window for capacity and latency
   * @param recent the window for the rate and the load
   */
  static MachineStatus of(
      String name,
      List<TaskHistory> bolts,
      Function<TaskHistory, Totals> storm,
      Function<TaskHistory, Totals> recent) {
    double capacity = 0;
    double rate = 0;
    Double load = null;
    long busy = 0;
    long tuples = 0;
    long facts = 0;
    long lag = 0;
    long heap = 0;
    for (TaskHistory bolt : bolts) {
      Totals slow = storm.apply(bolt);
      Totals fast = recent.apply(bolt);
      capacity = Math.max(capacity, (double) slow.busy() / Math.max(slow.wall(), 1));
      busy += slow.busy();
      tuples += slow.tuples();
      rate += fast.events() * 1e9 / Math.max(fast.wall(), 1);
      if (fast.eventMillis() > 0) {
        load = Math.max(load == null ? 0 : load, fast.cpu() / 1e6 / fast.eventMillis());
      }
      facts += bolt.latest.facts;
      lag = Math.max(lag, bolt.latest.lagMillis);
      heap = Math.max(heap, bolt.latest.heapBytes);
    }
    return tuples == 0
        ? new MachineStatus(name, null, null, rate, load, facts, null, heap / 1048576.0)
        : new MachineStatus(
            name, capacity, busy / 1e6 / tuples, rate, load, facts, lag, heap / 1048576.0);
  }
}
