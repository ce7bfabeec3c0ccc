package cepplanner.runtime;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A file of events: finds such files, and tells their encoding, format and stream. */
record EventFile(String name, String path) implements Serializable {
  /** Stands for bytes that are not text. Unlike U+FFFD, no real text holds it. */
  static final String UNDECODABLE = "\uFFFF";

  private static final int SAMPLE = 1 << 16;
  private static final String JSON_LINES = "(?is).*\\.(jsonl|ndjson)";
  private static final String CSV = "(?is).*\\.(csv|tsv)";

  /** The file itself, or the event files of a folder by name. */
  static List<EventFile> find(Path events, Manifest manifest, Consumer<String> notes) {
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
        if (name.startsWith(".")) {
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
    String start = stream.name() + ".";
    return stream.decoder() != null
        && (file + ".").regionMatches(true, 0, start, 0, start.length());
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

  Records open(StreamTypes types, CellNumbers.Mark mark, Consumer<String> notes)
      throws IOException {
    StreamType decoded = decodedAs(types);
    if (decoded != null) {
      return new DecodedLines(this, decoded, types);
    }
    String sample = sample();
    if (sample.indexOf('\0') >= 0 || sample.startsWith("PK\3\4")) {
      String help = "unpack it, or save it as CSV or JSON lines in UTF-8";
      throw new RunFailure("events", "this is not a text file", name, help);
    }
    boolean json =
        name.matches(JSON_LINES) || (!name.matches(CSV) && sample.matches("(?s)\\s*[{\\[].*"));
    return json || sample.isBlank()
        ? new JsonLines(this, sample, types)
        : new CsvRecords(this, sample, types, mark, notes);
  }

  /** The stream that the file is named after, or null. */
  StreamType stream(StreamTypes types) {
    String stem = name.replaceFirst("\\.[^.]*$", "");
    List<StreamType> alike =
        types.all().stream().filter(type -> type.name().equalsIgnoreCase(stem)).toList();
    return alike.size() == 1 ? alike.get(0) : types.get(stem);
  }

  private String sample() throws IOException {
    StringBuilder sample = new StringBuilder();
    try (BufferedReader text = text()) {
      for (int c; sample.length() < SAMPLE && (c = text.read()) >= 0; ) {
        sample.append((char) c);
      }
    }
    return sample.toString();
  }

  BufferedReader text() throws IOException {
    CharsetDecoder decoder =
        charset()
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith(UNDECODABLE);
    BufferedReader text =
        new BufferedReader(new InputStreamReader(Files.newInputStream(Path.of(path)), decoder));
    text.mark(1);
    if (text.read() != '\uFEFF') {
      text.reset();
    }
    return text;
  }

  /** UTF-16 by its mark; Windows-1252 for a spreadsheet's file without any UTF-8; else UTF-8. */
  private Charset charset() throws IOException {
    byte[] head;
    try (InputStream in = Files.newInputStream(Path.of(path))) {
      head = in.readNBytes(SAMPLE);
    }
    String bytes = new String(head, StandardCharsets.ISO_8859_1);
    if (bytes.startsWith("\u00FF\u00FE") || bytes.startsWith("\u00FE\u00FF")) {
      return StandardCharsets.UTF_16;
    }
    CharBuffer decoded = CharBuffer.allocate(SAMPLE);
    boolean broken =
        StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(head), decoded, false).isError();
    boolean someUtf8 = decoded.flip().chars().anyMatch(c -> c > 127);
    return broken && !someUtf8 && name.matches(CSV)
        ? Charset.forName("windows-1252")
        : StandardCharsets.UTF_8;
  }
}
