package cepplanner.runtime.source.topic;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/**
 * Asks the broker, on a thread of its own, where every partition ends. Only its answer shows that a
 * partition is quiet: an empty poll may be an outage, during which no absence must be reported.
 */
final class EndOffsetMonitor implements AutoCloseable {
  private static final long PERIOD_MILLIS = 250;
  private static final int ANSWERS_PER_CHECK = 40;

  /** Enough to see past a few records that are rejected or that end a transaction. */
  private static final int TAIL = 16;

  /**
   * One answer.
   *
   * @param idle the partitions of events that have not grown for the idle time
   * @param quietMillis for how long none has grown
   * @param tails the last records of each; a list is replaced only when its partition has grown
   */
  record EndOffsets(
      Map<Partition, Long> ends,
      Set<Partition> idle,
      long quietMillis,
      Map<Span, List<Stored>> tails) {}

  private final LiveConfig live;
  private final Thread thread = new Thread(this::run, "cep-end-offsets");
  private final Queue<String> warnings = new ConcurrentLinkedQueue<>();
  private final Set<String> warned = new HashSet<>();
  private final Map<Partition, Long> grewAt = new HashMap<>();
  private final Map<Span, Long> tailEnds = new HashMap<>();
  private final Map<Span, List<Stored>> tails = new HashMap<>();
  private Map<Partition, Long> ends = Map.of();
  private volatile EndOffsets latest;
  private volatile boolean closed;

  EndOffsetMonitor(LiveConfig live) {
    this.live = live;
    thread.setDaemon(true);
    thread.start();
  }

  /** The latest answer, or null while the broker gives none. */
  EndOffsets latest() {
    return latest;
  }

  /** The next thing that the operator should know, or null. */
  String warning() {
    return warnings.poll();
  }

  private void run() {
    try (Broker.Reading broker = live.broker().read()) {
      for (long answers = 0; !closed; answers++) {
        try {
          latest = ask(broker);
          if (answers % ANSWERS_PER_CHECK == 0) {
            checkForUnread(broker);
          }
        } catch (RunFailure e) {
          latest = null;
          // Producers may have held records back meanwhile, so the quiet starts anew.
          ends = Map.of();
          warn(e.getMessage().replaceFirst("^error", "warning"));
        }
        Thread.sleep(PERIOD_MILLIS);
      }
    } catch (InterruptedException | RuntimeException e) {
      latest = null;
      warn(RunFailure.describe(e));
    }
  }

  private EndOffsets ask(Broker.Reading broker) {
    // The wall clock can be set, and a step of it must not pass for a quiet time.
    long asked = System.nanoTime() / 1_000_000;
    Map<Partition, Long> before = ends;
    ends = broker.ends(live.spans().stream().map(Span::partition).toList());
    long answered = System.nanoTime() / 1_000_000;
    Set<Partition> idle = new HashSet<>();
    long quiet = Long.MAX_VALUE;
    for (Span span : live.ofEvents()) {
      Partition partition = span.partition();
      if (!ends.get(partition).equals(before.get(partition))) {
        grewAt.put(partition, answered);
      }
      long since = Math.max(0, asked - grewAt.get(partition));
      quiet = Math.min(quiet, since);
      if (live.idleMillis() >= 0 && since >= live.idleMillis()) {
        idle.add(partition);
      }
    }
    if (!idle.isEmpty()) {
      readTails(broker);
    }
    return new EndOffsets(ends, idle, quiet, Map.copyOf(tails));
  }

  private void readTails(Broker.Reading broker) {
    List<Span> grown =
        live.ofEvents().stream()
            .filter(span -> ends.get(span.partition()) > tailEnds.getOrDefault(span, span.from()))
            .toList();
    if (grown.isEmpty()) {
      return;
    }
    Map<Partition, Long> kept = broker.beginnings(grown.stream().map(Span::partition).toList());
    List<Broker.Range> ranges = new ArrayList<>();
    for (Span span : grown) {
      long end = ends.get(span.partition());
      long first = Math.max(kept.get(span.partition()), span.from());
      ranges.add(new Broker.Range(span.partition(), Math.max(first, end - TAIL), end));
    }
    Map<Partition, List<Stored>> read = broker.read(ranges, TAIL);
    for (Span span : grown) {
      tails.put(span, read.get(span.partition()));
      tailEnds.put(span, ends.get(span.partition()));
    }
  }

  /** Looks for records that the run will never read. */
  private void checkForUnread(Broker.Reading broker) {
    Map<String, List<Span>> byTopic =
        live.spans().stream().collect(Collectors.groupingBy(span -> span.partition().topic()));
    byTopic.forEach(
        (topic, spans) -> {
          String has = "the topic " + Json.quote(topic) + " has new ";
          if (broker.partitions(topic).size() > spans.size()) {
            String what = has + "partitions, which are not read";
            String help =
                "with `state`, ./run handover takes them in; otherwise stop and deploy again";
            warn(RunFailure.message("error", "partitions", what, null, help));
          }
          if (spans.stream()
              .anyMatch(span -> !span.events() && ends.get(span.partition()) > span.end())) {
            String what = has + "reference facts, which are not loaded";
            String help =
                "make the stream \"live\"; or stop, and deploy again without the old state";
            warn(RunFailure.message("warning", "reference", what, null, help));
          }
        });
  }

  private void warn(String text) {
    if (warned.size() < 100 && warned.add(text)) {
      warnings.add(text);
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
