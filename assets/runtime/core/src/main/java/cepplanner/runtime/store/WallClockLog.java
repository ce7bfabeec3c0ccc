package cepplanner.runtime.store;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Records what the wall clock did to a reader's stamps, before they are sent. A line says that a
 * source's time was moved to `clock` before its record at `offset`, or that this record's doubtful
 * date was judged at the time `wall`. While a source stays quiet, its line is written over.
 */
public final class WallClockLog implements AutoCloseable {
  /** The names of all logs in a folder. */
  static final String FILES = "clock-.*\\.jsonl";

  private record Line(long offset, long at, long clock) {}

  private final Path path;
  private final String run;
  private final RandomAccessFile file;
  private final Map<String, Line> lines = new HashMap<>();

  /** What earlier readers recorded, by source and offset. */
  private final Map<String, TreeMap<Long, Long>> moves = new HashMap<>();

  private final Map<String, TreeMap<Long, Long>> walls = new HashMap<>();

  /** With `replays`, it reads the logs beside it, and keeps its own through a crash of the host. */
  public WallClockLog(Path path, String run, boolean replays) {
    this.path = path;
    this.run = run;
    try {
      PrivateFiles.createFolders(path.getParent());
      PrivateFiles.open(path, StandardOpenOption.CREATE).close();
      if (replays) {
        for (Path log : AtomicFiles.list(path.getParent(), FILES)) {
          new String(AtomicFiles.bytes(log), StandardCharsets.UTF_8).lines().forEach(this::load);
        }
      }
      file = new RandomAccessFile(path.toFile(), replays ? "rwd" : "rw");
      file.seek(Math.max(0, file.length() - 1));
      if (file.length() > 0 && file.read() != '\n') {
        file.write('\n');
      }
    } catch (IOException e) {
      throw RunFailure.io("write to", path, e);
    }
  }

  private void load(String text) {
    JsonNode line;
    try {
      line = Json.MAPPER.readTree(text);
    } catch (JsonProcessingException cutShortAndSoNeverSent) {
      return;
    }
    String key = line.has("wall") ? "wall" : "clock";
    (line.has("wall") ? walls : moves)
        .computeIfAbsent(line.path("source").asText(), source -> new TreeMap<>())
        .merge(line.path("offset").asLong(), line.path(key).asLong(), Math::max);
  }

  /** The latest time that an earlier reader moved to at these offsets, both included; or null. */
  public Long moved(String source, long from, long to) {
    TreeMap<Long, Long> known = moves.get(source);
    return known == null || known.lastKey() < from
        ? null
        : known.subMap(from, true, to, true).values().stream().max(Long::compare).orElse(null);
  }

  /** The wall clock by which a record is judged: as it stood the first time. */
  public long wall(String source, long offset, long now, boolean doubtful) {
    Long first = walls.containsKey(source) ? walls.get(source).get(offset) : null;
    if (first == null && doubtful) {
      write(-1, source, offset, "wall", now);
    }
    return first == null ? now : first;
  }

  public void record(String source, long offset, long clock) {
    Line line = lines.get(source);
    boolean same = line != null && line.offset() == offset;
    if (!same || clock > line.clock()) {
      lines.put(
          source,
          new Line(offset, write(same ? line.at() : -1, source, offset, "clock", clock), clock));
    }
  }

  /** At that place, or with a negative one at the end. Gives the place. */
  private long write(long at, String source, long offset, String key, long time) {
    String text =
        "{\"format\":1,\"run\":%s,\"source\":%s,\"offset\":%s,\"%s\":%20s}\n"
            .formatted(Json.quote(run), Json.quote(source), offset, key, time);
    long place = at < 0 ? Retries.get("read", path, file::length) : at;
    return Retries.get(
        "write to",
        path,
        () -> {
          file.seek(place);
          file.write(text.getBytes(StandardCharsets.UTF_8));
          return place;
        });
  }

  @Override
  public void close() {
    RunFailure.tryRun("write to", path, file::close);
  }
}
