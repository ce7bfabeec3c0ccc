package cepplanner.runtime.session;

import java.lang.ref.WeakReference;
import java.util.Arrays;

/**
 * A note on each of many objects, which keeps none of them alive.
 *
 * <p>Every event gets one, and few are asked for. So the notes lie in the order of their making,
 * and the index holds only numbers: adding or missing one touches no other note.
 */
final class FactNotes<V> {
  private static final int SMALLEST = 16;

  private static final class Note<V> extends WeakReference<Object> {
    final int hash;
    V value;

    Note(Object fact, int hash) {
      super(fact);
      this.hash = hash;
    }
  }

  private Note<V>[] notes = newNotes();
  private int size;

  /** At most half full. A slot has a hash in its upper half, and its note's place from 1 below. */
  private long[] index = new long[2 * SMALLEST];

  @SuppressWarnings("unchecked")
  private static <V> Note<V>[] newNotes() {
    return (Note<V>[]) new Note<?>[SMALLEST];
  }

  /** Null if it has none. */
  V get(Object fact) {
    if (size == 0 || fact == null) {
      return null;
    }
    int place = (int) index[slotOf(fact, System.identityHashCode(fact))];
    return place == 0 ? null : notes[place - 1].value;
  }

  void put(Object fact, V value) {
    if (size == notes.length) {
      dropDead();
    }
    int hash = System.identityHashCode(fact);
    int slot = slotOf(fact, hash);
    if (index[slot] == 0) {
      add(new Note<>(fact, hash), slot);
    }
    notes[(int) index[slot] - 1].value = value;
  }

  /** That of the fact, or else the free one where it belongs. Null finds a free one. */
  private int slotOf(Object fact, int hash) {
    for (int slot = hash; ; slot++) {
      slot &= index.length - 1;
      long held = index[slot];
      if (held == 0
          || (fact != null
              && held >> Integer.SIZE == hash
              && notes[(int) held - 1].refersTo(fact))) {
        return slot;
      }
    }
  }

  private void add(Note<V> note, int slot) {
    notes[size++] = note;
    index[slot] = (long) note.hash << Integer.SIZE | size;
  }

  /** Leaves room for at least half as many again, so that the work for each note stays constant. */
  private void dropDead() {
    int alive = 0;
    for (Note<V> note : notes) {
      if (!note.refersTo(null)) {
        notes[alive++] = note;
      }
    }
    Arrays.fill(notes, alive, size, null);
    notes = Arrays.copyOf(notes, Math.max(SMALLEST, Integer.highestOneBit(3 * alive)));
    index = new long[2 * notes.length];
    for (size = 0; size < alive; ) {
      add(notes[size], slotOf(null, notes[size].hash));
    }
  }
}
