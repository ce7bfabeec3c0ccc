package cepplanner.runtime.task;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMeter;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.recovery.RewindRequests;
import cepplanner.runtime.routing.Router;
import cepplanner.runtime.routing.RoutingGuard;
import cepplanner.runtime.source.Input;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.OffsetHistory;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Progress;
import cepplanner.runtime.transport.Message.ReaderOffsets;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Stop;
import cepplanner.runtime.transport.Message.Warning;
import cepplanner.runtime.transport.Message.Watermark;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Reads its share of the sources, and sends each event to the sessions that can match it. */
public final class ReaderTask {
  /** What a step did. */
  public enum Step {
    READ,
    WAITED,
    ENDED
  }

  /** Watermarks change only how soon a quiet session reports, and what a bolt must hold back. */
  private static final int EVENTS_PER_HEARTBEAT = 256;

  private static final long LONGEST_BETWEEN_MARKS = 10_000_000_000L;

  /** The way to one bolt, with those of its sessions that get the event at hand. */
  private final class Edge {
    final BatchSender link;
    final Set<String> streams;
    int[] sessions;
    int count;
    long heartbeat = Event.REFERENCE;

    /**
     * The count of events up to which it has been sent all. Before the start, a gap for any bolt.
     */
    long covered = Long.MAX_VALUE;

    Edge(List<String> streams, Consumer<byte[]> transport) {
      this.streams = Set.copyOf(streams);
      link =
          new BatchSender(
              counts.name,
              job.flow().batch(),
              batch -> {
                counts.tuples++;
                counts.bytes += batch.length;
                long from = covered;
                covered = input == null ? covered : events;
                transport.accept(
                    rewinds == null
                        ? batch
                        : new Batch.Seal(rewinds.turn(), from, covered).around(batch));
              });
    }
  }

  private final Job job;
  private final int index;
  private final long delayNanos;
  private final BatchSender sink;
  private final Map<String, Edge> edges = new LinkedHashMap<>();
  private final TaskMetrics counts = new TaskMetrics();

  /** Null in a run without state. */
  private final RewindRequests rewinds;

  private Supplier<Broker.Reading> broker;
  private Input.Start start = Input.Start.FIRST;
  private SourceContext context;
  private long looked;
  private long marked;

  /** While it reads again what has been counted: the counts then, and where that ends. */
  private TaskMetrics counted;

  private long countedEvents;
  private long countedBelow = Event.REFERENCE;

  private Edge[] edgeOfSession;
  private Router router;
  private RoutingGuard guard;
  private Input input;
  private TaskMeter meter;
  private long events;
  private long flushed;

  /** No heartbeat is sent while reference facts are: it would start the sessions. */
  private long stamp = Event.REFERENCE;

  /**
   * Makes reader number {@code index} of the job's readers.
   *
   * @param streams the streams that each bolt may get
   * @param toBolt carries a batch to the named bolt, in order
   * @param toSink carries a batch to the sink, in order
   */
  public ReaderTask(
      Job job,
      int index,
      Map<String, List<String>> streams,
      BiConsumer<String, byte[]> toBolt,
      Consumer<byte[]> toSink) {
    this.job = job;
    this.index = index;
    delayNanos = TimeUnit.MILLISECONDS.toNanos(job.flow().delayMillis());
    counts.name = "reader " + index;
    sink = new BatchSender(counts.name, job.flow().batch(), toSink);
    streams.forEach(
        (bolt, names) -> edges.put(bolt, new Edge(names, batch -> toBolt.accept(bolt, batch))));
    broker = () -> job.live().broker().read();
    rewinds =
        job.state() == null || job.isCheckpointed()
            ? null
            : new RewindRequests(job.state(), counts.name, edges.size());
    looked = System.nanoTime() - LONGEST_BETWEEN_MARKS;
  }

