package cepplanner.runtime;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import java.util.Map;
import java.util.TreeMap;

/** What a reader or a bolt has counted. The sink adds these up for stats.json. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class Counts {
  /** Events by stream. */
  final Map<String, Long> events = new TreeMap<>();

  /** Late events by stream. */
  final Map<String, Long> late = new TreeMap<>();

  /** Firings by rule. */
  final Map<String, Long> activations = new TreeMap<>();

  /** Events received, by machine. */
  final Map<String, Long> received = new TreeMap<>();

  /** Events that had no time and took their source's stamp. */
  long untimed;

  long firstStamp = Long.MAX_VALUE;
  long lastStamp = Long.MIN_VALUE;

  static void increment(Map<String, Long> counts, String name) {
    counts.merge(name, 1L, Long::sum);
  }

  static long total(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  void saw(long stamp) {
    firstStamp = Math.min(firstStamp, stamp);
    lastStamp = Math.max(lastStamp, stamp);
  }

  void add(Counts other) {
    other.events.forEach((name, count) -> events.merge(name, count, Long::sum));
    other.late.forEach((name, count) -> late.merge(name, count, Long::sum));
    other.activations.forEach((name, count) -> activations.merge(name, count, Long::sum));
    other.received.forEach((name, count) -> received.merge(name, count, Long::sum));
    untimed += other.untimed;
    firstStamp = Math.min(firstStamp, other.firstStamp);
    lastStamp = Math.max(lastStamp, other.lastStamp);
  }
}
