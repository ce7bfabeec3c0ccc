package cepplanner.runtime.status;

import cepplanner.runtime.json.Json;
import cepplanner.runtime.metrics.TaskMetrics;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** All that the sink has gathered, in bounded memory. The sink writes; any thread may read. */
public final class StatusBoard {
  private static final int FORMAT = 1;
  private static final long SILENT_MILLIS = 10_000;
  private static final long RECENT_MILLIS = 5_000;
  private static final int MOST_SAMPLES = 240;
  private static final int MOST_PROBLEMS = 100;

  private record Sample(long at, Long clock, List<MachineStatus> machines) {}

  private record Problem(long at, String from, String message) {}

  private final JobOutline outline;
  private final LongSupplier wall;
  private final Map<String, Double> predicted;
  private final RecentDetections recent;
  private final Map<String, TaskHistory> histories = new TreeMap<>();
  private final Map<String, Long> rejected = new HashMap<>();
  private final List<Problem> problems = new ArrayList<>();
  private final List<Sample> history = new ArrayList<>();
  private final HealthMonitor monitor = new HealthMonitor();
  private List<JobOutline.Machine> machines;
  private byte[] plan;
  private JsonNode violations = Json.MAPPER.createArrayNode();
  private long sampleMillis = 1000;
  private long outputs;
  private long thrown;
  private Double sinkSeconds;
  private String failure;
  private boolean finished;
  private boolean stopped;

  /** `wall` gives epoch milliseconds. */
  public StatusBoard(JobOutline outline, LongSupplier wall) {
    this.outline = outline;
    this.wall = wall;
    machines = outline.machines();
    plan = outline.plan();
    predicted = outline.predictedLoads();
    recent = new RecentDetections(outline.rules().size());
  }

  /** For a run that ignores the plan, and has one machine. */
  public synchronized void replaceMachines(String name, List<String> streams) {
    machines =
        List.of(
            new JobOutline.Machine(
                name, Set.of(name), Set.copyOf(streams), Set.copyOf(outline.rules())));
    predicted.clear();
    plan = null;
  }

  public synchronized void reported(TaskMetrics metrics) {
    stopped = false;
    histories
        .computeIfAbsent(metrics.name, name -> new TaskHistory())
        .add(metrics, wall.getAsLong());
  }

  /** The CPU time of the sink's own thread so far. */
  public synchronized void sinkTook(long nanos) {
    sinkSeconds = nanos / 1e9;
  }

  public synchronized void detected(String rule, String machine, byte[] json, boolean output) {
    outputs += output ? 1 : 0;
    recent.add(rule, machine, json);
  }

  /** Counts results that it is not shown. */
  public synchronized void passedOver(long detections, long outputs) {
    this.outputs += outputs;
    recent.skip(detections + outputs);
  }

  /** `stream` is null for a record that names none. */
  public synchronized void rejected(String stream) {
    TaskMetrics.increment(rejected, stream);
  }

  /** `rule` may be null. */
  public synchronized void threw(String rule) {
    thrown++;
    monitor.threw(wall.getAsLong(), rule);
  }

  /** A task has had a fault that may pass. */
  public synchronized void retrying(String warning) {
    monitor.retrying(wall.getAsLong(), warning);
  }

  public synchronized void violations(JsonNode all) {
    violations = all;
  }

  /** Lists a problem, and says whether it is new. */
  public synchronized boolean problem(String from, String message) {
    if (problems.stream().anyMatch(known -> known.message().equals(message))) {
      return false;
    }
    if (problems.size() == MOST_PROBLEMS) {
      // The first ones tend to be the cause.
      problems.remove(MOST_PROBLEMS / 2);
    }
    return problems.add(new Problem(wall.getAsLong(), from, message));
  }

  /** From now on the run's detections are not those of one engine. */
  public synchronized void failed(String why) {
    failure = failure == null ? why : failure;
  }

  /** The engine is ending the run. */
  public synchronized void stop() {
    stopped = true;
  }

  public synchronized void finish() {
    addSample();
    finished = true;
  }

  /** Adds to the history if that is due. A full history is thinned, so it spans the whole run. */
  public synchronized void sample() {
    monitor.sample(wall.getAsLong(), read(), TaskMetrics.total(rejected));
    long last = history.isEmpty() ? 0 : history.get(history.size() - 1).at();
    if (wall.getAsLong() - last >= sampleMillis - 200) {
      addSample();
    }
  }

  private void addSample() {
    if (history.size() == MOST_SAMPLES) {
      for (int index = MOST_SAMPLES - 1; index > 0; index -= 2) {
        history.remove(index - 1);
      }
      sampleMillis *= 2;
    }

    List<MachineStatus> figures =
        machines.stream().map(each -> figures(each, sampleMillis, sampleMillis)).toList();
    history.add(new Sample(wall.getAsLong(), clock(), figures));
  }

