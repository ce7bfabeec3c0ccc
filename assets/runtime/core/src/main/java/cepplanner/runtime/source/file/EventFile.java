package cepplanner.runtime.source.file;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.formats.LineReader;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.source.RecordParser;
import cepplanner.runtime.source.RecordReader;
import cepplanner.runtime.source.RecordReader.Broken;
import cepplanner.runtime.source.RecordReader.Entry;
import cepplanner.runtime.source.SourceContext;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A file of events: finds such files, and tells their format and stream. */
public record EventFile(String name, String path) implements Serializable {
  private static final String JSON_LINES = "(?is).*\\.(jsonl|ndjson)";
  private static final String CSV = "(?is).*\\.(csv|tsv)";

  private static final Pattern COMMENT = Pattern.compile("(?s)\\s*(//.*|/\\*(?>.*?\\*/)\\s*)");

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

  /** `notes` are about its header; what is assumed may turn up at any line. */
  public RecordReader open(SourceContext context, Consumer<String> notes) {
    StreamTypes types = context.types();
    StreamType decoded = decodedAs(types);
    boolean raw = decoded != null && decoded.decoder().takesBytes();
    Notation stated = context.config().notation();
    boolean recovers = context.config().recovers();
    LineReader text = null;
    try {
      text = new LineReader(Path.of(path), name, stated.encoding(), raw, context.assuming(name));
      if (decoded == null && isCsv(text)) {
        CsvReader csv = new CsvReader(text, stream(types), types, stated, notes);
        return new FileRecordReader(text, csv::next, csv.dialect, recovers);
      }
      Supplier<Entry> lines =
          decoded == null ? jsonLines(text, types) : rawLines(text, decoded, types);
      Dialect dialect = Dialect.ofFile(stated, text, null, Map.of());
      return new FileRecordReader(text, lines, dialect, recovers);
    } catch (IOException e) {
      throw RunFailure.io("read", path, e);
    } catch (RunFailure e) {
      IOUtils.closeQuietly(text);
      throw e;
    }
  }

  private boolean isCsv(LineReader text) {
    String first = text.first();
    if (first.startsWith("PK\3\4") || text.head().stream().anyMatch(line -> line.contains("\0"))) {
      String help =
          "unpack it, or save it in UTF-8; UTF-16 without a mark needs --encoding utf-16le";
      throw new RunFailure("encoding", "this is not a text file", name, help);
    }
    boolean json =
        name.matches(JSON_LINES) || (!name.matches(CSV) && first.matches("(?s)([{\\[]|/[/*]).*"));
    return !json && !first.isEmpty();
  }

  private Supplier<Entry> jsonLines(LineReader text, StreamTypes types) {
    if (text.first().matches("(?s)\\[\\s*(\\{.*)?|\\{")) {
      text.checkHead();
      throw new RunFailure(
          "events",
          "this is a JSON array or indented JSON, and not one object on each line",
          name + ":1",
          "convert it with `jq -c '.[]'` for an array, or `jq -c .`");
    }
    RecordParser parser = new RecordParser(types, stream(types), "the file is not named after one");
    return () -> {
      String line = text.nextUnless(each -> each.isBlank() || COMMENT.matcher(each).matches());
      return line == null ? null : parser.json(text.number(), line);
    };
  }

  private static Supplier<Entry> rawLines(LineReader text, StreamType stream, StreamTypes types) {
    RecordParser parser = new RecordParser(types, stream, null);
    Charset charset =
        stream.decoder().takesBytes() ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_8;
    return () -> {
      String line = text.nextUnless(String::isEmpty);
      if (line != null && line.contains(Encodings.MISFIT)) {
        return Broken.undecodable(text.number(), line);
      }
      return line == null ? null : parser.decoded(text.number(), line.getBytes(charset));
    };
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
