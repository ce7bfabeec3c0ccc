package cepplanner.runtime.cli;

import cepplanner.runtime.errors.RunFailure;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** A temporary folder that is removed with all that it holds. */
public record TempFolder(Path path) implements AutoCloseable {
  private static final String TEMP = System.getProperty("java.io.tmpdir");

  public TempFolder() {
    this(RunFailure.tryGet("write to", TEMP, () -> Files.createTempDirectory("cep-")));
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(path.toFile());
  }
}
