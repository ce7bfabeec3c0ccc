package cepplanner.runtime.source;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.formats.LineReader;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads a file with a JSON object on each line. */
public final class JsonLinesReader implements RecordReader {
  private static final Pattern COMMENT = Pattern.compile("(?s)\\s*(//.*|/\\*(?>.*?\\*/)\\s*)");

  private final StreamTypes types;
  private final StreamType fileStream;
  private final LineReader text;
  private final Dialect dialect;

  JsonLinesReader(EventFile file, LineReader text, StreamTypes types, Notation stated) {
    if (text.first().matches("(?s)\\[\\s*(\\{.*)?|\\{")) {
      throw new RunFailure(
          "events",
          "this is a JSON array or indented JSON, and not one object on each line",
          file.name() + ":1",
          "convert it with `jq -c '.[]'` for an array, or `jq -c .`");
    }
    this.types = types;
    fileStream = file.stream(types);
    this.text = text;
    dialect = Dialect.ofFile(stated, text, null, Map.of());
  }

  @Override
  public Entry next() throws IOException {
    for (String json; (json = text.next()) != null; ) {
      if (!json.isBlank() && !COMMENT.matcher(json).matches()) {
        return entry(types, fileStream, text.number(), json, "the file is not named after one");
      }
    }
    return null;
  }

  /** `implied` is the stream of a record that names none; if it is null, `whyNone` says why. */
  static Entry entry(
      StreamTypes types, StreamType implied, long line, String json, String whyNone) {
    if (json.contains(Encodings.MISFIT)) {
      return RecordReader.undecodable(line, json);
    }
    JsonNode parsed;
    try {
      parsed = Json.line(json);
    } catch (JsonProcessingException e) {
      String why =
          e.getOriginalMessage()
              .replaceFirst("(?s)( \\(bound as|: enable| \\(start marker| \\(\\d+, from).*", "");
      return new Broken(line, json, "the line is not JSON: " + why);
    } catch (NumberFormatException e) {
      return new Broken(line, json, "the line holds a number out of all range");
    }
    return entry(types, implied, line, json, parsed, whyNone);
  }

  public static Entry entry(
      StreamTypes types,
      StreamType implied,
      long line,
      String json,
      JsonNode parsed,
      String whyNone) {
    if (!(parsed instanceof ObjectNode fields)) {
      return new Broken(line, json, "the line is no JSON object");
    }
    if (fields.has(CLOCK)) {
      return fields.size() == 1
          ? new Clock(line, json, fields.get(CLOCK))
          : new Broken(line, json, "\"@clock\" stands alone; an event's time is \"@time\"");
    }
    JsonNode named = fields.remove(STREAM);
    if (named == null) {
      return implied == null
          ? new Broken(line, json, "there is no \"@stream\", and " + whyNone)
          : new Fields(line, json, implied, fields, null);
    }
    StreamType stream = types.get(named.asText());
    return stream == null
        ? RecordReader.unknownStream(line, json, named.asText())
        : new Fields(line, json, stream, fields, null);
  }

  @Override
  public Dialect dialect(Notation stated) {
    return dialect;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