  /** Reads the next event or heartbeat, and sends what is due. A failure goes to the sink. */
  public Step step() {
    try {
      if (context == null && counts.failure == null) {
        prepare();
      }
      if (rewinds != null && counts.failure == null) {
        look();
      }
      if (counts.state == TaskMetrics.State.ENDED) {
        return Step.ENDED;
      }
      counts.state = TaskMetrics.State.RUNNING;
      if (input == null) {
        return Step.WAITED;
      }
      Stamped next = input.next();
      if (next == null && input.ended()) {
        end();
        return Step.ENDED;
      }
      if (next != null) {
        send(next);
      }
      sendWhatIsDue();
      return next == null ? Step.WAITED : Step.READ;
    } catch (RuntimeException | Error e) {
      fail(e);
      return Step.ENDED;
    }
  }

  /** Before the first step: where its records come from, and its place if it is not the first. */
  void begin(Broker.Reading records, ReaderOffsets mark) {
    broker = () -> records;
    if (mark != null) {
      start = new Input.Start(mark.cursors(), mark.stamp());
    }
  }

  /** Sends all that waits, and gives its place; null while it has none. */
  ReaderOffsets flush() {
    edges.values().forEach(edge -> edge.link.flush());
    sink.flush();
    Map<String, SourceOffset> cursors = input == null ? null : input.offsets();
    return cursors == null
        ? null
        : new ReaderOffsets(Math.max(stamp, job.start()), counts.name, events, cursors);
  }

  /** Why it has stopped, or null. */
  String failure() {
    return counts.failure;
  }

  /** For an engine whose process outlives the run. */
  public void close() {
    if (input != null && counts.state != TaskMetrics.State.ENDED) {
      counts.state = TaskMetrics.State.ENDED;
      input.close();
    }
  }

  /** Takes the sources to have no more. */
  public void end() {
    stamp = Math.max(stamp, job.start());
    stopRepeating();
    mark();
    stop(TaskMetrics.State.ENDED);
    input.close();
  }

  /** Sends all that waits, since no step may follow for a while, or ever. */
  public void pause() {
    if (counts.state == TaskMetrics.State.RUNNING && input != null) {
      stop(TaskMetrics.State.PAUSED);
    }
  }

  private void prepare() {
    context =
        job.sourceContext(
            counts,
            rejected -> {
              if (counted == null) {
                sink.send(rejected);
              }
            });
    Manifest manifest = job.bundle().manifest();
    router = new Router(manifest, context.types());
    guard = new RoutingGuard(job.bundle(), context.types());
    List<PlannedSession> sessions = manifest.sessions();
    edgeOfSession = sessions.stream().map(each -> edges.get(each.bolt())).toArray(Edge[]::new);
    edges.values().forEach(edge -> edge.sessions = new int[sessions.size()]);
    if (rewinds == null) {
      open(start);
    }
  }

  /** Rewinds if a bolt has asked for it. A link that is quiet must show its gaps too. */
  private void look() {
    long now = System.nanoTime();
    if (now - looked < job.settings().lookNanos()) {
      return;
    }
    looked = now;
    RewindRequests.Ask ask = rewinds.next();
    if (ask != null) {
      rewind(ask.mark());
    } else if (input == null) {
      edges.values().forEach(edge -> edge.link.sendBatch());
    } else if (counts.state == TaskMetrics.State.ENDED) {
      stop(TaskMetrics.State.ENDED);
    }
  }

  private void rewind(ReaderOffsets mark) {
    edges.values().forEach(edge -> edge.link.flush());
    HandoverPoint seed = HandoverPoint.of(job.state());
    if (counted == null) {
      counted = new TaskMetrics();
      counted.setRead(counts);
    }
    countedEvents = Math.max(countedEvents, events);
    countedBelow = seed == null ? countedBelow : seed.stamp();
    if (input != null) {
      input.close();
    }
    events = mark == null ? 0 : mark.events();
    stamp = mark == null ? Event.REFERENCE : mark.stamp();
    for (Edge edge : edges.values()) {
      edge.covered = events;
      edge.heartbeat = stamp;
    }
    counts.state = TaskMetrics.State.RUNNING;
    stopRepeatingIfPast();
    open(
        new Input.Start(
            mark != null ? mark.cursors() : seed != null ? seed.cursors() : Map.of(), stamp));
  }

