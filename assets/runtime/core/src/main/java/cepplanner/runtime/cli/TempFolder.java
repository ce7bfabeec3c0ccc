package cepplanner.runtime.cli;

import cepplanner.runtime.errors.RunFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** A temporary folder that is removed with all that it holds. */
public final class TempFolder implements AutoCloseable {
  private final Path path;

  public TempFolder() {
    try {
      path = Files.createTempDirectory("cep-");
    } catch (IOException e) {
      throw RunFailure.io("write to", System.getProperty("java.io.tmpdir"), e);
    }
  }

  public Path path() {
    return path;
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(path.toFile());
  }
}
