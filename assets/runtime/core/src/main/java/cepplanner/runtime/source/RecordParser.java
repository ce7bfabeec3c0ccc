package cepplanner.runtime.source;

import static cepplanner.runtime.formats.ReservedKeys.CLOCK;
import static cepplanner.runtime.formats.ReservedKeys.STREAM;

import cepplanner.runtime.binding.GenericRecords;
import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.binding.Subtypes;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.source.RecordReader.Broken;
import cepplanner.runtime.source.RecordReader.Clock;
import cepplanner.runtime.source.RecordReader.Entry;
import cepplanner.runtime.source.RecordReader.Fields;
import cepplanner.runtime.source.RecordReader.Skipped;
import cepplanner.runtime.source.RecordReader.Unparsed;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Finds the stream and the fields of a line or a broker's record, as JSON or through a decoder.
 *
 * @param implied the stream of a record that names none; if it is null, `whyNone` says why
 */
public record RecordParser(StreamTypes types, StreamType implied, String whyNone) {
  /** As {@link #json}, but it leaves the text unparsed where one pass may do for all. */
  public Entry lazyJson(long line, String text) {
    boolean mayBePlain =
        implied != null
            && implied.flat() != null
            && implied.flat().isTimed()
            && text.indexOf('\\') < 0
            && !text.contains("\"@")
            && !text.contains(Encodings.MISFIT);
    return mayBePlain ? new Unparsed(line, text, this) : json(line, text);
  }

  public Entry json(long line, String text) {
    if (text.contains(Encodings.MISFIT)) {
      return Broken.undecodable(line, text);
    }
    try {
      return entry(line, text, Json.line(text));
    } catch (JsonProcessingException e) {
      String why =
          e.getOriginalMessage()
              .replaceFirst("(?s)( \\(bound as|: enable| \\(start marker| \\(\\d+, from).*", "");
      return new Broken(line, text, "the line is not JSON: " + why);
    } catch (NumberFormatException e) {
      return new Broken(line, text, "the line holds a number out of all range");
    }
  }

  /** The class of the object that the decoder gives chooses among the streams that share it. */
  public Entry decoded(long line, byte[] raw) {
    String text = new String(raw, StandardCharsets.UTF_8);
    try {
      Object result = implied.decoder().decode(raw);
      if (result == null) {
        return new Skipped(line, text);
      }
      if (result instanceof Map<?, ?> && result.getClass() != implied.type()) {
        return entry(line, text, FactJson.plain().tree(result));
      }
      StreamType stream = Subtypes.decodedAs(types, implied, result.getClass());
      if (stream == null) {
        String made = FactJson.typeName(result.getClass());
        throw new BadRecord(
            "the decoder gave a " + made + ", which is the type of none of its streams");
      }
      return new Fields(line, text, stream, stream.timeAndKey(result), raw);
    } catch (BadRecord e) {
      return new Broken(line, text, e.getMessage());
    }
  }

  /** An object of a stream's class is the fact itself. Anything else is read as JSON would be. */
  public Entry deserialized(long line, String text, byte[] raw, List<StreamType> candidates) {
    try {
      Object result = candidates.get(0).deserializer().read(raw);
      if (result == null) {
        return new Skipped(line, text);
      }
      StreamType stream =
          candidates.stream()
              .filter(
                  each -> each.stream().deserializer() != null && each.type().isInstance(result))
              .max(Comparator.comparingInt(each -> each.inputs().size()))
              .orElse(null);
      if (stream != null) {
        return new Fields(line, text, stream, stream.timeAndKey(result), raw);
      }
      if (result instanceof String json) {
        return json(line, json);
      }
      JsonNode fields = FactJson.plain().tree(GenericRecords.plain(result));
      return entry(line, fields.toString(), fields);
    } catch (BadRecord e) {
      return new Broken(line, text, e.getMessage());
    }
  }

  private Entry entry(long line, String text, JsonNode parsed) {
    if (!(parsed instanceof ObjectNode fields)) {
      return new Broken(line, text, "the line is no JSON object");
    }
    if (fields.has(CLOCK)) {
      return fields.size() == 1
          ? new Clock(line, text, fields.get(CLOCK))
          : new Broken(line, text, "\"@clock\" stands alone; an event's time is \"@time\"");
    }
    JsonNode named = fields.remove(STREAM);
    StreamType stream = named == null ? implied : types.get(named.asText());
    if (stream != null) {
      return new Fields(line, text, stream, fields, null);
    }
    return named == null
        ? new Broken(line, text, "there is no \"@stream\", and " + whyNone)
        : Broken.unknownStream(line, text, named.asText());
  }
}
