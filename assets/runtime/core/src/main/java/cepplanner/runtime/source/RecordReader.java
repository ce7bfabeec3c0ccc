package cepplanner.runtime.source;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.store.SourceOffset;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** The records of a source as they are written, before any value is checked. */
public interface RecordReader extends AutoCloseable {
  /** The next entry, or null if there is none now. */
  Entry next();

  /** Whether the null that {@link #next} gave was the end. */
  default boolean ended() {
    return true;
  }

  /** Gives how far the last entry's time may move the clock, or rejects it. */
  default long admit(long time) throws BadRecord {
    return time;
  }

  /** By how much the last entry may be later than the run's lateness allows. */
  default long extraLateness() {
    return 0;
  }

  /** When the last entry reached its broker, or null. */
  default Long arrival() {
    return null;
  }

  /** Whether the last entry was there before the run; null if only its place among times says. */
  default Boolean precedesRun() {
    return null;
  }

  /** From where a run with state can read on. */
  SourceOffset.Place place();

  void seek(SourceOffset.Place place);

  Dialect dialect();

  @Override
  void close();

  sealed interface Entry {
    long line();

    /** The entry as written, for rejected.jsonl. */
    String text();
  }

  /** With `raw`, a decoder builds the fact, and the fields are only its time and key. */
  record Fields(long line, String text, StreamType stream, ObjectNode fields, byte[] raw)
      implements Entry {}

  /** JSON that can only be an event of the parser's own stream, whose class is flat. */
  record Unparsed(long line, String text, RecordParser parser) implements Entry {}

  /** A decoder has passed it over. */
  record Skipped(long line, String text) implements Entry {}

  record Clock(long line, String text, JsonNode time) implements Entry {}

  /** The wall clock moved a quiet source's time on here, when it was first read. */
  record Moved(long line, String text, long time) implements Entry {}

  record Broken(long line, String text, String reason) implements Entry {
    public static Broken unknownStream(long line, String text, String name) {
      return new Broken(line, text, "the plan has no stream " + Json.quote(name));
    }

    public static Broken undecodable(long line, String text) {
      String why =
          "its bytes are not text; for topics, the setting `encoding` names another than UTF-8";
      return new Broken(line, text.replace(Encodings.MISFIT, "\uFFFD"), why);
    }
  }
}
