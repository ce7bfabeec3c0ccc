package cepplanner.runtime.profile;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.task.RulesTask;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.kie.api.runtime.KieSession;

/** Runs one task's batches of a sample through new sessions, as that task would. */
final class SampleReplay {
  private final Job job;
  private final List<PlannedSession> sessions;
  private final List<byte[]> batches;

  SampleReplay(Job job, String name, List<byte[]> batches) {
    this.job = job;
    this.batches = batches;
    sessions =
        job.bundle().manifest().sessions().stream()
            .filter(each -> each.bolt().equals(name))
            .toList();
  }

  /** The names of its sessions' rules. */
  Set<String> rules() {
    return sessions.stream().flatMap(each -> each.rules().stream()).collect(Collectors.toSet());
  }

  /** Gives the task's metrics. `watcher` sees each session before its first fact. */
  TaskMetrics run(
      Bundle bundle,
      Function<PlannedSession, CompiledRules> rules,
      BiConsumer<PlannedSession, KieSession> watcher) {
    PlannedSession first = sessions.get(0);
    RulesTask task =
        new RulesTask(job, bundle, first.bolt(), first.machine(), first.core(), batch -> {}, null);
    task.open(rules, watcher);
    batches.forEach(task::accept);
    if (task.failure() != null) {
      throw new RunFailure(task.failure());
    }
    // A profile keeps those of every round, and the copy has no histograms.
    return Json.MAPPER.convertValue(task.metrics(), TaskMetrics.class);
  }
}
