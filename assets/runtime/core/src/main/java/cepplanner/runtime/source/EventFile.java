package cepplanner.runtime.source;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.LineReader;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.manifest.Manifest;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A file of events: finds such files, and tells their format and stream. */
public record EventFile(String name, String path) implements Serializable {
  private static final String JSON_LINES = "(?is).*\\.(jsonl|ndjson)";
  private static final String CSV = "(?is).*\\.(csv|tsv)";

  /** The file itself, or the event files of a folder by name. */
  public static List<EventFile> find(Path events, Manifest manifest, Consumer<String> notes) {
    if (Files.isRegularFile(events)) {
      return List.of(of(events));
    }
    if (Files.exists(events) && !Files.isDirectory(events)) {
      String help = "events are read more than once, so save them to a file";
      throw new RunFailure("events", events + " is neither a file nor a folder", null, help);
    }
    List<EventFile> files = new ArrayList<>();
    try (Stream<Path> listing = Files.list(events)) {
      for (Path path : listing.sorted().toList()) {
        String name = path.getFileName().toString();
        // A spreadsheet keeps a file such as ~$trip.csv beside one that is open.
        if (name.startsWith(".") || name.startsWith("~$")) {
          continue;
        }
        boolean decoded = manifest.streams().stream().anyMatch(each -> decodes(each, name));
        if (!Files.isDirectory(path)
            && (decoded || name.matches(JSON_LINES) || name.matches(CSV))) {
          files.add(of(path));
        } else {
          notes.accept(path + " is not read: it is no .jsonl or .csv file");
        }
      }
    } catch (IOException e) {
      throw RunFailure.io("read", events, e);
    }
    if (files.isEmpty()) {
      throw new RunFailure("events", events + " holds no .jsonl or .csv file", null, null);
    }
    files.sort(Comparator.comparing(EventFile::name));
    return files;
  }

  /** Logs are rotated: `access.log`, `access.log.1`. */
  private static boolean decodes(Manifest.Stream stream, String file) {
    String start = composed(stream.name()) + ".";
    return stream.decoder() != null
        && (composed(file) + ".").regionMatches(true, 0, start, 0, start.length());
  }

  /** The stream whose decoder reads this file, or null. */
  private StreamType decodedAs(StreamTypes types) {
    List<StreamType> decoded =
        types.all().stream().filter(each -> each.stream().decoder() != null).toList();
    boolean obvious =
        !name.matches(JSON_LINES)
            && !name.matches(CSV)
            && decoded.stream().map(each -> each.stream().decoder()).distinct().count() == 1;
    return decoded.stream()
        .filter(each -> decodes(each.stream(), name))
        .max(Comparator.comparingInt(each -> each.name().length()))
        .orElse(obvious ? decoded.get(0) : null);
  }

  private static EventFile of(Path path) {
    return new EventFile(path.getFileName().toString(), path.toAbsolutePath().toString());
  }

  /** `notes` are about its header; what is `assumed` may turn up at any line. */
  RecordReader open(
      StreamTypes types, RunConfig settings, Consumer<String> notes, Consumer<String> assumed)
      throws IOException {
    StreamType decoded = decodedAs(types);
    Notation stated = settings.notation();
    boolean raw = decoded != null && decoded.decoder().takesBytes();
    LineReader text = new LineReader(Path.of(path), name, stated.encoding(), raw, assumed);
    try {
      RecordReader records =
          decoded != null
              ? new RawLineReader(text, decoded, types, stated)
              : records(text, types, stated, notes);
      return settings.recovers() ? new SeekableRecords(name, records, text) : records;
    } catch (RunFailure e) {
      text.close();
      throw e;
    }
  }

  private RecordReader records(
      LineReader text, StreamTypes types, Notation stated, Consumer<String> notes)
      throws IOException {
    String first = text.first();
    if (first.startsWith("PK\3\4") || text.head().stream().anyMatch(line -> line.contains("\0"))) {
      String help =
          "unpack it, or save it in UTF-8; UTF-16 without a mark needs --encoding utf-16le";
      throw new RunFailure("encoding", "this is not a text file", name, help);
    }
    boolean json =
        name.matches(JSON_LINES) || (!name.matches(CSV) && first.matches("(?s)([{\\[]|/[/*]).*"));
    try {
      return json || first.isEmpty()
          ? new JsonLinesReader(this, text, types, stated)
          : new CsvReader(this, text, types, stated, notes);
    } catch (RunFailure e) {
      // A title that was not decoded matches no field.
      text.checkHead();
      throw e;
    }
  }

  /** The stream that the file is named after, or null. */
  public StreamType stream(StreamTypes types) {
    String stem = composed(name.replaceFirst("\\.[^.]*$", ""));
    List<StreamType> alike =
        types.all().stream().filter(type -> composed(type.name()).equalsIgnoreCase(stem)).toList();
    return alike.size() == 1 ? alike.get(0) : types.get(stem);
  }

  /** macOS writes an accent in a file's name as a character of its own. */
  private static String composed(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFC);
  }
}
