package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FactNotesTest {
  private final FactNotes<Integer> notes = new FactNotes<>();

  @Test
  void equalFactsHaveTheirOwnNotes() {
    List<Object> one = new ArrayList<>();
    List<Object> other = new ArrayList<>();
    notes.put(one, 1);
    assertNull(notes.get(other));
    notes.put(other, 2);
    one.add("changed");
    notes.put(other, 3);
    assertEquals(List.of(1, 3), List.of(notes.get(one), notes.get(other)));
    assertNull(notes.get(null));
  }

  /** Among so many, some have the same identity hash. */
  @Test
  void notesOutlastTheirNeighboursAndKeepNoFactAlive() {
    Object first = new Object();
    WeakReference<Object> dropped = new WeakReference<>(first);
    notes.put(first, -1);
    first = null;
    List<Object> kept = new ArrayList<>();
    for (int number = 0; number < 600_000; number++) {
      Object fact = new Object();
      notes.put(fact, number);
      if (number % 2 == 0) {
        kept.add(fact);
      }
      if (number % 100_000 == 0) {
        System.gc();
      }
    }
    assertNull(dropped.get());
    for (int place = 0; place < kept.size(); place++) {
      assertEquals(2 * place, notes.get(kept.get(place)));
    }
  }
}