  private MachineStatus figures(JobOutline.Machine machine, long longMillis, long shortMillis) {
    List<TaskHistory> tasks = tasks(machine.name());
    return tasks.size() < machine.tasks().size() || tasks.stream().anyMatch(this::isSilent)
        ? MachineStatus.unknown(machine.name())
        : MachineStatus.of(machine.name(), tasks, longMillis, shortMillis);
  }

  private boolean isSilent(TaskHistory task) {
    return task.latest.failure != null
        || (task.latest.state == TaskMetrics.State.RUNNING
            && wall.getAsLong() - task.reportedAt > SILENT_MILLIS);
  }

  /** Those of a machine, or with null the readers. */
  private List<TaskHistory> tasks(String machine) {
    return histories.values().stream()
        .filter(task -> Objects.equals(machine, task.latest.machine))
        .toList();
  }

  private static List<TaskMetrics> latest(Collection<TaskHistory> histories) {
    return histories.stream().map(task -> task.latest).toList();
  }

  /** What all readers have counted. */
  public synchronized TaskMetrics read() {
    return TaskMetrics.sum(latest(tasks(null)));
  }

  private Long clock() {
    TaskMetrics all = TaskMetrics.sum(latest(histories.values()));
    return all.firstStamp <= all.lastStamp ? all.lastStamp : null;
  }

  /** As status.json gives it. */
  public synchronized String state() {
    List<TaskMetrics> readers = latest(tasks(null));
    if (failure != null || finished) {
      return failure != null ? "failed" : "finished";
    }
    if (stopped) {
      return "stopped";
    }
    if (histories.values().stream().anyMatch(task -> task.latest.recovering)) {
      return "recovering";
    }
    if (readers.isEmpty()) {
      return "starting";
    }
    return readers.stream().allMatch(each -> each.state == TaskMetrics.State.PAUSED)
        ? "stopped"
        : "running";
  }

  public synchronized Health health() {
    return monitor.judge(wall.getAsLong(), failure, histories.values());
  }

  static ObjectNode document() {
    return Json.MAPPER.createObjectNode().put("format", FORMAT);
  }

  /** The content of status.json. */
  public synchronized ObjectNode status() {
    TaskMetrics read = read();
    ObjectNode status = document().put("run", outline.run()).put("state", state());
    status.put("engine", outline.engine());
    status.put("now", wall.getAsLong()).put("clock", clock());
    status.put("events", TaskMetrics.total(read.events)).put("late", TaskMetrics.total(read.late));
    putTotals(status).put("thrown", thrown).put("backlog", read.backlog);
    status.set("health", Json.MAPPER.valueToTree(health()));
    status.set("problems", Json.MAPPER.valueToTree(problems));
    ArrayNode list = status.putArray("machines");
    machines.forEach(machine -> list.add(status(machine)));
    status.set("history", Json.MAPPER.valueToTree(history));
    return status;
  }

  private ObjectNode status(JobOutline.Machine machine) {
    MachineStatus figures =
        finished || state().equals("stopped")
            ? figures(machine, TaskHistory.WHOLE, TaskHistory.WHOLE)
            : figures(machine, TaskHistory.WINDOW_MILLIS, RECENT_MILLIS);
    List<TaskHistory> tasks = tasks(machine.name());
    TaskMetrics sum = TaskMetrics.sum(latest(tasks));
    long oldest = tasks.stream().mapToLong(task -> task.reportedAt).min().orElse(0);
    boolean known = !tasks.isEmpty();
    return Json.MAPPER
        .<ObjectNode>valueToTree(figures)
        .put("predicted_load", predicted.get(machine.name()))
        .put("age_ms", known ? Long.valueOf(wall.getAsLong() - oldest) : null)
        .put("events", known ? Long.valueOf(TaskMetrics.total(sum.events)) : null)
        .put("late", known ? Long.valueOf(TaskMetrics.total(sum.late)) : null)
        .put("detections", known ? Long.valueOf(sum.activations()) : null)
        .put(
            "rejected",
            machine.streams().stream().mapToLong(name -> rejected.getOrDefault(name, 0L)).sum());
  }

  /** The content of stats.json. */
  public synchronized ObjectNode stats() {
    ObjectNode stats = putTotals(document().put("state", state()).put("failure", failure));
    new RunStatistics(outline, latest(histories.values())).write(stats, machines, predicted);
    return stats.put("sink_cpu_seconds", sinkSeconds).set("violations", violations);
  }

  private ObjectNode putTotals(ObjectNode json) {
    json.put("rejected", TaskMetrics.total(rejected));
    return json.put("detections", recent.total() - outputs).put("outputs", outputs);
  }

  /** The bytes of plan.json, or null. */
  public synchronized byte[] plan() {
    return plan;
  }

  RecentDetections recent() {
    return recent;
  }
}
