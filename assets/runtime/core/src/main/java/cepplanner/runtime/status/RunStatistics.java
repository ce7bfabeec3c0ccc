package cepplanner.runtime.status;

import cepplanner.runtime.metrics.RuleMetrics;
import cepplanner.runtime.metrics.TaskMetrics;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;

/** The figures of stats.json. Rates are per second of event time, so a replay measures the same. */
final class RunStatistics {
  /** Among fewer firings, it would be one of the first, which load classes and are interpreted. */
  private static final int ENOUGH_FOR_P95 = 100;

  private final JobOutline outline;
  private final List<TaskMetrics> readers;
  private final List<TaskMetrics> rulesTasks;
  private final TaskMetrics read;
  private final double seconds;

  RunStatistics(JobOutline outline, List<TaskMetrics> reports) {
    this.outline = outline;
    readers = reports.stream().filter(each -> each.machine == null).toList();
    rulesTasks = reports.stream().filter(each -> each.machine != null).toList();
    read = TaskMetrics.sum(readers);
    seconds = read.spanMillis() / 1000.0;
  }

  void write(ObjectNode stats, List<JobOutline.Machine> machines, Map<String, Double> predicted) {
    stats.put("start", outline.start());
    stats.put("end", Math.max(read.lastStamp, outline.start()));
    stats.put("seconds", seconds);
    stats.put("events", TaskMetrics.total(read.events));
    stats.put("late", TaskMetrics.total(read.late));
    stats.put("untimed", read.untimed).put("skipped", read.skipped);
    ArrayNode streams = stats.putArray("streams");
    outline.streams().forEach(stream -> stream(streams, stream, read));
    ArrayNode rules = stats.putArray("rules");
    TaskMetrics all = TaskMetrics.sum(rulesTasks);
    outline.rules().forEach(rule -> rule(rules, rule, all.rule(rule)));
    ArrayNode list = stats.putArray("machines");
    machines.forEach(each -> machine(list.addObject(), each, predicted.get(each.name())));
    ArrayNode ofReaders = stats.putArray("readers");
    readers.forEach(reader -> thread(ofReaders, reader));
    ArrayNode ofRulesTasks = stats.putArray("bolts");
    for (TaskMetrics task : rulesTasks) {
      thread(ofRulesTasks, task)
          .put("machine", task.machine)
          .put("snapshots", task.snapshots)
          .put("snapshot_seconds", task.snapshotNanos / 1e9)
          .put("snapshot_bytes", task.snapshotBytes);
    }
  }

  private void stream(ArrayNode list, JobOutline.Stream stream, TaskMetrics metrics) {
    long events = metrics.events.getOrDefault(stream.name(), 0L);
    list.addObject()
        .put("name", stream.name())
        .put("events", events)
        .put("late", metrics.late.getOrDefault(stream.name(), 0L))
        .put("rate", stream.flows() ? perSecond(events) : null);
  }

  private Double perSecond(double amount) {
    return seconds > 0 ? Double.valueOf(amount / seconds) : null;
  }

  private static void rule(ArrayNode list, String name, RuleMetrics times) {
    list.addObject()
        .put("name", name)
        .put("activations", times.activations)
        .put("consequence_seconds", times.nanos / 1e9)
        .put(
            "p95_us",
            times.activations >= ENOUGH_FOR_P95 ? Double.valueOf(times.p95Nanos / 1e3) : null);
  }

  private void machine(ObjectNode json, JobOutline.Machine machine, Double predicted) {
    json.put("name", machine.name()).put("predicted_load", predicted);
    List<TaskMetrics> own =
        rulesTasks.stream().filter(task -> task.machine.equals(machine.name())).toList();
    if (own.isEmpty()) {
      return;
    }
    TaskMetrics sum = TaskMetrics.sum(own);
    long busiest = own.stream().mapToLong(task -> task.cpuNanos).max().orElseThrow();
    json.put("load", perSecond(busiest / 1e9))
        .put("events", TaskMetrics.total(sum.events))
        .put("facts", sum.facts)
        .put("cpu_seconds", sum.cpuNanos / 1e9)
        .put("matching_seconds", Math.max(0, sum.sessionNanos - sum.consequenceNanos()) / 1e9)
        .put("consequence_seconds", sum.consequenceNanos() / 1e9);
    ArrayNode streams = json.putArray("streams");
    outline.streams().stream()
        .filter(stream -> machine.streams().contains(stream.name()))
        .forEach(stream -> stream(streams, stream, sum));
    ArrayNode rules = json.putArray("rules");
    outline.rules().stream()
        .filter(machine.rules()::contains)
        .forEach(rule -> rule(rules, rule, sum.rule(rule)));
  }

  private static ObjectNode thread(ArrayNode list, TaskMetrics metrics) {
    return list.addObject()
        .put("name", metrics.name)
        .put("events", TaskMetrics.total(metrics.events))
        .put("tuples", metrics.tuples)
        .put("bytes", metrics.bytes)
        .put("wall_seconds", metrics.wallNanos / 1e9)
        .put("cpu_seconds", metrics.cpuNanos / 1e9)
        .put(
            "execute_seconds",
            metrics.machine == null ? null : Double.valueOf(metrics.busyNanos / 1e9));
  }
}
