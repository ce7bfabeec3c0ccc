package cepplanner.runtime.recovery;

import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.Generation;
import cepplanner.runtime.transport.Batch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The sink's account of each bolt's batches, which tells the bolts what they may forget. */
public final class Acknowledgements {
  private static final String FILE = "stored.json";

  /**
   * @param turn the start of the bolt that it is about
   * @param next the number of the first batch that is not stored
   * @param settled all that the bolt has detected before this time is stored
   * @param asked changes when the sink wants the batches from `next` on again
   */
  public record Receipt(long turn, long next, long settled, long asked) {
    static final Receipt NONE = new Receipt(Long.MIN_VALUE, 0, Long.MIN_VALUE, 0);

    /** For a bolt that starts now. */
    long nextTurn() {
      return Math.max(System.currentTimeMillis(), turn + 1);
    }
  }

  /** By sender. */
  public record Stored(Map<String, Receipt> bolts) {
    public static Stored in(Generation state) {
      Stored stored = AtomicFiles.read(state.file(FILE), Stored.class);
      return stored == null ? new Stored(Map.of()) : stored;
    }

    public Receipt of(String sender) {
      return bolts.getOrDefault(sender, Receipt.NONE);
    }
  }

  private final Generation state;
  private final Map<String, Receipt> taken = new HashMap<>();
  private final Set<String> missing = new HashSet<>();
  private Stored stored;

  public Acknowledgements(Generation state) {
    this.state = state;
    stored = Stored.in(state);
    forget();
  }

  /** Whether this is its sender's next batch. */
  public boolean admits(Batch batch) {
    Receipt known = taken.getOrDefault(batch.sender, Receipt.NONE);
    Batch.Seal seal = batch.seal;
    if (seal.turn() < known.turn()) {
      return false;
    }
    long due = seal.turn() == known.turn() ? Math.max(known.next(), seal.from()) : seal.from();
    boolean next = batch.number == due;
    long settled = next ? Math.max(known.settled(), seal.to()) : known.settled();
    taken.put(batch.sender, new Receipt(seal.turn(), next ? due + 1 : due, settled, known.asked()));
    if (batch.number > due) {
      missing.add(batch.sender);
    } else {
      missing.remove(batch.sender);
    }
    return next;
  }

  /** Call it when all that was admitted is stored. */
  public void confirm() {
    missing.forEach(
        sender ->
            taken.compute(
                sender,
                (name, old) ->
                    new Receipt(old.turn(), old.next(), old.settled(), System.nanoTime())));
    missing.clear();
    if (!taken.equals(stored.bolts())) {
      stored = new Stored(Map.copyOf(taken));
      AtomicFiles.post(state.file(FILE), stored);
    }
  }

  /** For when storing has failed: what was admitted since the last time will be asked for again. */
  public void forget() {
    taken.clear();
    taken.putAll(stored.bolts());
    missing.clear();
  }
}
