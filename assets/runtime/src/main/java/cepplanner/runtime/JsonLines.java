package cepplanner.runtime;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;

/** Reads a file with a JSON object on each line. */
final class JsonLines implements Records {
  private final StreamTypes types;
  private final StreamType fileStream;
  private final BufferedReader text;
  private long line;

  JsonLines(EventFile file, String sample, StreamTypes types) throws IOException {
    if (sample.matches("(?s)\\s*(\\[\\s*\\{|\\{\\h*\\R\\h+\").*")) {
      throw new RunFailure(
          "events",
          "this is a JSON array or indented JSON, and not one object on each line",
          file.name() + ":1",
          "convert it with `jq -c '.[]'` for an array, or `jq -c .`");
    }
    this.types = types;
    fileStream = file.stream(types);
    text = file.text();
  }

  @Override
  public Entry next() throws IOException {
    for (String written; (written = text.readLine()) != null; ) {
      line++;
      // Joined files have a byte order mark in the middle.
      String json = written.startsWith("\uFEFF") ? written.substring(1) : written;
      if (!json.isBlank()) {
        return entry(types, fileStream, line, json, "the file is not named after one");
      }
    }
    return null;
  }

  /** `implied` is the stream of a record that names none; if it is null, `whyNone` says why. */
  static Entry entry(
      StreamTypes types, StreamType implied, long line, String json, String whyNone) {
    if (json.contains(EventFile.UNDECODABLE)) {
      return Records.undecodable(line, json);
    }
    JsonNode parsed;
    try {
      parsed = Json.MAPPER.readTree(json);
    } catch (JsonProcessingException e) {
      String why =
          e.getOriginalMessage().replaceFirst("(?s)( \\(bound as|: enable| \\(start marker).*", "");
      return new Broken(line, json, "the line is not JSON: " + why);
    } catch (NumberFormatException e) {
      return new Broken(line, json, "the line holds a number out of all range");
    }
    return entry(types, implied, line, json, parsed, whyNone);
  }

  static Entry entry(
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
        ? Records.unknownStream(line, json, named.asText())
        : new Fields(line, json, stream, fields, null);
  }

  @Override
  public CellNumbers cells() {
    return null;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
