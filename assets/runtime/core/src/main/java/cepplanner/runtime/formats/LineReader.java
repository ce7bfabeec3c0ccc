package cepplanner.runtime.formats;

import cepplanner.runtime.errors.RunFailure;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.IOUtils;

/** The lines of a file, one at a time and of bounded length. */
public final class LineReader implements Closeable {
  /** In the units of UTF-16. */
  public static final int LONGEST = 4 << 20;

  private static final int HEAD_SIZE = 1 << 16;
  private static final int FEWEST_HEAD_LINES = 40;
  private static final int MOST_HEAD_LINES = 500;

  /** So many lines that are valid UTF-8 as well, before any that is not, are no accident. */
  private static final int MOST_DOUBTS = 20;

  /** Is told what had to be assumed about the file. */
  final Consumer<String> assumed;

  /** Whether a line is given even if its bytes do not fit. */
  private boolean lenient;

  private final String name;
  private final BufferedReader input;

  /** Null where each character is one byte. */
  private final Charset charset;

  private final List<String> head = new ArrayList<>();

  private long read;
  private long given;

  /** The lines that are valid UTF-8 as well. Null once a line has borne out the encoding. */
  private List<Long> doubts;

  /** How much has been decoded since the last line. */
  private long decoded;

  /** Ends the text within a line that is far too long, since reading it whole could fill memory. */
  private final class Bounded extends FilterReader {
    Bounded(Reader text) {
      super(text);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      int count = decoded > 2 * LONGEST ? -1 : super.read(buffer, offset, length);
      decoded += count;
      return count;
    }
  }

  /** What a file's lines are taken for. */
  public enum Content {
    /** Each character is one byte. */
    BYTES,
    TEXT,
    /** Text, in which a JSON object makes one line however it is laid out. */
    RECORDS
  }

  /** `encoding` may be null. A file whose name ends in `.gz` is unpacked. */
  public LineReader(
      Path path, String name, String encoding, Content content, Consumer<String> assumed)
      throws IOException {
    this.name = name;
    this.assumed = assumed;
    InputStream bytes = Files.newInputStream(path);
    boolean raw = content == Content.BYTES;
    try {
      bytes = FileNames.endsIn(name, ".gz") ? new GZIPInputStream(bytes, HEAD_SIZE) : bytes;
      InputStreamReader text =
          raw
              ? new InputStreamReader(bytes, StandardCharsets.ISO_8859_1)
              : Encodings.reader(bytes, encoding);
      charset = raw ? null : Charset.forName(text.getEncoding());
      Reader lines = content == Content.RECORDS ? JsonDocuments.ifNeeded(text, name) : text;
      input = new BufferedReader(new Bounded(lines));
      doubts = raw || Encodings.isUnicode(charset) ? null : new ArrayList<>();
      readHead();
    } catch (IOException | RunFailure e) {
      bytes.close();
      throw e;
    }
  }

  private void readHead() throws IOException {
    long size = 0;
    while (head.size() < MOST_HEAD_LINES
        && size < (head.size() < FEWEST_HEAD_LINES ? LONGEST : HEAD_SIZE)) {
      String line = read();
      if (line == null) {
        return;
      }
      head.add(line);
      size += line.length();
    }
  }

  public String name() {
    return name;
  }

  public void setLenient(boolean lenient) {
    this.lenient = lenient;
  }

  /** The first lines, which show a file's format, header and notation. */
  public List<String> head() {
    return head;
  }

  /** The first line that is not blank, stripped; or "". */
  public String first() {
    return head.stream().map(String::strip).filter(line -> !line.isEmpty()).findFirst().orElse("");
  }

  /** Null at the end. */
  public String next() {
    String line;
    try {
      line = given < head.size() ? head.get((int) given) : read();
    } catch (IOException e) {
      throw RunFailure.io("read", name, e);
    }
    if (line != null) {
      requireFit(++given, line);
    }
    return line;
  }

  /** The next line that is not passed over, or null. */
  public String nextUnless(Predicate<String> passedOver) {
    String line = next();
    while (line != null && passedOver.test(line)) {
      line = next();
    }
    return line;
  }

  /** Fails on the first of those lines whose bytes do not fit. */
  public void checkHead() {
    for (int index = 0; index < head.size(); index++) {
      requireFit(index + 1, head.get(index));
    }
  }

  private void requireFit(long number, String line) {
    if (!lenient && charset != null && !Encodings.fits(line, charset)) {
      throw new RunFailure(
          "encoding",
          "this line is not " + charset,
          name + ":" + number,
          "name the file's encoding, such as `--encoding windows-1250` or"
              + " `\"encoding\": {\"events\": \"windows-1250\"}` in data.json; or save it as UTF-8");
    }
  }

  /** Of the line that {@link #next} last gave. */
  public long number() {
    return given;
  }

  private String read() throws IOException {
    String line = input.readLine();
    if (line == null) {
      if (doubts != null && !doubts.isEmpty()) {
        throw twoReadings();
      }
      return null;
    }
    decoded = 0;
    read++;
    if (line.length() > LONGEST) {
      String help = "put one record on each line";
      throw new RunFailure("events", "this line is longer than 4 MB", name + ":" + read, help);
    }
    if (doubts != null && line.chars().anyMatch(c -> c > 127)) {
      weigh(line);
    }
    // Joined files have a byte order mark in the middle.
    return line.startsWith("\uFEFF") ? line.substring(1) : line;
  }

  /** Nearly any bytes fit a code page, so a file in UTF-8 would be misread unnoticed. */
  private void weigh(String line) {
    if (!Encodings.fits(line, charset)
        || new String(line.getBytes(charset), StandardCharsets.UTF_8).contains("\uFFFD")) {
      doubts = null;
    } else if (doubts.add(read) && doubts.size() == MOST_DOUBTS) {
      throw twoReadings();
    }
  }

  private RunFailure twoReadings() {
    return new RunFailure(
        "encoding",
        "this file is valid UTF-8, but is said to be " + charset,
        name + ":" + doubts.get(0),
        "name utf-8 for the events; if it is not that, convert it to UTF-8");
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(input);
  }
}
