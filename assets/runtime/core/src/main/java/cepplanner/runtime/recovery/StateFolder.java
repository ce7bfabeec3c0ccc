package cepplanner.runtime.recovery;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.StateStore.Decision;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;

/** Lets a run begin in a state folder, or go on from what it holds. */
public final class StateFolder {
  public final Path root;

  /** The plan that has run last, and what is known of that run; both null in a new folder. */
  public final StateStore current;

  public final RunMetadata run;

  public StateFolder(Path root) {
    this.root = root;
    // A task would wait for such a fault to pass.
    Path known = root.toAbsolutePath();
    while (!Files.exists(known) && known.getParent() != null) {
      known = known.getParent();
    }
    if (!Files.isDirectory(known) || !Files.isReadable(known)) {
      throw refusal(known + " is no folder that can be read", null);
    }
    current = StateStore.current(root);
    run = current == null ? null : current.metadata();
  }

  /** Gives the job its state store. It must have the start and the sources of any {@link #run}. */
  public Job attach(Job job, String topology, Consumer<String> notes) {
    RunMetadata next = StateDependencies.describe(job, topology, run != null && run.follows());
    if (run != null && !run.plan().equals(next.plan())) {
      throw refusal(
          "this state is of another plan, or of other rules",
          "use an empty folder; or, on a cluster, deploy the bundle that wrote it and then ./run handover");
    }
    requireSameOrder(job);
    StateStore store = current == null ? StateStore.create(root) : current;
    store.successors().forEach(unfinished -> unfinished.decide(Decision.ABORTED));
    store.describe(next);
    store.decide(Decision.COMMITTED);
    if (run != null) {
      notes.accept("going on from the state in " + root);
    }
    return job.with(store, next.plan());
  }

  public void requireSameOrder(Job job) {
    if (run == null) {
      return;
    }
    if (run.lateness() != job.settings().lateness()) {
      String what =
          "this state was read with a lateness of %sms, and another would change the stamps";
      throw refusal(
          what.formatted(run.lateness()), "leave the lateness out, or use an empty folder");
    }
    Notation before = Objects.requireNonNullElse(run.notation(), Notation.UNSTATED);
    if (!job.settings().notation().readsLike(before, job.live() == null)) {
      throw refusal(
          "this state was read with another zone, encoding, time-unit, date-order or decimal-mark, so a replay would differ",
          "set them as they were, or use an empty folder");
    }
  }

  private RunFailure refusal(String what, String help) {
    return new RunFailure("state", what, root.toString(), help);
  }

  /** For a run that could not be started: a new folder stays free for any plan. */
  public void abandon(Job job) {
    if (current == null) {
      AtomicFiles.delete(job.stateStore().folder());
    }
  }
}
