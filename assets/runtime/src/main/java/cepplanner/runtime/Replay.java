package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import cepplanner.runtime.Message.Progress;
import cepplanner.runtime.stats.Counts;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.kie.api.runtime.KieSession;

/** Runs one bolt's batches of a sample through new sessions, as that bolt would. */
final class Replay {
  private final Job job;
  private final PlannedSession first;
  private final List<byte[]> batches;
  private byte[] last;

  Replay(Job job, String bolt, List<byte[]> batches) {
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
  Counts run(
      Bundle bundle,
      Function<PlannedSession, RuleBase> rules,
      BiConsumer<PlannedSession, KieSession> watcher) {
    Core core = new Core(job, bundle, bolt(), first.machine(), first.core(), batch -> last = batch);
    core.open(rules, watcher);
    batches.forEach(core::accept);
    if (core.failure() != null) {
      throw new RunFailure(core.failure());
    }
    Batch batch = new Batch(last);
    Counts counts = null;
    for (Message next; (next = batch.next()) != null; ) {
      counts = next instanceof Progress progress ? progress.counts() : counts;
    }
    return counts;
  }
}
