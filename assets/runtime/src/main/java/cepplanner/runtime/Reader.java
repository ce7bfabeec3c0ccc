package cepplanner.runtime;

import cepplanner.runtime.Message.End;
import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Heartbeat;
import cepplanner.runtime.Message.Stamped;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads its share of the sources, and sends each event along the edges of the plan. */
public final class Reader {
  /** Heartbeats change only how soon a quiet bolt reports, and how much it must hold back. */
  private static final int EVENTS_PER_HEARTBEAT = 256;

  private final Job job;
  private final List<EventFile> files;
  private final Wire.Sender sink;
  private final List<Wire.Sender> bolts = new ArrayList<>();
  private final Map<String, List<Wire.Sender>> routes = new HashMap<>();
  private final Counts counts = new Counts();
  private Feed feed;
  private long events;
  private long stamp;
  private boolean ended;

  /**
   * Makes reader number {@code index} of the job's readers.
   *
   * @param edges the streams that each bolt gets
   * @param toBolt carries a message to the named bolt, in order
   * @param toSink carries a message to the sink, in order
   */
  public Reader(
      Job job,
      int index,
      Map<String, List<String>> edges,
      BiConsumer<String, byte[]> toBolt,
      Consumer<byte[]> toSink) {
    this.job = job;
    List<EventFile> all = job.files();
    files =
        IntStream.range(0, all.size())
            .filter(i -> i % job.readers() == index)
            .mapToObj(all::get)
            .toList();
    stamp = job.start();
    String name = "reader " + index;
    sink = new Wire.Sender(name, toSink);
    edges.forEach(
        (id, streams) -> {
          Wire.Sender bolt = new Wire.Sender(name, bytes -> toBolt.accept(id, bytes));
          bolts.add(bolt);
          for (String stream : new LinkedHashSet<>(streams)) {
            routes.computeIfAbsent(stream, key -> new ArrayList<>()).add(bolt);
          }
        });
  }

  /** Sends the next event or heartbeat; false when nothing is left. A failure goes to the sink. */
  public boolean step() {
    if (ended) {
      return false;
    }
    try {
      if (feed == null) {
        feed = new Feed(job, files, counts, sink::send);
      }
      Stamped next = feed.next();
      if (next == null) {
        broadcast(new Heartbeat(stamp));
        broadcast(new End(new Counts(), null));
        end(null);
      } else {
        send(next);
      }
    } catch (RuntimeException | Error e) {
      end(RunFailure.describe(e));
    }
    return !ended;
  }

  private void send(Stamped next) {
    stamp = Math.max(stamp, next.stamp());
    if (next instanceof Event event) {
      routes.getOrDefault(event.stream(), List.of()).forEach(bolt -> bolt.send(event));
      if (event.stamp() != Event.REFERENCE && ++events % EVENTS_PER_HEARTBEAT == 0) {
        broadcast(new Heartbeat(stamp));
      }
    } else {
      broadcast(next);
    }
  }

  private void broadcast(Message message) {
    bolts.forEach(bolt -> bolt.send(message));
  }

  private void end(String failure) {
    ended = true;
    sink.send(new End(counts, failure));
    if (feed != null) {
      feed.close();
    }
  }
}
