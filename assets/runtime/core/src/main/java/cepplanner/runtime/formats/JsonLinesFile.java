package cepplanner.runtime.formats;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.BiConsumer;

/** Reads a file with a JSON value on each line, all of which must be sound. */
public final class JsonLinesFile {
  private JsonLinesFile() {}

  public static void forEach(Path file, BiConsumer<Long, JsonNode> action) {
    try (LineReader text =
        new LineReader(file, file.toString(), null, LineReader.Content.TEXT, note -> {})) {
      // No flag names this file's encoding, so the remedy is another.
      text.setLenient(true);
      for (String written; (written = text.next()) != null; ) {
        JsonNode json = parse(written, file + ":" + text.number());
        if (!json.isMissingNode()) {
          action.accept(text.number(), json);
        }
      }
    } catch (IOException e) {
      throw RunFailure.io("read", file, e);
    }
  }

  private static JsonNode parse(String line, String place) {
    if (line.contains(Encodings.MISFIT)) {
      throw new RunFailure("encoding", "this line is not UTF-8", place, "save the file as UTF-8");
    }
    String help = "write one JSON value on each line, in UTF-8; `jq -c '.[]'` converts an array";
    try {
      JsonNode json = Json.line(line);
      if (!(json instanceof ArrayNode && place.endsWith(".json:1"))) {
        return json;
      }
    } catch (JsonProcessingException | NumberFormatException e) {
      throw new RunFailure("json", "this line is not JSON", place, help, e);
    }
    throw new RunFailure("json", "this is an array, and not one value on each line", place, help);
  }
}
