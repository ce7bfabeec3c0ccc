package cepplanner.runtime.recovery;

import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.ReaderOffsets;
import cepplanner.runtime.transport.Message.Stamped;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;

/**
 * What a task has had from the readers: it asks for what is missing, and drops what it has seen.
 */
final class SequenceTracker {
  private static final long ASK_AGAIN_MILLIS = 10_000;

  /**
   * What has been driven.
   *
   * @param offsets the last of each reader
   * @param positions of the last event of each source
   * @param references the same for its reference facts
   */
  record Driven(
      @JsonProperty("marks") Map<String, ReaderOffsets> offsets,
      Map<String, Long> positions,
      Map<String, Long> references) {
    Driven() {
      this(new HashMap<>(), new HashMap<>(), new HashMap<>());
    }
  }

  private record Gap(long turn, long askedAt) {}

  final Driven driven;

  private final StateStore store;
  private final String task;

  /** By reader, the count of its events up to which nothing is missing. */
  private final Map<String, Long> complete = new HashMap<>();

  private final Map<String, Gap> gaps = new HashMap<>();

  SequenceTracker(StateStore store, String task, Driven driven) {
    this.store = store;
    this.task = task;
    this.driven = driven;
    driven.offsets().forEach((reader, last) -> complete.put(reader, last.events()));
  }

  /** Whether nothing is missing before this batch. */
  boolean admits(Batch batch, Clock clock) {
    String reader = batch.sender;
    if (batch.seal.from() <= complete.getOrDefault(reader, 0L)) {
      complete.merge(reader, batch.seal.to(), Math::max);
      gaps.remove(reader);
      return true;
    }
    Gap known = gaps.get(reader);
    long now = clock.millis();
    if (known == null
        || known.turn() != batch.seal.turn()
        || Math.abs(now - known.askedAt()) > ASK_AGAIN_MILLIS) {
      gaps.put(reader, new Gap(batch.seal.turn(), now));
      new RewindRequests.Request(task, batch.seal.turn(), driven.offsets().get(reader))
          .send(store, reader);
    }
    return false;
  }

  boolean hasGap() {
    return !gaps.isEmpty();
  }

  /** Notes a message whose turn has come, and says whether it is more than a repeated event. */
  boolean isNew(Stamped message) {
    if (message instanceof Event event) {
      Map<String, Long> last =
          event.stamp() == Event.REFERENCE ? driven.references() : driven.positions();
      if (event.position() <= last.getOrDefault(event.source(), -1L)) {
        return false;
      }
      last.put(event.source(), event.position());
    } else if (message instanceof ReaderOffsets next) {
      ReaderOffsets old = driven.offsets().getOrDefault(next.reader(), next);
      if (next.events() >= old.events() && next.stamp() >= old.stamp()) {
        driven.offsets().put(next.reader(), next);
      }
    }
    return true;
  }
}
