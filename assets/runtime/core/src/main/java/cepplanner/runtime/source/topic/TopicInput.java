package cepplanner.runtime.source.topic;

import static cepplanner.runtime.formats.TimeParser.NO_TIME;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Range;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.broker.Outages;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.source.Input;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.topic.EndOffsetMonitor.EndOffsets;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A reader's partitions as one: their reference facts, then their events in the run's order. */
public final class TopicInput implements Input {
  /** A partition with this many records waiting is not fetched from. */
  static final int ENOUGH = 500;

  /** After so long without a message, what the partitions get may be records that give no time. */
  private static final long HELD_MILLIS = 500;

  private final PartitionLane.Shared shared;
  private final LiveConfig live;
  private final SourceContext context;
  private final IntPredicate isOwn;
  private final Start from;
  private final LongSupplier passed;
  private final Deque<ReferenceLoader> references = new ArrayDeque<>();
  private final Map<Partition, PartitionLane> lanes = new HashMap<>();
  private final List<PartitionLane> starved = new ArrayList<>();
  private final PriorityQueue<PartitionLane> ready =
      new PriorityQueue<>((one, other) -> Stamped.ORDER.compare(one.head, other.head));
  private final IdleWatermarks idleWatermarks;
  private final Broker.Fetching broker;
  private final EndOffsetMonitor monitor;
  private final OffsetCommitter committer;
  private final Set<String> told = new HashSet<>();

  /** The last answer that the lanes have heard, and the last by which their times have moved. */
  private EndOffsets heard;

  private EndOffsets heeded;

  /** Whether the reference facts have been read. */
  private boolean isFollowing;

  private boolean lanesHaveChanged;

  /** A poll's failure, which a topic that has been made again would explain; or null. */
  private Broker.OffsetGone gone;

  private long goneAt;

  /** Since when it has had nothing to give, or null. */
  private Long heldSince;

  /**
   * @param isOwn picks this reader's partitions by their numbers
   * @param passed the latest stamp that this reader or an earlier one may have sent
   */
  public TopicInput(
      LiveConfig live,
      IntPredicate isOwn,
      long start,
      WallClockLog log,
      SourceContext context,
      Consumer<String> warnings,
      Start from,
      LongSupplier passed,
      Broker.Fetching broker) {
    shared = new PartitionLane.Shared(live, start, log, context, warnings);
    this.live = live;
    this.context = context;
    this.isOwn = isOwn;
    this.from = from;
    this.passed = passed;
    this.broker = broker;
    List<Span> loaded = from.resumes() ? List.of() : live.ofReferences();
    IntStream.range(0, loaded.size())
        .filter(isOwn)
        .forEach(index -> references.add(new ReferenceLoader(shared, loaded.get(index))));
    idleWatermarks = new IdleWatermarks(live, start, context);
    monitor = new EndOffsetMonitor(live, context.config().lateness());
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
    passWarningsOn();
    EndOffsets answer = monitor.latest();
    if (answer != null && answer != heard) {
      hear(answer);
    }
    for (; heard != null && !references.isEmpty(); references.remove()) {
      Stamped fact = references.peek().next(broker);
      if (fact != null) {
        return fact;
      }
    }
    if (lanesHaveChanged) {
      follow();
    }
    // Any partition without a next message could still give an earlier one than the others.
    if (heard == null || (!refill() && !(fetch() && refill()) && !(moveIdleOn() && refill()))) {
      heldSince = heldSince == null ? Outages.now() : heldSince;
      return null;
    }
    heldSince = null;
    PartitionLane first = ready.remove();
    starved.add(first);
    return first.head;
  }

  private void passWarningsOn() {
    Consumer<String> warnings = shared.warnings();
    for (String warning; (warning = monitor.warning()) != null; ) {
      warnings.accept(warning);
    }
    if (told.size() < context.metrics().assumed.size() + context.metrics().warnings.size()) {
      context.metrics().warnings.stream().filter(told::add).forEach(warnings);
      context.metrics().assumed.stream()
          .filter(told::add)
          .forEach(note -> warnings.accept("note: " + note));
    }
  }

  private void hear(EndOffsets answer) {
    if (heard == null || heard.spans() != answer.spans()) {
      addLanes(answer.spans());
      lanesHaveChanged = true;
    }
    heard = answer;
    for (Span span : answer.spans()) {
      PartitionLane lane = lanes.get(span.partition());
      if (lane != null) {
        lane.hear(answer, span);
      }
    }
    if (gone != null && !lanesHaveChanged && answer.asked() > goneAt) {
      throw gone.failure();
    }
  }

