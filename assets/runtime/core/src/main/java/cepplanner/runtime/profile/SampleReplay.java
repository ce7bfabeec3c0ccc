package cepplanner.runtime.profile;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.task.RulesTask;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Progress;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.kie.api.runtime.KieSession;

/** Runs one bolt's batches of a sample through new sessions, as that bolt would. */
final class SampleReplay {
  private final Job job;
  private final PlannedSession first;
  private final List<byte[]> batches;
  private byte[] last;

  SampleReplay(Job job, String bolt, List<byte[]> batches) {
    this.job = job;
    this.batches = batches;
    first =
        job.bundle().manifest().sessions().stream()
            .filter(session -> session.bolt().equals(bolt))
            .findFirst()
            .orElseThrow();
  }

  String bolt() {
    return first.bolt();
  }

  /** Gives the bolt's last report. `watcher` sees each session before its first fact. */
  TaskMetrics run(
      Bundle bundle,
      Function<PlannedSession, CompiledRules> rules,
      BiConsumer<PlannedSession, KieSession> watcher) {
    RulesTask core =
        new RulesTask(
            job, bundle, bolt(), first.machine(), first.core(), batch -> last = batch, null);
    core.open(rules, watcher);
    batches.forEach(core::accept);
    if (core.failure() != null) {
      throw new RunFailure(core.failure());
    }
    Batch batch = new Batch(last);
    TaskMetrics counts = null;
    for (Message next; (next = batch.next()) != null; ) {
      counts = next instanceof Progress progress ? progress.counts() : counts;
    }
    return counts;
  }
}
