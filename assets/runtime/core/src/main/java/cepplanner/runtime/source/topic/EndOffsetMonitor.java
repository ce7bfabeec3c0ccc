package cepplanner.runtime.source.topic;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.broker.Outages;
import cepplanner.runtime.broker.Outages.Outage;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.errors.RunFailure;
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
 * Asks the broker, on a thread of its own, which partitions there are and where they end. Only its
 * answer shows that a partition is quiet: an empty poll may be an outage, during which no absence
 * must be reported.
 */
final class EndOffsetMonitor implements AutoCloseable {
  static final long PERIOD_MILLIS = 250;

  /** Records wait for an answer, which a run with little lateness would feel. */
  private static final long SHORT_PERIOD_MILLIS = 50;

  /** Enough to see past a few records that are rejected or that end a transaction. */
  private static final int TAIL = 16;

  /** An answer that takes longer shows an outage, unless the setting `idle` covers that. */
  private static final long SLOW_MILLIS = 2000;

  /**
   * One answer. Its times are those of {@link Outages#now}.
   *
   * @param spans the partitions of events, with those that their topics no longer have
   * @param ends of the partitions that exist
   * @param open the partitions with an open transaction, which holds records back
   * @param outage the last
   * @param tails the last records of each, if they were wanted
   */
  record EndOffsets(
      List<Span> spans,
      Map<Partition, Long> ends,
      Set<Partition> open,
      long asked,
      long answered,
      Outage outage,
      Map<Span, List<Stored>> tails) {
    long end(Span span) {
      return ends.getOrDefault(span.partition(), 0L);
    }
  }

  private final LiveConfig live;
  private final long periodMillis;
  private final TopicChanges topics;
  private final Queue<String> warnings = new ConcurrentLinkedQueue<>();
  private final Set<String> warned = new HashSet<>();
  private final Map<Span, Long> tailEnds = new HashMap<>();
  private final Map<Span, List<Stored>> tails = new HashMap<>();
  private Long lastAnswered;
  private volatile boolean wantsTails;
  private volatile EndOffsets latest;
  private volatile boolean closed;

  EndOffsetMonitor(LiveConfig live, long lateness) {
    this.live = live;
    periodMillis = lateness < 4 * PERIOD_MILLIS ? SHORT_PERIOD_MILLIS : PERIOD_MILLIS;
    topics = new TopicChanges(live, this::warn);
    Thread thread = new Thread(this::run, "cep-end-offsets");
    thread.setDaemon(true);
    thread.start();
  }

  /** The latest answer, or null while the broker gives none. */
  EndOffsets latest() {
    return latest;
  }

  void wantTails(boolean wanted) {
    wantsTails = wanted;
  }

  /** The next thing that the operator should know, or null. */
  String warning() {
    return warnings.poll();
  }

  private void run() {
    try (Broker.Reading broker = live.broker().read()) {
      for (; !closed; Thread.sleep(periodMillis)) {
        try {
          latest = ask(broker);
        } catch (RuntimeException e) {
          latest = null;
          warn(RunFailure.asWarning(e));
        }
      }
    } catch (InterruptedException e) {
      latest = null;
    }
  }

  private EndOffsets ask(Broker.Reading broker) {
    if (latest == null) {
      topics.haveChanged(broker);
    }
    long asked;
    Map<Partition, Long> written;
    Map<Partition, Long> ends;
    // The ends count only if the topics are still the same afterwards.
    do {
      asked = Outages.now();
      // In this order, what is written in between does not pass for an open transaction.
      written = broker.highWatermarks(topics.partitions());
      ends = broker.ends(topics.partitions());
    } while (topics.haveChanged(broker));
    topics.checkReferences(ends);
    boolean withTails = wantsTails;
    if (withTails) {
      readTails(broker, ends);
    }
    long answered = Outages.now();
    Long gap = lastAnswered == null ? null : Long.valueOf(answered - lastAnswered);
    long slow = Math.max(SLOW_MILLIS, live.idleMillis() / 2);
    Outage outage = live.broker().outages().answered(answered, gap, slow);
    lastAnswered = answered;
    return new EndOffsets(
        topics.spans(),
        ends,
        open(written, ends),
        asked,
        answered,
        outage,
        withTails ? Map.copyOf(tails) : null);
  }

  private static Set<Partition> open(Map<Partition, Long> written, Map<Partition, Long> ends) {
    return ends.keySet().stream()
        .filter(each -> written.get(each) > ends.get(each))
        .collect(Collectors.toSet());
  }

  private void readTails(Broker.Reading broker, Map<Partition, Long> ends) {
    List<Span> grown =
        topics.spans().stream()
            .filter(
                span ->
                    ends.getOrDefault(span.partition(), 0L)
                        > tailEnds.getOrDefault(span, span.from()))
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
