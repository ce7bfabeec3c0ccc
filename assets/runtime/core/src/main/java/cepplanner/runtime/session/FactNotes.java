package cepplanner.runtime.session;

import java.lang.ref.WeakReference;
import java.util.Arrays;

/**
 * A note on each of many objects, which keeps none of them alive.
 *
 * <p>Every event gets one, and few are asked for. So the notes lie in the order of their making,
 * and the index holds only numbers: adding or missing one touches no other note. The newest notes
 * enter the index together, so that the processor waits for its memory once for all of them.
 */
final class FactNotes<V> {
  private static final int SMALLEST = 16;
  private static final int MOST_UNINDEXED = 16;

  private static final class Note<V> extends WeakReference<Object> {
    final int hash;
    final V value;

    Note(Object fact, int hash, V value) {
      super(fact);
      this.hash = hash;
      this.value = value;
    }
  }

  private Note<V>[] notes = newNotes();
  private int size;
  private int indexed;

  /** Those of the notes that are not in the index yet. */
  private final int[] hashes = new int[MOST_UNINDEXED];

  /** A Bloom filter of the facts' classes, since those of rules are seldom those of streams. */
  private long classes;

  /** At most half full. A slot has a hash in its upper half, and its note's place from 1 below. */
  private long[] index = new long[2 * SMALLEST];

  @SuppressWarnings("unchecked")
  private static <V> Note<V>[] newNotes() {
    return (Note<V>[]) new Note<?>[SMALLEST];
  }

  /** Null if it has none. */
  V get(Object fact) {
    if (fact == null || (classes & bitOf(fact)) == 0) {
      return null;
    }
    int hash = System.identityHashCode(fact);
    for (int place = size - 1; place >= indexed; place--) {
      if (hashes[place - indexed] == hash && notes[place].refersTo(fact)) {
        return notes[place].value;
      }
    }
    for (int slot = hash & (index.length - 1); index[slot] != 0; slot = after(slot)) {
      if (hasHash(slot, hash) && noteAt(slot).refersTo(fact)) {
        return noteAt(slot).value;
      }
    }
    return null;
  }

  void put(Object fact, V value) {
    if (size == notes.length) {
      dropDead();
    } else if (size - indexed == MOST_UNINDEXED) {
      indexRest();
    }
    int hash = System.identityHashCode(fact);
    classes |= bitOf(fact);
    hashes[size - indexed] = hash;
    notes[size++] = new Note<>(fact, hash, value);
  }

  private static long bitOf(Object fact) {
    return 1L << fact.getClass().hashCode();
  }

  /** A fact's later note takes the slot of its earlier one. */
  private void indexRest() {
    while (indexed < size) {
      Note<V> note = notes[indexed++];
      int slot = note.hash & (index.length - 1);
      for (; index[slot] != 0; slot = after(slot)) {
        if (hasHash(slot, note.hash) && noteAt(slot).refersTo(note.get())) {
          noteAt(slot).clear();
          break;
        }
      }
      index[slot] = (long) note.hash << Integer.SIZE | indexed;
    }
  }

  private int after(int slot) {
    return (slot + 1) & (index.length - 1);
  }

  private boolean hasHash(int slot, int hash) {
    return index[slot] >> Integer.SIZE == hash;
  }

  private Note<V> noteAt(int slot) {
    return notes[(int) index[slot] - 1];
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
    size = alive;
    indexed = 0;
    indexRest();
  }
}
