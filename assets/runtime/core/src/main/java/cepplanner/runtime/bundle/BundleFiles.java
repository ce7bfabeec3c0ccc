package cepplanner.runtime.bundle;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * Reads what the planner and the build wrote, in a folder or with null in the class path's cep/.
 */
public record BundleFiles(Path folder) {
  /** The build writes it, with the metadata of each rule base by its name. */
  public static final String METADATA = "rule-base-metadata.json";

  /** A file that a run can do without, or null. */
  public byte[] optional(String file) {
    try (InputStream in =
        folder == null
            ? UserClassLoader.ORIGINAL.getResourceAsStream(name(file))
            : Files.newInputStream(folder.resolve(file))) {
      return in == null ? null : in.readAllBytes();
    } catch (NoSuchFileException e) {
      return null;
    } catch (IOException e) {
      throw RunFailure.io("read", name(file), e);
    }
  }

  public byte[] required(String file) {
    byte[] bytes = optional(file);
    if (bytes == null) {
      throw RunFailure.io("read", name(file), new NoSuchFileException(name(file)));
    }
    return bytes;
  }

  public <T> T json(String file, Class<T> type) {
    return RunFailure.tryGet("read", name(file), () -> Json.MAPPER.readValue(required(file), type));
  }

  /** The "format" that a JSON file says it has. */
  public int format(String file) {
    return json(file, JsonNode.class).path("format").asInt();
  }

  String name(String file) {
    return folder == null ? "cep/" + file : folder.resolve(file).toString();
  }
}
