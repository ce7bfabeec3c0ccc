package cepplanner.runtime.session;

import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.kie.api.runtime.rule.Match;

/**
 * Which firing of a handler has set off which, within one event or timer. A new match is put down
 * to the last firing that wrote a type that its rule reads. A join, however large, has no chain of
 * firings longer than its rules are many; a loop has.
 */
final class FiringChains {
  /** About what Drools needs for a match that waits, or for a fact. */
  private static final int BYTES_PER_OBJECT = 200;

  private static final class Firing {
    Manifest.Rule rule;
    long number;

    /** Of the chain before it. */
    int length;

    /** Firings that only delete come to an end by themselves, and lengthen no chain. */
    boolean adds;
  }

  private final Map<Input, Firing> lastWriters = new HashMap<>();
  private final Map<Match, Firing> waiting = new IdentityHashMap<>();
  private final Map<Manifest.Rule, Manifest.Rule> lastCauses = new IdentityHashMap<>();
  private final Set<Manifest.Rule> rules = Collections.newSetFromMap(new IdentityHashMap<>());
  private Firing last = new Firing();
  private long bytes;

  void matched(Match match, Manifest.Rule rule, List<Input> reads) {
    Firing cause = null;
    for (Input input : reads) {
      Firing writer = lastWriters.get(input);
      cause = writer != null && (cause == null || writer.number > cause.number) ? writer : cause;
    }
    if (cause != null) {
      waiting.put(match, cause);
      lastCauses.put(rule, cause.rule);
    }
  }

  void cancelled(Match match) {
    waiting.remove(match);
  }

  void fires(Match match, Manifest.Rule rule) {
    Firing cause = waiting.remove(match);
    Firing next = new Firing();
    next.rule = rule;
    next.number = last.number + 1;
    next.length = cause == null ? 0 : cause.length + (cause.adds ? 1 : 0);
    rules.add(rule);
    last = next;
  }

  /** The last firing has written a fact that these inputs match. */
  void wrote(Collection<Input> inputs, Write write) {
    if (last.rule != null) {
      inputs.forEach(input -> lastWriters.put(input, last));
      last.adds |= write != Write.DELETE;
      spend(write == Write.INSERT ? BYTES_PER_OBJECT : 0);
    }
  }

  /** Whether some rule is twice in the chain that has led to the last firing. */
  boolean repeat() {
    return last.length > rules.size();
  }

  void spend(long more) {
    bytes += repeat() ? more : 0;
  }

  /** What repeating firings have reported and inserted, and the matches that wait their turn. */
  long bytes() {
    return bytes + (long) BYTES_PER_OBJECT * waiting.size();
  }

  /** The rules, in the order of their files, of a cycle that keeps this one firing; or none. */
  List<Manifest.Rule> cycleOf(Manifest.Rule rule) {
    List<Manifest.Rule> path = new ArrayList<>();
    Set<Manifest.Rule> seen = new HashSet<>();
    Manifest.Rule next = rule;
    for (; next != null && seen.add(next); next = lastCauses.get(next)) {
      path.add(next);
    }
    if (next == null || !(next == rule || repeat())) {
      return List.of();
    }
    return path.subList(path.indexOf(next), path.size()).stream()
        .sorted(Comparator.comparing(Manifest.Rule::file).thenComparingInt(Manifest.Rule::line))
        .toList();
  }
}