  private void stopRepeatingIfPast() {
    if (counted != null && events >= countedEvents && stamp >= countedBelow) {
      stopRepeating();
    }
  }

  private void stopRepeating() {
    if (counted != null) {
      counts.setRead(counted);
      counted = null;
    }
  }

  /** Tells the bolts where they can ask to go back to, and keeps that for a handover. */
  private void mark() {
    Map<String, SourceOffset> cursors =
        rewinds == null || stamp == Event.REFERENCE ? null : input.offsets();
    if (cursors != null) {
      marked = System.nanoTime();
      ReaderOffsets mark = new ReaderOffsets(stamp, counts.name, events, cursors);
      edges.values().forEach(edge -> edge.link.send(mark));
      cursors.forEach((source, cursor) -> new OffsetHistory(job.state(), source).add(cursor));
    }
  }

  private void open(Input.Start from) {
    input = job.open(index, context, text -> sink.send(new Warning(text)), from, broker);
    marked = System.nanoTime();
    meter = meter == null ? new TaskMeter() : meter;
    flushed = System.nanoTime();
    report();
  }

  private void send(Stamped next) {
    stamp = Math.max(stamp, next.stamp());
    if (next instanceof Event event) {
      events++;
      route(event);
      if (events % EVENTS_PER_HEARTBEAT == 0) {
        sendWatermarks();
      }
    }
    stopRepeatingIfPast();
  }

  /** A bolt gets an event once, however many of its sessions want it. */
  private void route(Event event) {
    guard.check(event);
    int[] sessions = router.sessions(event);
    for (int session : sessions) {
      Edge edge = edgeOfSession[session];
      if (edge != null && edge.streams.contains(event.stream())) {
        edge.sessions[edge.count++] = session;
      }
    }
    for (int session : sessions) {
      Edge edge = edgeOfSession[session];
      if (edge != null && edge.count > 0) {
        edge.link.send(event, edge.sessions, edge.count);
        edge.count = 0;
      }
    }
  }

  private void sendWatermarks() {
    for (Edge edge : edges.values()) {
      if (edge.heartbeat < stamp) {
        edge.heartbeat = stamp;
        edge.link.send(new Watermark(stamp));
      }
    }
  }

  private void sendWhatIsDue() {
    long now = System.nanoTime();
    if (rewinds != null
        && now - marked
            >= Math.min(LONGEST_BETWEEN_MARKS, job.settings().snapshotMillis() * 500_000)) {
      mark();
    }
    if (meter.due(now)) {
      edges.values().forEach(edge -> edge.link.sendBatch());
      report();
    }
    if (now - flushed >= delayNanos) {
      flushed = now;
      sendWatermarks();
      edges.values().forEach(edge -> edge.link.flush());
      sink.flush();
    }
  }

  private void stop(TaskMetrics.State state) {
    for (Edge edge : edges.values()) {
      // Even one that repeats the last: an event since then may have set a timer for this stamp.
      if (stamp != Event.REFERENCE) {
        edge.link.send(new Watermark(stamp));
      }
      edge.link.send(new Stop(state == TaskMetrics.State.ENDED));
      edge.link.flush();
    }
    counts.state = state;
    report();
  }

  private void fail(Throwable failure) {
    // The events before the fault are sound.
    edges.values().forEach(edge -> edge.link.flush());
    counts.state = TaskMetrics.State.ENDED;
    counts.failure = RunFailure.describe(failure);
    report();
    if (input != null) {
      input.close();
    }
  }

  private void report() {
    if (counted != null) {
      counts.setRead(counted);
    }
    if (meter != null && counts.failure == null) {
      meter.read(counts);
      counts.backlog = input.backlog();
    }
    sink.send(new Progress(counts));
    sink.flush();
  }
}
