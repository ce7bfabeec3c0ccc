package cepplanner.runtime;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.BiConsumer;

/** Reads a file with a JSON value on each line, all of which must be sound. */
final class JsonFile {
  private JsonFile() {}

  static void forEach(Path file, BiConsumer<Long, JsonNode> action) {
    try (BufferedReader text = new EventFile("", file.toString()).text()) {
      long line = 0;
      for (String written; (written = text.readLine()) != null; ) {
        line++;
        if (!written.isBlank()) {
          action.accept(line, parse(written, file + ":" + line));
        }
      }
    } catch (IOException e) {
      throw RunFailure.io("read", file, e);
    }
  }

  private static JsonNode parse(String line, String place) {
    String help = "write one JSON value on each line, in UTF-8; `jq -c '.[]'` converts an array";
    try {
      JsonNode json = Json.MAPPER.readTree(line);
      if (!(json instanceof ArrayNode && place.endsWith(".json:1"))
          && !line.contains(EventFile.UNDECODABLE)) {
        return json;
      }
    } catch (JsonProcessingException | NumberFormatException e) {
      throw new RunFailure("json", "this line is not JSON", place, help);
    }
    throw new RunFailure("json", "this is not one value in UTF-8", place, help);
  }
}
