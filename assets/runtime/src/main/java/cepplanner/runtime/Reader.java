package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Heartbeat;
import cepplanner.runtime.Message.Progress;
import cepplanner.runtime.Message.Stamped;
import cepplanner.runtime.Message.Stop;
import cepplanner.runtime.Message.Warning;
import cepplanner.runtime.stats.Counts;
import cepplanner.runtime.stats.Meter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Reads its share of the sources, and sends each event to the sessions that can match it. */
public final class Reader {
  /** What a step did. */
  public enum Step {
    READ,
    WAITED,
    ENDED
  }

  /** Heartbeats change only how soon a quiet session reports, and what a bolt must hold back. */
  private static final int EVENTS_PER_HEARTBEAT = 256;

  /** The way to one bolt, with those of its sessions that get the event at hand. */
  private static final class Edge {
    final Link link;
    final Set<String> streams;
    int[] sessions;
    int count;
    long heartbeat = Event.REFERENCE;

    Edge(Link link, List<String> streams) {
      this.link = link;
      this.streams = Set.copyOf(streams);
    }
  }

  private final Job job;
  private final int index;
  private final long delayNanos;
  private final Link sink;
  private final Map<String, Edge> edges = new LinkedHashMap<>();
  private final Counts counts = new Counts();
  private Edge[] edgeOfSession;
  private Router router;
  private Input input;
  private Meter meter;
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
  public Reader(
      Job job,
      int index,
      Map<String, List<String>> streams,
      BiConsumer<String, byte[]> toBolt,
      Consumer<byte[]> toSink) {
    this.job = job;
    this.index = index;
    delayNanos = TimeUnit.MILLISECONDS.toNanos(job.flow().delayMillis());
    counts.name = "reader " + index;
    sink = new Link(counts.name, job.flow().batch(), toSink);
    streams.forEach(
        (bolt, names) -> {
          Consumer<byte[]> transport =
              batch -> {
                counts.tuples++;
                counts.bytes += batch.length;
                toBolt.accept(bolt, batch);
              };
          edges.put(bolt, new Edge(new Link(counts.name, job.flow().batch(), transport), names));
        });
  }

  /** Reads the next event or heartbeat, and sends what is due. A failure goes to the sink. */
  public Step step() {
    if (counts.state == Counts.State.ENDED) {
      return Step.ENDED;
    }
    counts.state = Counts.State.RUNNING;
    try {
      if (input == null) {
        open();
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

  /** Takes the sources to have no more. */
  void end() {
    stamp = Math.max(stamp, job.start());
    stop(Counts.State.ENDED);
    input.close();
  }

  /** Sends all that waits, since no step may follow for a while, or ever. */
  public void pause() {
    if (counts.state == Counts.State.RUNNING) {
      stop(Counts.State.PAUSED);
    }
  }

  private void open() {
    Source.Context context = Source.Context.of(job, counts, sink::send);
    Manifest manifest = job.bundle().manifest();
    router = new Router(manifest, context.types());
    List<PlannedSession> sessions = manifest.sessions();
    edgeOfSession = sessions.stream().map(each -> edges.get(each.bolt())).toArray(Edge[]::new);
    edges.values().forEach(edge -> edge.sessions = new int[sessions.size()]);
    input = job.open(index, context, text -> sink.send(new Warning(text)));
    meter = new Meter();
    flushed = System.nanoTime();
    report();
  }

  private void send(Stamped next) {
    stamp = Math.max(stamp, next.stamp());
    if (next instanceof Event event) {
      route(event);
      if (++events % EVENTS_PER_HEARTBEAT == 0) {
        sendHeartbeats();
      }
    }
  }

  /** A bolt gets an event once, however many of its sessions want it. */
  private void route(Event event) {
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

  private void sendHeartbeats() {
    for (Edge edge : edges.values()) {
      if (edge.heartbeat < stamp) {
        edge.heartbeat = stamp;
        edge.link.send(new Heartbeat(stamp));
      }
    }
  }

  private void sendWhatIsDue() {
    long now = System.nanoTime();
    if (meter.due(now)) {
      edges.values().forEach(edge -> edge.link.sendBatch());
      report();
    }
    if (now - flushed >= delayNanos) {
      flushed = now;
      sendHeartbeats();
      edges.values().forEach(edge -> edge.link.flush());
      sink.flush();
    }
  }

  private void stop(Counts.State state) {
    for (Edge edge : edges.values()) {
      // Even one that repeats the last: an event since then may have set a timer for this stamp.
      if (stamp != Event.REFERENCE) {
        edge.link.send(new Heartbeat(stamp));
      }
      edge.link.send(new Stop(state == Counts.State.ENDED));
      edge.link.flush();
    }
    counts.state = state;
    report();
  }

  private void fail(Throwable failure) {
    // The events before the fault are sound.
    edges.values().forEach(edge -> edge.link.flush());
    counts.state = Counts.State.ENDED;
    counts.failure = RunFailure.describe(failure);
    report();
    if (input != null) {
      input.close();
    }
  }

  private void report() {
    if (meter != null) {
      meter.read(counts);
      counts.backlog = input.backlog();
    }
    sink.send(new Progress(counts));
    sink.flush();
  }
}
