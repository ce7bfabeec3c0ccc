package cepplanner.runtime.recovery;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.StateStore.Decision;
import cepplanner.runtime.store.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Lets a run begin in a storage, or go on from what that holds. */
public final class StoredState {
  /** The sink of a run that is alive acknowledges batches every second. */
  private static final long QUIET_MILLIS = 3000;

  /** The workers of a run that has been stopped may take this long to end. */
  private static final long PATIENCE_MILLIS = 60_000;

  public final Storage storage;

  /** The plan that has run last, and what is known of that run; both null in an empty storage. */
  public final StateStore current;

  public final RunMetadata run;

  public StoredState(Storage storage) {
    this(storage, StateStore.current(storage));
  }

  private StoredState(Storage storage, StateStore current) {
    this.storage = storage;
    this.current = current;
    run = current == null ? null : current.metadata();
  }

  /** Fails if a run is still writing to the storage. */
  public static void requireUnused(Storage storage) throws InterruptedException {
    StateStore last = StateStore.current(storage);
    for (long waited = 0; last != null; waited += QUIET_MILLIS) {
      byte[] before = last.bytes(StateKey.ACKNOWLEDGEMENTS);
      Thread.sleep(QUIET_MILLIS);
      if (Arrays.equals(before, last.bytes(StateKey.ACKNOWLEDGEMENTS))) {
        return;
      } else if (waited > PATIENCE_MILLIS) {
        String help = "stop it; or give this run another `name` or `state`";
        throw new RunFailure("state", "another run is using this state", storage.place(""), help);
      }
    }
  }

  /** Deletes all its plans. */
  public static StoredState cleared(Storage storage) {
    StateStore.all(storage).forEach(StateStore::deleteAll);
    storage.refresh();
    return new StoredState(storage, null);
  }

  /** Whether the job can go on from the checkpoints as they are. */
  public boolean fits(Job job) {
    return run == null || run.isLike(StateDependencies.describe(job, null, false));
  }

  /** Gives the job its state store. It must have the start and the sources of any {@link #run}. */
  public Job attach(Job job, String topology, Consumer<String> notes) {
    RunMetadata next = StateDependencies.describe(job, topology, run != null && run.follows());
    if (run != null && !run.isLike(next)) {
      throw refusal("this state is of another plan, or of other rules", "use an empty folder");
    }
    requireSameOrder(job);
    StateStore store = current == null ? StateStore.create(storage) : current;
    store.successors().forEach(unfinished -> unfinished.decide(Decision.ABORTED));
    List<StateStore> later =
        StateStore.all(storage).stream().filter(each -> each.number() > store.number()).toList();
    // The last keeps its number from being given out again.
    later.stream().limit(Math.max(0, later.size() - 1)).forEach(StateStore::deleteAll);
    later.forEach(each -> each.delete(StateKey.HANDOVER));
    store.describe(next);
    store.decide(Decision.COMMITTED);
    storage.refresh();
    if (run != null) {
      notes.accept("going on from the state in " + storage.place(""));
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
      throw refusal(what.formatted(run.lateness()), "leave the lateness out, or start afresh");
    }
    Notation before = Objects.requireNonNullElse(run.notation(), Notation.UNSTATED);
    if (!job.settings().notation().readsLike(before, job.live() == null)) {
      throw refusal(
          "this state was read with another zone, encoding, time-unit, date-order or decimal-mark, so a replay would differ",
          "set them as they were, or start afresh");
    }
  }

  private RunFailure refusal(String what, String help) {
    return new RunFailure("state", what, storage.place(""), help);
  }

  /** For a run that could not be started: an empty storage stays free for any plan. */
  public void abandon(Job job) {
    if (current == null) {
      job.stateStore().deleteAll();
      storage.refresh();
    }
  }
}
