package cepplanner.runtime.source.file;

import static cepplanner.runtime.formats.ReservedKeys.STREAM;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.formats.FileNames;
import cepplanner.runtime.formats.LineReader;
import cepplanner.runtime.formats.LineReader.Content;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.json.Json;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A file of events: finds such files, and tells their format and stream. */
public record EventFile(String name, String path) implements Serializable {
  private static final String JSON_LINES = "(?is).*\\.(jsonl|ndjson)";
  private static final String CSV = "(?is).*\\.(csv|tsv)";

  private static final String JSON = "(?is).*\\.json";
  private static final String OURS = "(data|cluster|stats|plan)\\.json";

  /** Unlike gzip, these are not unpacked. */
  private static final Pattern PACKED =
      Pattern.compile("(?is)(.*)\\.(zip|bz2|xz|zst|lz4|7z|tgz|z)");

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
        Matcher packed = PACKED.matcher(name);
        if (packed.matches() && holdsEvents(packed.group(1), manifest)) {
          String help = "unpack it, or pack it with gzip";
          throw new RunFailure("events", "this file is packed, but not by gzip", name, help);
        } else if (!Files.isDirectory(path) && holdsEvents(name, manifest)) {
          files.add(of(path));
        } else {
          notes.accept(path + " is not read: it is no .jsonl, .json or .csv file");
        }
      }
    } catch (IOException e) {
      throw RunFailure.io("read", events, e);
    }
    if (files.isEmpty()) {
      throw new RunFailure("events", events + " holds no .jsonl, .json or .csv file", null, null);
    }
    files.sort(Comparator.comparing(EventFile::name, FileNames::compare));
    return files;
  }

  private static boolean holdsEvents(String name, Manifest manifest) {
    return manifest.streams().stream().anyMatch(each -> decodes(each, name) || lists(each, name))
        || (hasKnownEnding(name) && !name.matches(OURS));
  }

  private static boolean hasKnownEnding(String name) {
    return Stream.of(JSON_LINES, JSON, CSV).anyMatch(FileNames.current(name)::matches);
  }

  /** Whether it is among the stream's `files`. */
  private static boolean lists(Manifest.Stream stream, String file) {
    return stream.files().stream()
        .map(own -> "(?isu)" + Pattern.quote(composed(own)).replace("*", "\\E.*\\Q"))
        .anyMatch(
            own -> composed(file).matches(own) || composed(FileNames.current(file)).matches(own));
  }

  /** Logs are named after their stream: `access.log`, `access.log.1`. */
  private static boolean decodes(Manifest.Stream stream, String file) {
    String start = composed(stream.name()) + ".";
    return stream.decoder() != null
        && (lists(stream, file)
            || (composed(file) + ".").regionMatches(true, 0, start, 0, start.length()));
  }

  /** The stream whose decoder reads this file, or null. */
  private Manifest.Stream decodedAs(List<Manifest.Stream> streams) {
    List<Manifest.Stream> decoded =
        streams.stream().filter(each -> each.decoder() != null).toList();
    boolean obvious =
        !hasKnownEnding(name)
            && streams.stream().noneMatch(each -> lists(each, name))
            && decoded.stream().map(Manifest.Stream::decoder).distinct().count() == 1;
    return decoded.stream()
        .filter(each -> decodes(each, name))
        .max(Comparator.comparingInt(each -> each.name().length()))
        .orElse(obvious ? decoded.get(0) : null);
  }

  public boolean isDecoded(Manifest manifest) {
    return decodedAs(manifest.streams()) != null;
  }

  private static EventFile of(Path path) {
    return new EventFile(path.getFileName().toString(), path.toAbsolutePath().toString());
  }

  /** `notes` are about its header; what is assumed may turn up at any line. */
  public RecordReader open(SourceContext context, Consumer<String> notes) {
    StreamTypes types = context.types();
    Manifest.Stream own = decodedAs(types.all().stream().map(StreamType::stream).toList());
    StreamType decoded = own == null ? null : types.get(own.name());
    Content content =
        decoded == null
            ? Content.RECORDS
            : decoded.decoder().takesBytes() ? Content.BYTES : Content.TEXT;
    Notation stated = context.config().notation();
    boolean recovers = context.config().recovers();
    LineReader text = null;
    try {
      text =
          new LineReader(Path.of(path), name, stated.encoding(), content, context.assuming(name));
      if (decoded == null && isCsv(text)) {
        StreamType stream = stream(types);
        stream =
            stream == null ? guess(types, CsvReader.possibleHeaders(text), true, notes) : stream;
        CsvReader csv = new CsvReader(text, stream, types, stated, notes);
        return new FileRecordReader(text, csv::next, csv.dialect, recovers);
      }
      Supplier<Entry> lines =
          decoded == null ? json(text, types, notes) : rawLines(text, decoded, types);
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
    String current = FileNames.current(name);
    boolean json =
        current.matches(JSON_LINES)
            || current.matches(JSON)
            || (!current.matches(CSV) && first.matches("(?s)([{\\[]|/[/*]).*"));
    return !json && !first.isEmpty();
  }

  private Supplier<Entry> json(LineReader text, StreamTypes types, Consumer<String> notes) {
    StreamType stream = stream(types);
    if (stream == null) {
      List<String> keys = JsonReader.keys(text);
      stream = guess(types, List.of(keys), false, notes);
      if (stream == null
          && FileNames.current(name).matches(JSON)
          && keys.stream().noneMatch(key -> key.startsWith("@"))) {
        notes.accept(name + ": this file is not read: its keys fit no stream");
        return () -> null;
      }
    }
    return new JsonReader(text, stream, types)::next;
  }

  /** The stream that the columns show, or null. `rows` are those that may have their titles. */
  private StreamType guess(
      StreamTypes types, List<List<String>> rows, boolean mayBeWide, Consumer<String> notes) {
    String type = types.derived().stream().filter(stem()::equalsIgnoreCase).findAny().orElse(null);
    if (type != null && rows.stream().noneMatch(row -> row.contains(STREAM))) {
      throw new RunFailure(
          "events",
          "this file is named after " + type + ", which rules insert, and which is no stream",
          name,
          ("list it under \"streams\" in data.json, or without that list add \"driver_inserts\": [%s];"
                  + " or move the file")
              .formatted(Json.quote(type)));
    }
    List<StreamType> fitting = StreamGuess.of(types, stem(), rows, mayBeWide);
    String names =
        fitting.stream()
            .map(each -> "`" + each.name() + "`")
            .sorted()
            .collect(Collectors.joining(", "));
    if (fitting.size() > 1) {
      throw new RunFailure(
          "ambiguous-stream",
          "its columns fit " + Json.shorten(names, 400),
          name,
          "name the file after its stream, or add to that stream in data.json: \"files\": [%s]"
              .formatted(Json.quote(name)));
    }
    fitting.forEach(
        only -> notes.accept(name + ": this file is read as " + names + ", by its columns"));
    return fitting.isEmpty() ? null : fitting.get(0);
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

  private String stem() {
    return composed(FileNames.current(name).replaceFirst("\\.[^.]*$", ""));
  }

  /** The stream that lists the file or that it is named after, or null. */
  public StreamType stream(StreamTypes types) {
    for (StreamType type : types.all()) {
      if (lists(type.stream(), name)) {
        return type;
      }
    }
    String stem = stem();
    List<StreamType> alike =
        types.all().stream().filter(type -> composed(type.name()).equalsIgnoreCase(stem)).toList();
    return alike.size() == 1 ? alike.get(0) : types.get(stem);
  }

  /** macOS writes an accent in a file's name as a character of its own. */
  private static String composed(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFC);
  }
}
