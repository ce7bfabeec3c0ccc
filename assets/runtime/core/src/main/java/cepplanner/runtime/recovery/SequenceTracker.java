package cepplanner.runtime.recovery;

import cepplanner.runtime.store.Generation;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.ReaderOffsets;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.HashMap;
import java.util.Map;

/**
 * What a bolt has had from the readers: it asks for what is missing, and drops what it has seen.
 */
final class SequenceTracker {
  private static final long ASK_AGAIN_NANOS = 10_000_000_000L;

  /**
   * What has been driven.
   *
   * @param marks the last of each reader
   * @param positions of the last event of each source
   * @param references the same for its reference facts
   */
  record Driven(
      Map<String, ReaderOffsets> marks, Map<String, Long> positions, Map<String, Long> references) {
    Driven() {
      this(new HashMap<>(), new HashMap<>(), new HashMap<>());
    }
  }

  private record Gap(long turn, long askedAt) {}

  final Driven driven;

  private final Generation state;
  private final String bolt;

  /** By reader, the count of its events up to which nothing is missing. */
  private final Map<String, Long> complete = new HashMap<>();

  private final Map<String, Gap> gaps = new HashMap<>();

  SequenceTracker(Generation state, String bolt, Driven driven) {
    this.state = state;
    this.bolt = bolt;
    this.driven = driven;
    driven.marks().forEach((reader, mark) -> complete.put(reader, mark.events()));
  }

  /** Whether nothing is missing before this batch. */
  boolean admits(Batch batch) {
    String reader = batch.sender;
    if (batch.seal.from() <= complete.getOrDefault(reader, 0L)) {
      complete.merge(reader, batch.seal.to(), Math::max);
      gaps.remove(reader);
      return true;
    }
    Gap known = gaps.get(reader);
    long now = System.nanoTime();
    if (known == null
        || known.turn() != batch.seal.turn()
        || now - known.askedAt() > ASK_AGAIN_NANOS) {
      gaps.put(reader, new Gap(batch.seal.turn(), now));
      new RewindRequests.Ask(bolt, batch.seal.turn(), driven.marks().get(reader))
          .send(state, reader);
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
    } else if (message instanceof ReaderOffsets mark) {
      driven
          .marks()
          .merge(
              mark.reader(),
              mark,
              (old, next) ->
                  next.events() >= old.events() && next.stamp() >= old.stamp() ? next : old);
    }
    return true;
  }
}
