package cepplanner.runtime.binding;

import com.fasterxml.jackson.core.io.NumberInput;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * The tokens of a flat record, in valid UTF-8. It knows only the plainest JSON, without escapes or
 * exponents, and gives null for the rest.
 */
final class FlatScanner {
  /** Without an exponent, a number of this length is in the range of a double. */
  private static final int LONGEST_NUMBER = 30;

  private static final byte[] TRUE = {'t', 'r', 'u', 'e'};
  private static final byte[] FALSE = {'f', 'a', 'l', 's', 'e'};
  private static final byte[] NULL = {'n', 'u', 'l', 'l'};

  private final byte[] json;
  private int at;

  FlatScanner(byte[] json) {
    this.json = json;
  }

  /** The byte after any white space, or 0 at the end. */
  private int peek() {
    for (; at < json.length; at++) {
      byte next = json[at];
      if (next > ' ' || (next != ' ' && next != '\t' && next != '\r' && next != '\n')) {
        return next;
      }
    }
    return 0;
  }

  /** Passes the brace, if nothing comes before it. */
  boolean opens() {
    at = 1;
    return json.length > 0 && json[0] == '{';
  }

  boolean isAtEnd() {
    return peek() == 0 && at == json.length;
  }

  /** Passes it if it comes next. */
  boolean takes(char mark) {
    boolean isNext = peek() == mark;
    at += isNext ? 1 : 0;
    return isNext;
  }

  boolean takes(byte[] token) {
    peek();
    int end = at + token.length;
    boolean isNext = end <= json.length && Arrays.equals(json, at, end, token, 0, token.length);
    at = isNext ? end : at;
    return isNext;
  }

  /** Null unless the next value is just of that type. A null type takes any plain value. */
  Object value(Class<?> type) {
    if (type == String.class) {
      return text();
    } else if (type == long.class || type == Long.class) {
      return whole();
    } else if (type == double.class || type == Double.class) {
      return decimal();
    } else if (type == int.class || type == Integer.class) {
      Long whole = whole();
      return whole != null && whole == whole.intValue() ? Integer.valueOf(whole.intValue()) : null;
    } else if (takes(TRUE)) {
      return true;
    } else if (takes(FALSE)) {
      return false;
    } else if (type != null) {
      return null;
    }
    return takes(NULL) ? NULL : peek() == '"' ? text() : decimal();
  }

  String text() {
    if (!takes('"')) {
      return null;
    }
    for (int start = at, end = start; end < json.length; end++) {
      int next = json[end] & 0xFF;
      if (next == '"') {
        at = end + 1;
        return new String(json, start, end - start, StandardCharsets.UTF_8);
      } else if (next < ' ' || next == '\\') {
        break;
      }
    }
    return null;
  }

  private Long whole() {
    boolean isNegative = peek() == '-';
    int start = at + (isNegative ? 1 : 0);
    if (!takesWholePart(start) || at - start > 19) {
      return null;
    }
    long value = 0;
    for (int place = start; place < at; place++) {
      value = 10 * value + (json[place] - '0');
    }
    // Nineteen digits can wrap around only once.
    return value < 0 ? null : Long.valueOf(isNegative ? -value : value);
  }

  private Double decimal() {
    boolean isNegative = peek() == '-';
    int start = at;
    if (!takesWholePart(start + (isNegative ? 1 : 0))
        || (at < json.length && json[at] == '.' && !takesDigits(at + 1))
        || at - start > LONGEST_NUMBER) {
      return null;
    }
    String text = new String(json, start, at - start, StandardCharsets.ISO_8859_1);
    double value = NumberInput.parseDouble(text, true);
    // A binding makes 0.0 of -0.0.
    return value == 0 && isNegative ? null : Double.valueOf(value);
  }

  private boolean takesWholePart(int start) {
    return takesDigits(start) && (json[start] != '0' || at == start + 1);
  }

  private boolean takesDigits(int start) {
    int end = start;
    while (end < json.length && json[end] >= '0' && json[end] <= '9') {
      end++;
    }
    at = end;
    return end > start;
  }
}
