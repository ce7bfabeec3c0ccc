package cepplanner.runtime.deploy;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.handover.Handover;
import cepplanner.runtime.handover.StopPoint;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.store.Storage;
import java.util.Collections;
import java.util.List;

/**
 * Starts a run, or goes on with one that has ended: from its checkpoints, or by a handover if the
 * bundle has changed.
 *
 * @param name the engine's for it
 * @param millis for a handover's warm-up
 */
public record Launch(
    CommandContext context,
    Deployment deployment,
    Handover.Cluster cluster,
    String name,
    boolean acceptsLoss,
    long millis) {
  /**
   * With `fresh`, it first deletes the state. With `mayBeRunning`, the engine sees to it that there
   * is one run.
   */
  public void start(boolean fresh, boolean mayBeRunning) throws InterruptedException {
    deployment.requireTopics();
    Storage storage = deployment.makeStorage();
    if (storage == null) {
      context.note("with state=none, the run does not survive the loss of a process");
      cluster.start(deployment.job(null), name);
      return;
    }
    if (!mayBeRunning) {
      StoredState.requireUnused(storage);
    }
    StoredState state = fresh ? StoredState.cleared(storage) : new StoredState(storage);
    Job job = deployment.job(state.run);
    boolean hasRun = state.run != null && state.run.spans() != null;
    StopPoint point = hasRun ? StopPoint.of(state) : null;
    List<String> changes = hasRun ? deployment.changes(state.run) : List.of();
    if (hasRun && (!state.fits(job) || (point != null && !changes.isEmpty()))) {
      handOver(state, point, deployment.successor(state.run, false));
      return;
    }
    for (String change : changes) {
      String what =
          "warning: %s, but the run goes on as its state has it; ./run handover changes that";
      context.err.println(what.formatted(change));
    }
    job = state.attach(job, name, context::note);
    try {
      cluster.start(job, name);
    } catch (RunFailure e) {
      state.abandon(job);
      throw e;
    }
  }

  /** For a run that has ended. `point` may be null. */
  private void handOver(StoredState state, StopPoint point, Job job) throws InterruptedException {
    List<String> rules = job.bundle().manifest().rules().stream().map(Manifest.Rule::name).toList();
    if (!acceptsLoss
        && state.run.sessions().stream()
            .allMatch(old -> Collections.disjoint(old.rules(), rules))) {
      throw new RunFailure(
          "state",
          "this state has no rule in common with the bundle, so it may be another project's",
          state.storage.place(""),
          "set another `name`; or replace it with --fresh, or go on with --accept-state-loss");
    }
    var handover = new Handover(context.out, context.err, state, job, name, point != null);
    handover.check(acceptsLoss);
    handover.resume(cluster, point, millis);
  }
}
