package cepplanner.runtime.session;

import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.Kind;
import cepplanner.runtime.transport.Message.Event;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** The records of `latest` and `reference` streams that hold just now, oldest first. */
public final class LatestRecords {
  /** What a record replaces. */
  record Slot(String stream, String key) {
    /** A reference fact without a key has a slot of its own. */
    static Slot of(Manifest.Stream stream, Event event) {
      return new Slot(event.stream(), stream.replaces() ? event.key() : event.place());
    }
  }

  private final Map<Slot, Event> records = new LinkedHashMap<>();

  /** Says whether the event was of such a stream. */
  public boolean take(Manifest.Stream stream, Event event) {
    if (stream.kind() == Kind.EVENTS) {
      return false;
    }
    Slot slot = Slot.of(stream, event);
    records.remove(slot);
    if (!event.deletes()) {
      records.put(slot, event);
    }
    return true;
  }

  public Collection<Event> records() {
    return records.values();
  }
}