  private void addLanes(List<Span> spans) {
    Map<Partition, Span> deployed = new HashMap<>();
    live.ofEvents().forEach(span -> deployed.put(span.partition(), span));
    for (Span span : spans) {
      Partition partition = span.partition();
      if (!lanes.containsKey(partition) && isOwn.test(live.numberOf(partition))) {
        var lane = new PartitionLane(shared, span, deployed.get(partition), from, passed);
        lanes.put(partition, lane);
        starved.add(lane);
      }
    }
  }

  private void follow() {
    lanesHaveChanged = false;
    gone = null;
    Map<Partition, Long> offsets = new HashMap<>();
    isFollowing = true;
    for (PartitionLane lane : lanes.values()) {
      if (lane.isFetched()) {
        broker.isOfTopic(lane.span.partition(), lane.span.topicId());
        offsets.put(lane.span.partition(), lane.records.fetched());
      }
    }
    broker.follow(offsets);
  }

  /** Says whether every partition now has a next message. */
  private boolean refill() {
    for (int index = starved.size() - 1; index >= 0; index--) {
      PartitionLane lane = starved.get(index);
      PartitionReader before = lane.records;
      lane.readNext();
      if (lane.head != null) {
        ready.add(starved.remove(index));
      } else if (lane.records != before) {
        follow();
      }
    }
    return starved.isEmpty();
  }

  /** Polls until a starved partition has records, or none has more. Says whether one has. */
  private boolean fetch() {
    while (starved.stream().noneMatch(lane -> lane.records.isReady())) {
      Set<Partition> wanted =
          lanes.values().stream()
              .filter(lane -> lane.isFetched() && lane.records.waiting() < ENOUGH)
              .map(lane -> lane.span.partition())
              .collect(Collectors.toSet());
      Map<Partition, List<Stored>> fetched = gone == null ? poll(wanted) : Map.of();
      if (fetched.isEmpty()) {
        return false;
      }
      fetched.forEach((partition, records) -> lanes.get(partition).records.add(records));
    }
    return true;
  }

  private Map<Partition, List<Stored>> poll(Set<Partition> wanted) {
    try {
      return broker.poll(wanted);
    } catch (Broker.OffsetGone e) {
      gone = e;
      goneAt = Outages.now();
      return Map.of();
    }
  }

  /** Says whether the time of any starved partition has moved. */
  private boolean moveIdleOn() {
    if (monitor.latest() == null || live.idleMillis() < 0) {
      return false;
    }
    // Each move is written to the log.
    if (heeded == null
        || heeded.spans() != heard.spans()
        || heeded.outage() != heard.outage()
        || heard.asked() - heeded.asked() >= EndOffsetMonitor.PERIOD_MILLIS) {
      heeded = heard;
      idleWatermarks.hear(heeded);
      monitor.wantTails(
          heldMillis() > HELD_MILLIS
              || lanes.values().stream().anyMatch(lane -> idleWatermarks.isIdle(lane.span)));
    }
    boolean moved = false;
    for (PartitionLane lane : starved) {
      if (heeded.tails() != null
          && !lane.isReplaced()
          && idleWatermarks.isIdle(lane.span)
          && (!lane.isFetched()
              || broker.hasReached(lane.span.partition(), heeded.end(lane.span)))) {
        moved |= idleWatermarks.moveOn(lane.span, lane.records, lane.source);
      }
    }
    return moved;
  }

  private long heldMillis() {
    return heldSince == null ? 0 : Outages.now() - heldSince;
  }

  @Override
  public void persist() {
    shared.log().persist();
  }

  @Override
  public void forgetBefore(long time) {
    shared.log().prune(time);
  }

  @Override
  public void report(TaskMetrics metrics) {
    metrics.backlog = backlog();
    metrics.heldMillis = heldMillis();
    metrics.heldBy =
        heard == null
            ? List.of("the broker")
            : starved.stream().map(lane -> lane.source.name()).sorted().limit(10).toList();
    committer.reached(
        lanes.values().stream()
            .filter(PartitionLane::isFetched)
            .collect(
                Collectors.toMap(
                    lane -> lane.span.partition(), lane -> lane.records.place().offset())));
  }

  @Override
  public Map<String, SourceOffset> offsets() {
    if (!isFollowing) {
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
    if (monitor.latest() == null || !isFollowing) {
      return null;
    }
    long backlog = 0;
    for (PartitionLane lane : lanes.values()) {
      long position = lane.isFetched() ? broker.position(lane.span.partition()) : 0;
      if (position < 0) {
        return null;
      }
      backlog += Math.max(0, heard.end(lane.span) - position) + lane.records.waiting();
    }
    return backlog;
  }

  @Override
  public void close() {
    monitor.close();
    committer.close();
    broker.close();
  }
}
