package cepplanner.runtime.recovery;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.StateStore.Decision;
import java.nio.file.Path;
import java.util.Objects;

/** Lets a run begin in a state folder, or go on from what it holds. */
public final class StateFolder {
  public final Path root;

  /** The plan that has run last, and what is known of that run; both null in a new folder. */
  public final StateStore current;

  public final RunMetadata run;

  public StateFolder(Path root) {
    this.root = root;
    current = StateStore.current(root);
    run = current == null ? null : current.metadata();
  }

  /** Gives the job its state store. It must have the start and the sources of any {@link #run}. */
  public Job attach(Job job, String topology) {
    RunMetadata next = StateDependencies.describe(job, topology, run != null && run.follows());
    if (run != null && !run.plan().equals(next.plan())) {
      throw new RunFailure(
          "state",
          "this state is of another plan, or of other rules",
          root.toString(),
          "use an empty folder; or, on a cluster, deploy the bundle that wrote it and then ./run handover");
    }
    requireSameOrder(job);
    StateStore store = current == null ? StateStore.create(root) : current;
    store.successors().forEach(unfinished -> unfinished.decide(Decision.ABORTED));
    store.describe(next);
    store.decide(Decision.COMMITTED);
    return job.with(store, next.plan());
  }

  public void requireSameOrder(Job job) {
    if (run != null && run.lateness() != job.settings().lateness()) {
      String what =
          "this state was read with a lateness of "
              + run.lateness()
              + "ms, and another would change the stamps";
      throw new RunFailure(
          "state", what, root.toString(), "leave the lateness out, or use an empty folder");
    }
    if (run != null
        && !job.settings()
            .notation()
            .readsLike(
                Objects.requireNonNullElse(run.notation(), Notation.UNSTATED),
                job.live() == null)) {
      throw new RunFailure(
          "state",
          "this state was read with another zone, encoding, time-unit, date-order or decimal-mark, so a replay would differ",
          root.toString(),
          "set them as they were, or use an empty folder");
    }
  }

  /** For a run that could not be started: a new folder stays free for any plan. */
  public void abandon(Job job) {
    if (current == null) {
      AtomicFiles.delete(job.stateStore().folder());
    }
  }
}
