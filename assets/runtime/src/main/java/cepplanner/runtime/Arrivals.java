package cepplanner.runtime;

import cepplanner.runtime.state.Disk;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * When the lines of event files arrived, for streams whose time is "@arrival". The wall clock is
 * read once, before a run, so that every pass over the files sees the same times.
 */
final class Arrivals implements Serializable {
  static final String FILE = "arrivals.jsonl";

  private static final long serialVersionUID = 1;

  /** This line and those after it, up to the next entry. A file's last line has an entry. */
  private record Entry(int format, String source, long line, long time) {}

  private final TreeMap<String, TreeMap<Long, Long>> times = new TreeMap<>();

  /** Reads the files through, and notes the time of each line that has none. */
  void addNew(List<EventFile> files, String encoding) {
    for (EventFile file : files) {
      long known = times.containsKey(file.name()) ? times.get(file.name()).lastKey() : 0;
      try (TextLines text =
          new TextLines(Path.of(file.path()), file.name(), encoding, false, note -> {})) {
        // Lines are only counted here, and those for a decoder need not be text.
        text.lenient = true;
        long last = Long.MIN_VALUE;
        long line = 0;
        while (text.next() != null) {
          long now = System.currentTimeMillis();
          if (++line > known && now > last) {
            add(file.name(), line, now);
            last = now;
          }
        }
        if (line > known) {
          add(file.name(), line, last);
        }
      } catch (IOException e) {
        throw RunFailure.io("read", file.path(), e);
      }
    }
  }

  static Arrivals read(Path file) {
    Arrivals arrivals = new Arrivals();
    JsonFile.forEach(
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

  long of(String source, long line) throws BadRecord {
    Map.Entry<Long, Long> known =
        times.containsKey(source) ? times.get(source).floorEntry(line) : null;
    if (known == null) {
      throw new BadRecord("its arrival is not in the file given with --arrivals");
    }
    return known.getValue();
  }

  void write(Path folder) {
    List<String> lines = new ArrayList<>();
    times.forEach(
        (source, known) ->
            known.forEach(
                (line, time) ->
                    lines.add(
                        Json.MAPPER.valueToTree(new Entry(1, source, line, time)).toString())));
    Disk.store(
        folder.resolve(FILE), (String.join("\n", lines) + "\n").getBytes(StandardCharsets.UTF_8));
  }
}
