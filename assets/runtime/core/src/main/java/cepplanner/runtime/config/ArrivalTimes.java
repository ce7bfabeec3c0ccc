package cepplanner.runtime.config;

import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.JsonLinesFile;
import cepplanner.runtime.formats.LineReader;
import cepplanner.runtime.json.Json;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * When the lines of event files arrived, for streams whose time is "@arrival". The wall clock is
 * read once, before a run, so that every pass over the files sees the same times.
 */
public final class ArrivalTimes implements Serializable {
  public static final String FILE = "arrivals.jsonl";

  private static final long serialVersionUID = 1;

  /** This line and those after it, up to the next entry. A file's last line has an entry. */
  private record Entry(int format, String source, long line, long time) {}

  private final TreeMap<String, TreeMap<Long, Long>> times = new TreeMap<>();

  /** Reads a file through, and notes the time of each line that has none. */
  public void addNew(
      String source, Path file, String encoding, LineReader.Content content, Clock clock) {
    long known = times.containsKey(source) ? times.get(source).lastKey() : 0;
    try (LineReader text = new LineReader(file, source, encoding, content, note -> {})) {
      // Lines are only counted here, and those for a decoder need not be text.
      text.setLenient(true);
      long last = Long.MIN_VALUE;
      long line = 0;
      while (text.next() != null) {
        long now = clock.millis();
        if (++line > known && now > last) {
          add(source, line, now);
          last = now;
        }
      }
      if (line > known) {
        add(source, line, last);
      }
    } catch (IOException e) {
      throw RunFailure.io("read", file, e);
    }
  }

  public static ArrivalTimes read(Path file) {
    ArrivalTimes arrivals = new ArrivalTimes();
    JsonLinesFile.forEach(
        file,
        (line, json) -> {
          if (json.path("format").asInt() != 1 || !json.path("time").canConvertToLong()) {
            String help = "give the " + FILE + " that a run has written";
            throw new RunFailure(
                "arrivals", "this is no arrival of format 1", file + ":" + line, help);
          }
          arrivals.add(
              json.path("source").asText(), json.path("line").asLong(), json.get("time").asLong());
        });
    return arrivals;
  }

  private void add(String source, long line, long time) {
    times.computeIfAbsent(source, name -> new TreeMap<>()).put(line, time);
  }

  public long of(String source, long line) throws BadRecord {
    Map.Entry<Long, Long> known =
        times.containsKey(source) ? times.get(source).floorEntry(line) : null;
    if (known == null) {
      throw new BadRecord("its arrival is not in the file given with --arrivals");
    }
    return known.getValue();
  }

  /** What {@link #read} reads. */
  public byte[] bytes() {
    List<String> lines = new ArrayList<>();
    times.forEach(
        (source, known) ->
            known.forEach(
                (line, time) ->
                    lines.add(
                        Json.MAPPER.valueToTree(new Entry(1, source, line, time)).toString())));
    return (String.join("\n", lines) + "\n").getBytes(StandardCharsets.UTF_8);
  }
}
