package cepplanner.runtime.verify;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** The members of two multisets that have found no counterpart in the other so far. */
record Unpaired<T>(List<T> left, List<T> right) {
  /** Offers `take` members of the two that have the same key, and gives the rest, in order. */
  Unpaired<T> pair(Function<T, ?> key, BiPredicate<T, T> take) {
    Map<Object, List<Integer>> open = new HashMap<>();
    for (int index = 0; index < right.size(); index++) {
      open.computeIfAbsent(key.apply(right.get(index)), unknown -> new LinkedList<>()).add(index);
    }
    List<T> alone = new ArrayList<>();
    for (T member : left) {
      Iterator<Integer> candidates = open.getOrDefault(key.apply(member), List.of()).iterator();
      boolean taken = false;
      while (!taken && candidates.hasNext()) {
        taken = take.test(member, right.get(candidates.next()));
      }
      if (taken) {
        candidates.remove();
      } else {
        alone.add(member);
      }
    }
    return new Unpaired<>(
        alone, open.values().stream().flatMap(List::stream).sorted().map(right::get).toList());
  }
}
