package cepplanner.runtime.source;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Range;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.store.Generation;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.transport.Message.Stamped;
import java.nio.file.Path;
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
import java.util.stream.Collectors;

/** A reader's partitions as one: their reference facts, then their events in the run's order. */
public final class TopicInput implements Input {
  /** A partition with this many records waiting is not fetched from. */
  static final int ENOUGH = 500;

  private static final int REFERENCES_AT_ONCE = 5000;

  private final class Lane {
    final Span span;
    final PartitionReader records;
    final SourceReader source;
    Stamped head;

    /** Of the reference facts. */
    long offset;

    Lane(Span span, SourceReader.Pass pass) {
      this.span = span;
      offset = span.beginning();
      records =
          new PartitionReader(
              live, span, context, start, pass == SourceReader.Pass.EVENTS ? log : null);
      source = new SourceReader(span.partition().name(), records, pass, start, context);
    }
  }

  private final LiveConfig live;
  private final long start;
  private final SourceReader.Context context;
  private final Consumer<String> warnings;
  private final Deque<Lane> references = new ArrayDeque<>();
  private final Map<Partition, Lane> lanes = new HashMap<>();
  private final List<Lane> starved = new ArrayList<>();
  private final PriorityQueue<Lane> ready =
      new PriorityQueue<>(Comparator.comparing(lane -> lane.head, Stamped.ORDER));
  private final WallClockLog log;
  private final IdleWatermarks idleTime;
  private final Broker.Reading broker;
  private final EndOffsetMonitor watch;
  private final Set<String> told = new HashSet<>();
  private boolean following;

  public TopicInput(
      Job job,
      int reader,
      SourceReader.Context context,
      Consumer<String> warnings,
      Start from,
      Broker.Reading broker) {
    this.context = context;
    this.warnings = warnings;
    live = job.live();
    start = job.start();
    Generation state = job.state();
    Path file =
        state == null
            ? job.out().resolve("clock-" + reader + ".jsonl")
            : state.file("clock-" + state.number() + "-" + reader + ".jsonl");
    log = new WallClockLog(file, job.id(), state != null);
    for (Span span : from.resumes() ? List.<Span>of() : job.share(live.ofReferences(), reader)) {
      references.add(new Lane(span, SourceReader.Pass.REFERENCE));
    }
    for (Span span : job.share(live.ofEvents(), reader)) {
      lanes.put(span.partition(), new Lane(span, SourceReader.Pass.EVENTS));
    }
    lanes.values().forEach(lane -> lane.source.resume(from));
    starved.addAll(lanes.values());
    idleTime = new IdleWatermarks(job, log, context);
    this.broker = broker;
    watch = new EndOffsetMonitor(live);
  }

  /** The first time in what the topics hold for a run, or null. */
  public static Long firstTime(LiveConfig live, SourceReader.Context context) {
    try (Broker.Reading broker = live.broker().read()) {
      List<Span> spans = live.ofEvents();
      Map<Partition, List<Stored>> first =
          broker.read(
              spans.stream()
                  .map(span -> new Range(span.partition(), span.from(), span.end()))
                  .toList(),
              ENOUGH);
      return spans.stream()
          .map(
              span ->
                  IdleWatermarks.stamps(
                      live, span, first.get(span.partition()), SourceReader.NO_TIME, context))
          .flatMap(List::stream)
          .min(Long::compare)
          .orElse(null);
    }
  }

  @Override
  public Stamped next() {
    for (String warning; (warning = watch.warning()) != null; ) {
      warnings.accept(warning);
    }
    if (told.size() < context.counts().assumed.size() + context.counts().warnings.size()) {
      context.counts().warnings.stream().filter(told::add).forEach(warnings);
      context.counts().assumed.stream()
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
      broker.follow(
          lanes.values().stream()
              .collect(
                  Collectors.toMap(
                      lane -> lane.span.partition(), lane -> lane.records.place().offset())));
    }
    // Any partition without a next message could still give an earlier one than the others.
    if (!feed() && !(fetch() && feed()) && !(moveIdleOn() && feed())) {
      return null;
    }
    Lane first = ready.remove();
    starved.add(first);
    return first.head;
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
  private boolean feed() {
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
    EndOffsetMonitor.Look look = watch.look();
    boolean moved = false;
    for (Lane lane : starved) {
      Partition partition = lane.span.partition();
      if (look != null && look.idle().contains(partition)) {
        long end = look.ends().get(partition);
        // Anywhere else, the answer is out of date or records are to come.
        if (broker.isAt(partition, end)) {
          moved |= lane.records.skipTo(end) | idleTime.moveOn(lane.source, end, look);
        }
      }
    }
    return moved;
  }

  @Override
  public Map<String, SourceOffset> cursors() {
    if (!following) {
      return null;
    }
    Map<String, SourceOffset> cursors = new HashMap<>();
    ready.forEach(lane -> cursors.put(lane.source.name(), lane.source.cursor(true)));
    starved.forEach(lane -> cursors.put(lane.source.name(), lane.source.cursor(false)));
    return cursors;
  }

  @Override
  public boolean ended() {
    return false;
  }

  @Override
  public Long backlog() {
    EndOffsetMonitor.Look look = watch.look();
    if (look == null || !following) {
      return null;
    }
    long backlog = 0;
    for (Lane lane : lanes.values()) {
      long position = broker.position(lane.span.partition());
      if (position < 0) {
        return null;
      }
      backlog += Math.max(0, look.ends().get(lane.span.partition()) - position);
      backlog += lane.records.waiting();
    }
    return backlog;
  }

  @Override
  public void close() {
    watch.close();
    broker.close();
    log.close();
  }
}
