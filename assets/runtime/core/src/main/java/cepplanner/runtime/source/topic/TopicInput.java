package cepplanner.runtime.source.topic;

import static cepplanner.runtime.formats.TimeParser.NO_TIME;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Range;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.source.Input;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.source.topic.EndOffsetMonitor.EndOffsets;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A reader's partitions as one: their reference facts, then their events in the run's order. */
public final class TopicInput implements Input {
  /** A partition with this many records waiting is not fetched from. */
  static final int ENOUGH = 500;

  private static final int REFERENCES_AT_ONCE = 5000;

  /** After so long without a message, what the partitions get may be records that give no time. */
  private static final long HELD_MILLIS = 500;

  private final class Lane {
    final Span span;
    final PartitionReader records;
    final SourceReader source;
    Stamped head;

    /** Of the reference facts. */
    long offset;

    Lane(Span span, Pass pass) {
      this.span = span;
      offset = span.beginning();
      records = new PartitionReader(live, span, context, start, pass == Pass.EVENTS ? log : null);
      source = new SourceReader(span.partition().name(), records, pass, start, context);
    }
  }

  private final LiveConfig live;
  private final long start;
  private final SourceContext context;
  private final Consumer<String> warnings;
  private final Deque<Lane> references = new ArrayDeque<>();
  private final Map<Partition, Lane> lanes = new HashMap<>();
  private final List<Lane> starved = new ArrayList<>();
  private final PriorityQueue<Lane> ready =
      new PriorityQueue<>(Comparator.comparing(lane -> lane.head, Stamped.ORDER));
  private final WallClockLog log;
  private final IdleWatermarks idleWatermarks;
  private final Broker.Fetching broker;
  private final EndOffsetMonitor monitor;
  private final OffsetCommitter committer;
  private final Set<String> told = new HashSet<>();
  private boolean following;

  /** Since when it has had nothing to give, or null. */
  private Long heldSince;

  /** `share` picks this reader's partitions from those of the run. */
  public TopicInput(
      LiveConfig live,
      UnaryOperator<List<Span>> share,
      long start,
      WallClockLog log,
      SourceContext context,
      Consumer<String> warnings,
      Start from,
      Broker.Fetching broker) {
    this.context = context;
    this.warnings = warnings;
    this.live = live;
    this.start = start;
    this.log = log;
    for (Span span : from.resumes() ? List.<Span>of() : share.apply(live.ofReferences())) {
      references.add(new Lane(span, Pass.REFERENCE));
    }
    for (Span span : share.apply(live.ofEvents())) {
      lanes.put(span.partition(), new Lane(span, Pass.EVENTS));
    }
    lanes.values().forEach(lane -> lane.source.resume(from));
    starved.addAll(lanes.values());
    idleWatermarks = new IdleWatermarks(live, start, log, context);
    this.broker = broker;
    monitor = new EndOffsetMonitor(live);
    committer = new OffsetCommitter(live.broker(), monitor::warn);
  }

  /** The first time in what the topics hold for a run, or null. */
  public static Long firstTime(LiveConfig live, SourceContext context) {
    try (Broker.Reading broker = live.broker().read()) {
      List<Span> spans = live.ofEvents();
      List<Range> ranges =
          spans.stream().map(span -> new Range(span.partition(), span.from(), span.end())).toList();
      Map<Partition, List<Stored>> first = broker.read(ranges, ENOUGH);
      return spans.stream()
          .map(
              span ->
                  PartitionReader.stamps(live, span, first.get(span.partition()), NO_TIME, context))
          .flatMap(List::stream)
          .min(Long::compare)
          .orElse(null);
    }
  }

  @Override
  public Stamped next() {
    monitor.check();
    for (String warning; (warning = monitor.warning()) != null; ) {
      warnings.accept(warning);
    }
    if (told.size() < context.metrics().assumed.size() + context.metrics().warnings.size()) {
      context.metrics().warnings.stream().filter(told::add).forEach(warnings);
      context.metrics().assumed.stream()
          .filter(told::add)
          .forEach(note -> warnings.accept("note: " + note));
    }
    while (!references.isEmpty()) {
      Stamped fact = nextReference(references.peek());
      if (fact != null) {
        return fact;
      }
      references.remove();
    }
    if (!following) {
      following = true;
      broker.follow(positions());
    }
    // Any partition without a next message could still give an earlier one than the others.
    if (!refill() && !(fetch() && refill()) && !(moveIdleOn() && refill())) {
      heldSince = heldSince == null ? EndOffsetMonitor.now() : heldSince;
      return null;
    }
    heldSince = null;
    Lane first = ready.remove();
    starved.add(first);
    return first.head;
  }

