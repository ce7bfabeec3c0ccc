package cepplanner.runtime.live;

import cepplanner.runtime.Json;
import cepplanner.runtime.RunFailure;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Records what the wall clock did to a reader's stamps, before they are sent: a line says that a
 * source's time was moved to `clock` before its record at `offset`. While a source stays quiet, its
 * line is written over.
 */
public final class ClockLog implements AutoCloseable {
  private record Line(long offset, long at) {}

  private final Path path;
  private final String run;
  private final RandomAccessFile file;
  private final Map<String, Line> lines = new HashMap<>();

  public ClockLog(Path path, String run) {
    this.path = path;
    this.run = run;
    try {
      Files.createDirectories(path.getParent());
      file = new RandomAccessFile(path.toFile(), "rw");
    } catch (IOException e) {
      throw RunFailure.io("write to", path, e);
    }
  }

  public void record(String source, long offset, long clock) {
    String text =
        "{\"format\":1,\"run\":%s,\"source\":%s,\"offset\":%s,\"clock\":%20s}\n"
            .formatted(Json.quote(run), Json.quote(source), offset, clock);
    try {
      Line line = lines.get(source);
      if (line == null || line.offset() != offset) {
        line = new Line(offset, file.length());
        lines.put(source, line);
      }
      file.seek(line.at());
      file.write(text.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw RunFailure.io("write to", path, e);
    }
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw RunFailure.io("write to", path, e);
    }
  }
}
