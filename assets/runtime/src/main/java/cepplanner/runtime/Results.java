package cepplanner.runtime;

import cepplanner.runtime.status.Board;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** The files of a run. Those that are rewritten while it goes on are never seen half written. */
final class Results {
  static final String DETECTIONS = "detections.jsonl";
  static final String REJECTED = "rejected.jsonl";
  static final String STATS = "stats.json";
  static final String STATUS = "status.json";
  static final String PLAN = "plan.json";
  static final List<String> FILES = List.of(DETECTIONS, REJECTED, STATS, STATUS, PLAN);

  private interface Writing {
    void run() throws IOException;
  }

  private final Path folder;
  private OutputStream detections = OutputStream.nullOutputStream();
  private OutputStream rejected = OutputStream.nullOutputStream();

  Results(Path folder) {
    this.folder = folder;
  }

  void open(Board board) {
    write(
        () -> {
          Files.createDirectories(folder);
          detections = lines(DETECTIONS);
          rejected = lines(REJECTED);
          if (board.plan() != null) {
            replace(PLAN, board.plan());
          }
        });
    // An earlier run's figures must not pass for those of a run that is cut off.
    save(board);
  }

  private OutputStream lines(String name) throws IOException {
    return new BufferedOutputStream(Files.newOutputStream(folder.resolve(name)), 1 << 16);
  }

  void detection(byte[] json) {
    line(detections, json);
  }

  void rejected(byte[] json) {
    line(rejected, json);
  }

  private void line(OutputStream file, byte[] json) {
    write(
        () -> {
          file.write(json);
          file.write('\n');
        });
  }

  void flush() {
    write(detections::flush);
    write(rejected::flush);
  }

  void save(Board board) {
    JsonNode stats = board.stats();
    write(() -> replace(STATS, (stats.toPrettyString() + "\n").getBytes(StandardCharsets.UTF_8)));
    write(() -> replace(STATUS, Json.bytes(board.status())));
  }

  private void replace(String name, byte[] bytes) throws IOException {
    Path draft = Files.write(folder.resolve("." + name + ".new"), bytes);
    Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }

  void close() {
    write(detections::close);
    write(rejected::close);
  }

  private void write(Writing writing) {
    try {
      writing.run();
    } catch (IOException e) {
      throw RunFailure.io("write to", folder, e);
    }
  }
}