  /** The offset of the next record of each partition. */
  private Map<Partition, Long> positions() {
    Map<Partition, Long> offsets = new HashMap<>();
    lanes.forEach((partition, lane) -> offsets.put(partition, lane.records.place().offset()));
    return offsets;
  }

  private Stamped nextReference(Lane lane) {
    Stamped fact;
    while ((fact = lane.source.next()) == null && !lane.records.ended()) {
      Range rest = new Range(lane.span.partition(), lane.offset, lane.span.end());
      List<Stored> more = broker.read(List.of(rest), REFERENCES_AT_ONCE).get(rest.partition());
      if (more.isEmpty()) {
        lane.records.end();
      } else {
        lane.records.add(more);
        lane.offset = more.get(more.size() - 1).offset() + 1;
      }
    }
    return fact;
  }

  /** Says whether every partition now has a next message. */
  private boolean refill() {
    for (int index = starved.size() - 1; index >= 0; index--) {
      Lane lane = starved.get(index);
      lane.head = lane.source.next();
      if (lane.head != null) {
        ready.add(starved.remove(index));
      }
    }
    return starved.isEmpty();
  }

  /** Polls until a starved partition has records, or none has more. Says whether one has. */
  private boolean fetch() {
    while (starved.stream().allMatch(lane -> lane.records.waiting() == 0)) {
      Set<Partition> wanted =
          lanes.values().stream()
              .filter(lane -> lane.records.waiting() < ENOUGH)
              .map(lane -> lane.span.partition())
              .collect(Collectors.toSet());
      Map<Partition, List<Stored>> fetched = broker.poll(wanted);
      if (fetched.isEmpty()) {
        return false;
      }
      fetched.forEach((partition, records) -> lanes.get(partition).records.add(records));
    }
    return true;
  }

  /** Says whether the time of any starved partition has moved. */
  private boolean moveIdleOn() {
    EndOffsets answer = monitor.latest();
    if (answer == null || live.idleMillis() < 0) {
      return false;
    }
    idleWatermarks.hear(answer);
    monitor.wantTails(
        heldMillis() > HELD_MILLIS
            || lanes.values().stream().anyMatch(lane -> idleWatermarks.isIdle(lane.span)));
    boolean moved = false;
    for (Lane lane : starved) {
      Partition partition = lane.span.partition();
      if (answer.tails() != null
          && idleWatermarks.isIdle(lane.span)
          && broker.hasReached(partition, answer.ends().get(partition))) {
        moved |= idleWatermarks.moveOn(lane.span, lane.records, lane.source);
      }
    }
    return moved;
  }

  private long heldMillis() {
    return heldSince == null ? 0 : EndOffsetMonitor.now() - heldSince;
  }

  @Override
  public void report(TaskMetrics metrics) {
    metrics.backlog = backlog();
    metrics.heldMillis = heldMillis();
    metrics.heldBy = starved.stream().map(lane -> lane.source.name()).sorted().limit(10).toList();
    if (following) {
      committer.reached(positions());
    }
  }

  @Override
  public Map<String, SourceOffset> offsets() {
    if (!following) {
      return null;
    }
    Map<String, SourceOffset> offsets = new HashMap<>();
    ready.forEach(lane -> offsets.put(lane.source.name(), lane.source.offset(true)));
    starved.forEach(lane -> offsets.put(lane.source.name(), lane.source.offset(false)));
    return offsets;
  }

  @Override
  public boolean ended() {
    return false;
  }

  private Long backlog() {
    EndOffsets answer = monitor.latest();
    if (answer == null || !following) {
      return null;
    }
    long backlog = 0;
    for (Lane lane : lanes.values()) {
      long position = broker.position(lane.span.partition());
      if (position < 0) {
        return null;
      }
      backlog += Math.max(0, answer.ends().get(lane.span.partition()) - position);
      backlog += lane.records.waiting();
    }
    return backlog;
  }

  @Override
  public void close() {
    monitor.close();
    committer.close();
    broker.close();
    log.close();
  }
}
