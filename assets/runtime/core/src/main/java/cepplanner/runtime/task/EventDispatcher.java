package cepplanner.runtime.task;

import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.recovery.RewindRequests;
import cepplanner.runtime.routing.Router;
import cepplanner.runtime.routing.RoutingGuard;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.ReaderOffsets;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Watermark;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A reader's links to the rules tasks: sends each event to the sessions that can match it. */
final class EventDispatcher {
  /** Watermarks change only how soon a quiet session reports, and what a task must hold back. */
  private static final int EVENTS_PER_WATERMARK = 256;

  /** As a count of events: it shows a gap to any task. */
  private static final long NOT_STARTED = Long.MAX_VALUE;

  /** The way to one rules task, with those of its sessions that get the event at hand. */
  private final class Link {
    final BatchSender sender;
    final Set<String> streams;
    int[] sessions;
    int count;
    long watermark = Event.REFERENCE;

    /** The count of events up to which it has been sent all. */
    long covered = NOT_STARTED;

    Link(Job job, List<String> streams, Consumer<byte[]> transport) {
      this.streams = Set.copyOf(streams);
      sender = job.sender(metrics.name, batch -> transport.accept(sealed(batch)));
    }

    private byte[] sealed(byte[] batch) {
      metrics.tuples++;
      metrics.bytes += batch.length;
      long from = covered;
      covered = from == NOT_STARTED ? from : events;
      return rewinds == null ? batch : new Batch.Seal(rewinds.turn(), from, covered).around(batch);
    }
  }

  private final TaskMetrics metrics;
  private final RewindRequests rewinds;
  private final Map<String, Link> links = new LinkedHashMap<>();
  private Link[] linkOfSession;
  private Router router;
  private RoutingGuard guard;
  private long events;

  /** No watermark is sent while reference facts are: it would start the sessions. */
  private long stamp = Event.REFERENCE;

  private long furthest = Event.REFERENCE;

  /** `rewinds` is null unless the tasks recover by themselves. */
  EventDispatcher(
      Job job,
      TaskMetrics metrics,
      RewindRequests rewinds,
      Map<String, List<String>> streams,
      BiConsumer<String, byte[]> transport) {
    this.metrics = metrics;
    this.rewinds = rewinds;
    streams.forEach(
        (task, names) ->
            links.put(task, new Link(job, names, batch -> transport.accept(task, batch))));
  }

  /** Call it before the first event. */
  void prepare(Bundle bundle, StreamTypes types) {
    router = new Router(bundle.manifest(), types);
    guard = new RoutingGuard(bundle, types);
    List<PlannedSession> sessions = bundle.manifest().sessions();
    linkOfSession = sessions.stream().map(each -> links.get(each.bolt())).toArray(Link[]::new);
    links.values().forEach(link -> link.sessions = new int[sessions.size()]);
  }

  /** How many it has been given since the start of the run. */
  long events() {
    return events;
  }

  /** The latest that it has been given. */
  long stamp() {
    return stamp;
  }

  /** The same, before any rewind too. */
  long furthest() {
    return Math.max(furthest, stamp);
  }

  /** Goes back to these offsets, or with null to the beginning. */
  void rewind(ReaderOffsets offsets) {
    flush();
    furthest = furthest();
    events = offsets == null ? 0 : offsets.events();
    stamp = offsets == null ? Event.REFERENCE : offsets.stamp();
    for (Link link : links.values()) {
      link.covered = events;
      link.watermark = stamp;
    }
  }

  void dispatch(Stamped next) {
    stamp = Math.max(stamp, next.stamp());
    if (next instanceof Event event) {
      events++;
      route(event);
      if (events % EVENTS_PER_WATERMARK == 0) {
        sendWatermarks();
      }
    }
  }

  /** A task gets an event once, however many of its sessions want it. */
  private void route(Event event) {
    guard.check(event);
    int[] sessions = router.sessions(event);
    for (int session : sessions) {
      Link link = linkOfSession[session];
      if (link != null && link.streams.contains(event.stream())) {
        link.sessions[link.count++] = session;
      }
    }
    for (int session : sessions) {
      Link link = linkOfSession[session];
      if (link != null && link.count > 0) {
        link.sender.send(event, link.sessions, link.count);
        link.count = 0;
      }
    }
  }

  void sendWatermarks() {
    for (Link link : links.values()) {
      if (link.watermark < stamp) {
        link.watermark = stamp;
        link.sender.send(new Watermark(stamp));
      }
    }
  }

  void broadcast(Message message) {
    links.values().forEach(link -> link.sender.send(message));
  }

  void flush() {
    links.values().forEach(link -> link.sender.flush());
  }

  /** Sends a batch on every link, since one that is quiet must show its gaps too. */
  void probe() {
    links.values().forEach(link -> link.sender.sendBatch());
  }
}
