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

  /** An answer that takes longer shows an outage, unless the setting `idle` covers that. */
  private static final long SLOW_MILLIS = 2000;

  /** Producers double the pause between their tries, up to about this. */
  private static final long LONGEST_RETRY_MILLIS = 30_000;

  /**
   * One answer. Its times are those of {@link #now}.
   *
   * @param open the partitions with an open transaction, which holds records back
   * @param calmFrom when producers have had the time to resend what the last outage held up
   * @param tails the last records of each, if they were wanted
   */
  record EndOffsets(
      Map<Partition, Long> ends,
      Set<Partition> open,
      long asked,
      long answered,
      long calmFrom,
      Map<Span, List<Stored>> tails) {}

  private final LiveConfig live;
  private final Queue<String> warnings = new ConcurrentLinkedQueue<>();
  private final Set<String> warned = new HashSet<>();
  private final Map<Span, Long> tailEnds = new HashMap<>();
  private final Map<Span, List<Stored>> tails = new HashMap<>();
  private Map<Partition, Long> ends = Map.of();
  private Long lastAnswered;
  private long calmFrom = Long.MIN_VALUE;
  private volatile boolean wantsTails;
  private volatile RunFailure fault;
  private volatile EndOffsets latest;
  private volatile boolean closed;

  EndOffsetMonitor(LiveConfig live) {
    this.live = live;
    Thread thread = new Thread(this::run, "cep-end-offsets");
    thread.setDaemon(true);
    thread.start();
  }

  /** The wall clock can be set, and a step of it must not pass for a quiet time. */
  static long now() {
    return System.nanoTime() / 1_000_000;
  }

  /** The latest answer, or null while the broker gives none. */
  EndOffsets latest() {
    return latest;
  }

  void wantTails(boolean wanted) {
    wantsTails = wanted;
  }

  /** Fails once reading on would be wrong. */
  void check() {
    if (fault != null) {
      throw fault;
    }
  }

  /** The next thing that the operator should know, or null. */
  String warning() {
    return warnings.poll();
  }

  private void run() {
    try (Broker.Reading broker = live.broker().read()) {
      for (long answers = 0; !closed; answers++) {
        try {
          EndOffsets answer = ask(broker);
          if (answers % ANSWERS_PER_CHECK == 0 || hasShrunk(answer)) {
            checkForUnread(broker);
          }
          latest = answer;
        } catch (RunFailure e) {
          latest = null;
          warn(RunFailure.asWarning(e));
        }
        Thread.sleep(PERIOD_MILLIS);
      }
    } catch (InterruptedException | RuntimeException e) {
      latest = null;
      warn(RunFailure.describe(e));
    }
  }

  private boolean hasShrunk(EndOffsets answer) {
    return latest == null
        || latest.ends().entrySet().stream()
            .anyMatch(end -> answer.ends().get(end.getKey()) < end.getValue());
  }

  private EndOffsets ask(Broker.Reading broker) {
    long asked = now();
    List<Partition> all = live.spans().stream().map(Span::partition).toList();
    // In this order, what is written in between does not pass for an open transaction.
    Map<Partition, Long> written = broker.highWatermarks(all);
    ends = broker.ends(all);
    Set<Partition> open =
        all.stream().filter(each -> written.get(each) > ends.get(each)).collect(Collectors.toSet());
    boolean withTails = wantsTails;
    if (withTails) {
      readTails(broker);
    }
    long answered = now();
    long gap = lastAnswered == null ? 0 : answered - lastAnswered;
    if (gap > Math.max(SLOW_MILLIS, live.idleMillis() / 2)) {
      calmFrom = Math.max(calmFrom, answered + Math.min(gap, LONGEST_RETRY_MILLIS));
    }
    lastAnswered = answered;
    return new EndOffsets(
        ends, open, asked, answered, calmFrom, withTails ? Map.copyOf(tails) : null);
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
          String id = broker.id(topic);
          try {
            spans.get(0).requireTopic(id);
          } catch (RunFailure replaced) {
            fault = replaced;
          }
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

  synchronized void warn(String text) {
    if (warned.size() < 100 && warned.add(text)) {
      warnings.add(text);
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
