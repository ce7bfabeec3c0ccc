package cepplanner.runtime.cli;

import cepplanner.runtime.errors.RunFailure;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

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
    try (Stream<Path> all = Files.walk(path)) {
      all.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw RunFailure.io("remove", path, e);
    }
  }
}
