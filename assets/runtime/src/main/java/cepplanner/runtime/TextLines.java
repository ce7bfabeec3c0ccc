package cepplanner.runtime;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The lines of a file in UTF-8, UTF-16 or Windows-1252, one at a time and of bounded length. */
final class TextLines implements Closeable {
  /** Stands for bytes that are not text. Unlike U+FFFD, no real text holds it. */
  static final String UNDECODABLE = "\uFFFF";

  /** In bytes, or in the units of UTF-16. */
  static final int LONGEST = 4 << 20;

  private static final int HEAD_SIZE = 1 << 16;
  private static final int FEWEST_HEAD_LINES = 40;
  private static final int MOST_HEAD_LINES = 500;
  private static final Charset WINDOWS = Charset.forName("windows-1252");

  /** What Windows-1252 gives where it happens to be UTF-8, as a capital before a curly quote is. */
  private static final Pattern ACCIDENT =
      Pattern.compile("[\\x00-\\x7F\\u0180-\\u02FF\\u0700-\\u07FF]*+");

  /** Keeps every byte as it is, until the line's encoding is known. */
  private static final Charset BYTES = StandardCharsets.ISO_8859_1;

  /** Is told what had to be assumed about the file. */
  final Consumer<String> assumed;

  private final String name;
  private final Reader input;
  private final boolean decodes;
  private final CharsetDecoder utf8 = StandardCharsets.UTF_8.newDecoder();
  private final char[] buffer = new char[8192];
  private final List<String> head = new ArrayList<>();
  private int position;
  private int limit;
  private boolean afterReturn;
  private boolean hadUtf8;
  private boolean hadWindows;
  private long read;
  private long given;

  /** With `raw`, each character is one byte. */
  TextLines(Path path, String name, boolean raw, Consumer<String> assumed) throws IOException {
    this.name = name;
    this.assumed = assumed;
    InputStream bytes = new BufferedInputStream(Files.newInputStream(path));
    try {
      Charset charset = raw ? BYTES : unitsOf(bytes);
      decodes = !raw && charset == BYTES;
      input = new InputStreamReader(bytes, marking(charset));
      readHead();
    } catch (IOException | RunFailure e) {
      bytes.close();
      throw e;
    }
  }

  /** UTF-16 is known by its mark, or by the zeros of its first two characters. */
  private static Charset unitsOf(InputStream bytes) throws IOException {
    bytes.mark(4);
    String start = new String(bytes.readNBytes(4), BYTES);
    bytes.reset();
    if (start.matches("(?s)\u00FF\u00FE.*|[^\0]\0[^\0]\0")) {
      return StandardCharsets.UTF_16LE;
    }
    return start.matches("(?s)\u00FE\u00FF.*|\0[^\0]\0[^\0]") ? StandardCharsets.UTF_16BE : BYTES;
  }

  private static CharsetDecoder marking(Charset charset) {
    return charset
        .newDecoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .onUnmappableCharacter(CodingErrorAction.REPLACE)
        .replaceWith(UNDECODABLE);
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

  /** The first lines, which show a file's format, header and notation. */
  List<String> head() {
    return head;
  }

  /** The first line that is not blank, stripped; or "". */
  String first() {
    return head.stream().map(String::strip).filter(line -> !line.isEmpty()).findFirst().orElse("");
  }

  /** Null at the end. */
  String next() throws IOException {
    String line = given < head.size() ? head.get((int) given) : read();
    given += line == null ? 0 : 1;
    return line;
  }

  /** Of the line that {@link #next} last gave. */
  long number() {
    return given;
  }

  private String read() throws IOException {
    StringBuilder line = new StringBuilder();
    int bits = 0;
    while (position < limit || fill()) {
      position += afterReturn && buffer[position] == '\n' ? 1 : 0;
      afterReturn = false;
      int from = position;
      while (position < limit && buffer[position] != '\n' && buffer[position] != '\r') {
        bits |= buffer[position++];
      }
      line.append(buffer, from, position - from);
      if (line.length() > LONGEST) {
        String place = name + ":" + (read + 1);
        throw new RunFailure(
            "events", "this line is longer than 4 MB", place, "put one record on each line");
      }
      if (position < limit) {
        afterReturn = buffer[position++] == '\r';
        return text(line.toString(), bits);
      }
    }
    return line.isEmpty() ? null : text(line.toString(), bits);
  }

  private boolean fill() throws IOException {
    position = 0;
    limit = input.read(buffer);
    return limit > 0;
  }

  private String text(String units, int bits) throws IOException {
    read++;
    String text = decodes && bits > 127 ? decode(units.getBytes(BYTES)) : units;
    // Joined files have a byte order mark in the middle.
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  /** What is not UTF-8 is Windows-1252, unless the file has had UTF-8: then it is damage. */
  private String decode(byte[] bytes) throws IOException {
    CharBuffer sound = CharBuffer.allocate(bytes.length);
    boolean broken = utf8.reset().decode(ByteBuffer.wrap(bytes), sound, true).isError();
    String text = sound.flip().toString();
    hadUtf8 = hadUtf8 || (!hadWindows && text.chars().anyMatch(c -> c > 127));
    if (!broken && !(hadWindows && ACCIDENT.matcher(text).matches())) {
      return text;
    }
    if (!hadUtf8 && !hadWindows) {
      hadWindows = true;
      assumed.accept("line " + read + " is not UTF-8, and is read as Windows-1252");
    }
    return marking(hadUtf8 ? StandardCharsets.UTF_8 : WINDOWS)
        .decode(ByteBuffer.wrap(bytes))
        .toString();
  }

  @Override
  public void close() throws IOException {
    input.close();
  }
}
