package cepplanner.runtime.recovery;

import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.session.LatestRecords;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchWriter;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Event;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A session's events of the last while, after the standing records from before that. */
final class ReplayLog {
  private final Map<String, Manifest.Stream> streams = new HashMap<>();
  private final long millis;
  private final LatestRecords older = new LatestRecords();
  private final Deque<Event> recent = new ArrayDeque<>();

  /** With a negative time it keeps only what stands. */
  ReplayLog(Collection<Manifest.Stream> streams, long millis) {
    streams.forEach(stream -> this.streams.put(stream.name(), stream));
    this.millis = millis;
  }

  void add(Event event) {
    if (streams.containsKey(event.stream())) {
      recent.add(event.fact() == null ? event : event.with(null));
      advance(event.stamp());
    }
  }

  void advance(long now) {
    while (!recent.isEmpty()
        && (recent.peek().stamp() == Event.REFERENCE || now - recent.peek().stamp() > millis)) {
      Event event = recent.remove();
      older.take(streams.get(event.stream()), event);
    }
  }

  /** In the order of the run. */
  List<Event> events() {
    List<Event> all = new ArrayList<>(older.records());
    all.addAll(recent);
    return all;
  }

  byte[] bytes() {
    BatchWriter writer = new BatchWriter();
    events().forEach(event -> writer.write(event, null, 0));
    return writer.finish("", 0, 0);
  }

  static List<Event> read(byte[] bytes) {
    List<Event> events = new ArrayList<>();
    Batch batch = new Batch(bytes);
    for (Message next; (next = batch.next()) != null; ) {
      events.add((Event) next);
    }
    return events;
  }
}
