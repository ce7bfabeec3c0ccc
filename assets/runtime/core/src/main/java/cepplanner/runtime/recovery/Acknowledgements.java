package cepplanner.runtime.recovery;

import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.transport.Batch;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;

/** The sink's account of each task's batches, which tells the tasks what they may forget. */
public final class Acknowledgements {

  /**
   * @param turn the start of the task that it is about
   * @param next the number of the first batch that is not stored
   * @param settled all that the task has detected before this time is stored
   * @param asked changes when the sink wants the batches from `next` on again
   */
  public record Acknowledgement(long turn, long next, long settled, long asked) {
    static final Acknowledgement NONE = new Acknowledgement(Long.MIN_VALUE, 0, Long.MIN_VALUE, 0);

    /** For a task that starts now. */
    long nextTurn(Clock clock) {
      return Math.max(clock.millis(), turn + 1);
    }
  }

  /** By sender. */
  public record Stored(@JsonProperty("bolts") Map<String, Acknowledgement> tasks) {
    public static Stored in(StateStore store) {
      Stored stored = store.read(StateKey.ACKNOWLEDGEMENTS, Stored.class);
      return stored == null ? new Stored(Map.of()) : stored;
    }

    /** The times before which the tasks have reported all. Those of none yet are left out. */
    public LongStream settled() {
      return tasks.values().stream()
          .mapToLong(Acknowledgement::settled)
          .filter(time -> time != Long.MIN_VALUE);
    }

    public Acknowledgement of(String sender) {
      return tasks.getOrDefault(sender, Acknowledgement.NONE);
    }
  }

  private final StateStore store;
  private final Map<String, Acknowledgement> taken = new HashMap<>();
  private final Set<String> missing = new HashSet<>();
  private Stored stored;

  public Acknowledgements(StateStore store) {
    this.store = store;
    stored = Stored.in(store);
    forget();
  }

  /** Whether this is its sender's next batch. */
  public boolean admits(Batch batch) {
    Acknowledgement known = taken.getOrDefault(batch.sender, Acknowledgement.NONE);
    Batch.Seal seal = batch.seal;
    if (seal.turn() < known.turn()) {
      return false;
    }
    long due = seal.turn() == known.turn() ? Math.max(known.next(), seal.from()) : seal.from();
    boolean next = batch.number == due;
    long settled = next ? Math.max(known.settled(), seal.to()) : known.settled();
    taken.put(
        batch.sender,
        new Acknowledgement(seal.turn(), next ? due + 1 : due, settled, known.asked()));
    if (batch.number > due) {
      missing.add(batch.sender);
    } else {
      missing.remove(batch.sender);
    }
    return next;
  }

  /** Call it when all that was admitted is stored. */
  public void confirm() {
    for (String sender : missing) {
      Acknowledgement old = taken.get(sender);
      // Any number will do that no sink has used before.
      long asked = ThreadLocalRandom.current().nextLong();
      taken.put(sender, new Acknowledgement(old.turn(), old.next(), old.settled(), asked));
    }
    missing.clear();
    if (!taken.equals(stored.tasks())) {
      stored = new Stored(Map.copyOf(taken));
      store.post(StateKey.ACKNOWLEDGEMENTS, stored);
    }
  }

  /** For when storing has failed: what was admitted since the last time will be asked for again. */
  public void forget() {
    taken.clear();
    taken.putAll(stored.tasks());
    missing.clear();
  }
}
