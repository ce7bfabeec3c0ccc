package cepplanner.runtime.profile;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMeter;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.task.RulesTask;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.collections4.ListUtils;
import org.kie.api.runtime.KieSession;

/** Runs one task's batches of a sample through new sessions, as that task would. */
final class SampleReplay {
  /** One batch in so many comes before the collection. */
  private static final int FIRST_PART = 20;

  /** So many tasks hold their facts at a time. */
  private static final int TOGETHER = 8;

  private final Job job;
  private final List<PlannedSession> sessions;
  private final List<byte[]> batches;
  private final SteadyState steady;

  SampleReplay(Job job, String name, Sample sample) {
    this.job = job;
    batches = sample.batches.get(name);
    steady = SteadyState.of(batches, sample.waiting());
    sessions =
        job.bundle().manifest().sessions().stream()
            .filter(each -> each.bolt().equals(name))
            .toList();
  }

  /** The names of its sessions' rules. */
  Set<String> rules() {
    return sessions.stream().flatMap(each -> each.rules().stream()).collect(Collectors.toSet());
  }

  /** Drives the first part. `watcher` sees each session before its first fact. */
  Begun begin(
      Bundle bundle,
      Function<PlannedSession, CompiledRules> rules,
      BiConsumer<PlannedSession, KieSession> watcher) {
    PlannedSession first = sessions.get(0);
    RulesTask task =
        new RulesTask(job, bundle, first.bolt(), first.machine(), first.core(), batch -> {}, null);
    task.open(rules, watcher);
    return new Begun(task);
  }

  /**
   * Runs each to its end, and gives the tasks' metrics. A session that has run for long lies in the
   * collector's old generation, where each write to it costs more, so these are moved there early.
   */
  static Map<SampleReplay, TaskMetrics> runAll(
      Collection<SampleReplay> replays, Function<SampleReplay, Begun> begin) {
    Map<SampleReplay, Begun> begun = new HashMap<>();
    replays.forEach(replay -> begun.put(replay, begin.apply(replay)));
    System.gc();
    Map<SampleReplay, TaskMetrics> metrics = new HashMap<>();
    for (List<SampleReplay> group : ListUtils.partition(List.copyOf(replays), TOGETHER)) {
      takeTurns(group.stream().map(begun::get).toList());
      group.forEach(replay -> metrics.put(replay, begun.remove(replay).finish()));
    }
    return metrics;
  }

  /** Alone, a task would have the processor's caches to itself, and seem cheaper than in a run. */
  private static void takeTurns(List<Begun> tasks) {
    int turns = tasks.stream().mapToInt(Begun::batches).max().orElse(0);
    for (int turn = 1; turn <= turns; turn++) {
      for (Begun task : tasks) {
        task.driveTo((int) ((long) task.batches() * turn / turns));
      }
    }
  }

  /** It times itself, since the task's own clocks go on while others run. */
  final class Begun {
    private final RulesTask task;
    private int driven;
    private long cpuNanos;
    private long steadyNanos;
    private long wallNanos;

    private Begun(RulesTask task) {
      this.task = task;
      driveTo(batches() / FIRST_PART);
    }

    private int batches() {
      return batches.size();
    }

    private void driveTo(int end) {
      if (driven < steady.first() && steady.first() < end) {
        driveTo(steady.first());
      }
      if (driven >= end) {
        return;
      }
      TaskMeter meter = new TaskMeter();
      batches.subList(driven, end).forEach(task::accept);
      long took = meter.cpuNanos();
      cpuNanos += took;
      steadyNanos += driven >= steady.first() ? took : 0;
      driven = end;
      wallNanos += meter.wallNanos();
    }

    private TaskMetrics finish() {
      if (task.failure() != null) {
        throw new RunFailure(task.failure());
      }
      // A profile keeps those of every round, and the copy has no histograms.
      TaskMetrics metrics = Json.MAPPER.convertValue(task.metrics(), TaskMetrics.class);
      metrics.cpuNanos = steady.nanos(cpuNanos, steadyNanos);
      metrics.wallNanos = Math.round(wallNanos * (metrics.cpuNanos / Math.max(1.0, cpuNanos)));
      return metrics;
    }
  }
}
