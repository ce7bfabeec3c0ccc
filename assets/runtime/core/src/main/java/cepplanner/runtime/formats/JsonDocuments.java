package cepplanner.runtime.formats;

import cepplanner.runtime.errors.RunFailure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/**
 * Makes JSON lines of an array of objects, or of objects over several lines. Each record stays on
 * the line where it begins, unless the one before it has that line.
 */
final class JsonDocuments extends Reader {
  private static final int PIECE = 1 << 16;

  private static final Pattern ARRAY_OR_INDENTED =
      Pattern.compile("[\\s\uFEFF]*+(\\[\\s*+[{\\]]|[\\[{]\\h*+(\\R|\\z))");
  private static final Pattern UNENDED_LINE =
      Pattern.compile("[\\s\uFEFF]*+\\{(?!.*},*\\h*+(\\R|\\z))");

  private enum Within {
    JSON,
    TEXT,
    ESCAPE,
    LINE_COMMENT,
    BLOCK_COMMENT
  }

  private final Reader input;
  private final String name;
  private final char[] piece = new char[PIECE];
  private final StringBuilder ready = new StringBuilder();
  private int given;
  private Within within = Within.JSON;
  private int depth;
  private char before;

  /** The line ends that have been read, and those that have been written. */
  private long read;

  private long written;

  private JsonDocuments(Reader input, String name) {
    this.input = input;
    this.name = name;
  }

  /** Any other file stays as it is, so that a broken line costs only itself. */
  static Reader ifNeeded(Reader text, String name) throws IOException {
    BufferedReader marked = new BufferedReader(text);
    char[] head = new char[PIECE];
    marked.mark(PIECE + 1);
    CharBuffer start = CharBuffer.wrap(head, 0, IOUtils.read(marked, head));
    marked.reset();
    boolean isNamedJson = FileNames.endsIn(FileNames.current(name), ".json");
    return ARRAY_OR_INDENTED.matcher(start).lookingAt()
            || (isNamedJson && UNENDED_LINE.matcher(start).lookingAt())
        ? new JsonDocuments(marked, name)
        : marked;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    while (given == ready.length()) {
      ready.setLength(0);
      given = 0;
      int count = input.read(piece);
      if (count < 0 && depth > 0) {
        throw unended();
      } else if (count < 0) {
        return -1;
      }
      for (int at = 0; at < count; at++) {
        take(piece[at]);
      }
    }
    int count = Math.min(length, ready.length() - given);
    ready.getChars(given, given + count, buffer, offset);
    given += count;
    return count;
  }

  private void take(char next) {
    char last = before;
    before = next;
    boolean endsLine = next == '\n' || next == '\r';
    read += endsLine && (last != '\r' || next != '\n') ? 1 : 0;
    if (within == Within.TEXT || within == Within.ESCAPE) {
      if (endsLine) {
        throw unended();
      }
      boolean isEscaped = within == Within.ESCAPE;
      within =
          !isEscaped && next == '"'
              ? Within.JSON
              : !isEscaped && next == '\\' ? Within.ESCAPE : Within.TEXT;
      ready.append(next);
    } else if (within == Within.JSON && next != '/' && (next != '*' || last != '/')) {
      outsideTexts(next);
    } else {
      if (within == Within.JSON && last == '/') {
        within = next == '/' ? Within.LINE_COMMENT : Within.BLOCK_COMMENT;
        before = ' ';
      } else if (within == Within.LINE_COMMENT
          ? endsLine
          : within == Within.BLOCK_COMMENT && last == '*' && next == '/') {
        within = Within.JSON;
        before = endsLine ? next : ' ';
      }
      ready.append(' ');
    }
  }

  private void outsideTexts(char next) {
    for (; depth == 0 && written < read; written++) {
      ready.append('\n');
    }
    if (" \t\n\r".indexOf(next) >= 0 || (depth == 0 && next == '\uFEFF')) {
      ready.append(' ');
      return;
    } else if (depth == 0 && "[],".indexOf(next) >= 0) {
      return;
    } else if (depth == 0 && next != '{') {
      throw unended();
    }
    depth += next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
    within = next == '"' ? Within.TEXT : Within.JSON;
    ready.append(next);
    if (depth == 0) {
      written++;
      ready.append('\n');
    }
  }

  private RunFailure unended() {
    return new RunFailure(
        "events",
        "the JSON from here on is no whole object",
        name + ":" + (written + 1),
        "look for a lost bracket or quote");
  }

  @Override
  public void close() throws IOException {
    input.close();
  }
}
