package cepplanner.runtime.metrics;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** All that one task has measured since it was ready. A report replaces the last. */
public final class TaskMetrics {
  /** How far a task is. */
  public enum State {
    RUNNING,
    PAUSED,
    ENDED
  }

  public String name;

  /** That of a rules task; null for a reader. */
  public String machine;

  public State state = State.RUNNING;

  /** Why it ended early, or null. */
  public String failure;

  /** Events read or received, by stream. */
  public final Map<String, Long> events = new HashMap<>();

  /** Late events, by stream. */
  public final Map<String, Long> late = new HashMap<>();

  /** The rules that have fired. */
  public final Map<String, RuleMetrics> rules = new HashMap<>();

  /** Events that had no time and took their source's stamp. */
  public long untimed;

  /** Records that a decoder passed over. */
  public long skipped;

  /** What a source left open, and how it was read. */
  public final Set<String> assumed = new TreeSet<>();

  /** Whole messages about what its sources hold. */
  public final Set<String> warnings = new TreeSet<>();

  /** The span of a reader's records, or of a rules task's clock. */
  public long firstStamp = Long.MAX_VALUE;

  public long lastStamp = Long.MIN_VALUE;

  public long wallNanos;

  /** Of its thread, waiting and the engine's own work included. */
  public long cpuNanos;

  /** Wall time in a rules task's calls, and the part of that in its sessions. */
  public long busyNanos;

  public long sessionNanos;

  /** What a reader has sent to rules tasks, or a rules task has been sent. */
  public long tuples;

  public long bytes;

  public long facts;

  /** In use in its process, garbage included. */
  public long heapBytes;

  /** The share of the heap that the last collection left in use. */
  public double heapShare;

  /** For how long a reader of topics has waited for these partitions. */
  public long heldMillis;

  public List<String> heldBy = List.of();

  /** How long the latest message took from its reader to the sessions. */
  public long lagMillis;

  /** Records that a reader has yet to fetch, where that is known. */
  public Long backlog;

  /** Whether a rules task misses messages, or repeats what it has reported before. */
  public boolean recovering;

  /**
   * How many checkpoints a rules task has taken, for how long they held it up, and the size of the
   * last.
   */
  public long snapshots;

  public long snapshotNanos;
  public long snapshotBytes;

  /** Sets what has been read or received to the other's. */
  public void setRead(TaskMetrics other) {
    events.clear();
    events.putAll(other.events);
    late.clear();
    late.putAll(other.late);
    untimed = other.untimed;
    skipped = other.skipped;
    assumed.addAll(other.assumed);
    warnings.addAll(other.warnings);
    firstStamp = other.firstStamp;
    lastStamp = other.lastStamp;
  }

  public static void increment(Map<String, Long> counts, String name) {
    counts.merge(name, 1L, Long::sum);
  }

  public static long total(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The counts of all these together. */
  public static TaskMetrics sum(Iterable<TaskMetrics> tasks) {
    TaskMetrics sum = new TaskMetrics();
    for (TaskMetrics task : tasks) {
      task.events.forEach((name, count) -> sum.events.merge(name, count, Long::sum));
      task.late.forEach((name, count) -> sum.late.merge(name, count, Long::sum));
      task.rules.forEach((name, times) -> sum.rule(name).add(times));
      sum.untimed += task.untimed;
      sum.skipped += task.skipped;
      sum.assumed.addAll(task.assumed);
      sum.warnings.addAll(task.warnings);
      sum.firstStamp = Math.min(sum.firstStamp, task.firstStamp);
      sum.lastStamp = Math.max(sum.lastStamp, task.lastStamp);
      sum.cpuNanos += task.cpuNanos;
      sum.sessionNanos += task.sessionNanos;
      sum.facts += task.facts;
      if (task.backlog != null) {
        sum.backlog = task.backlog + (sum.backlog == null ? 0 : sum.backlog);
      }
    }
    return sum;
  }

  public RuleMetrics rule(String name) {
    return rules.computeIfAbsent(name, key -> new RuleMetrics());
  }

  public void saw(long stamp) {
    firstStamp = Math.min(firstStamp, stamp);
    lastStamp = Math.max(lastStamp, stamp);
  }

  /** The event time between the first and the last stamp. */
  public long spanMillis() {
    return firstStamp <= lastStamp ? lastStamp - firstStamp : 0;
  }

  public long activations() {
    return rules.values().stream().mapToLong(times -> times.activations).sum();
  }

  public long consequenceNanos() {
    return rules.values().stream().mapToLong(times -> times.nanos).sum();
  }
}
