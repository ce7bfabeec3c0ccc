package cepplanner.runtime.json;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.commons.io.function.Uncheck;

/**
 * JSON in UTF-8, put together from pieces that are made once and from values. That spares a
 * detection a generator's checks and copies.
 */
public final class JsonBytes {
  private static final int LONGEST_NUMBER = 20;

  /** An emoji stays one, since a set's members are sorted by their JSON. */
  private static final ObjectWriter TEXTS =
      Json.MAPPER.writer().with(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8);

  private byte[] bytes = new byte[128];
  private int size;

  /** A piece for {@link #raw}: the format, with each text in quotes. */
  public static byte[] piece(String format, String... texts) {
    Object[] quoted = Arrays.stream(texts).map(text -> new JsonBytes().string(text)).toArray();
    return format.formatted(quoted).getBytes(StandardCharsets.UTF_8);
  }

  public JsonBytes raw(byte[] piece) {
    reserve(piece.length);
    System.arraycopy(piece, 0, bytes, size, piece.length);
    size += piece.length;
    return this;
  }

  /** Of ASCII. */
  public JsonBytes raw(char mark) {
    reserve(1);
    bytes[size++] = (byte) mark;
    return this;
  }

  public JsonBytes number(long number) {
    reserve(LONGEST_NUMBER);
    size = NumberOutput.outputLong(number, bytes, size);
    return this;
  }

  public JsonBytes string(String text) {
    return openString(text).raw('"');
  }

  /** Leaves out the closing quote. Jackson writes any text that is not plain ASCII. */
  JsonBytes openString(String text) {
    reserve(text.length() + 1);
    int start = size + 1;
    bytes[size] = '"';
    for (int index = 0; index < text.length(); index++) {
      char each = text.charAt(index);
      if (each < ' ' || each > '~' || each == '"' || each == '\\') {
        raw(Uncheck.get(() -> TEXTS.writeValueAsBytes(text))).size--;
        return this;
      }
      bytes[start + index] = (byte) each;
    }
    size = start + text.length();
    return this;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), 2 * bytes.length));
    }
  }

  public void clear() {
    size = 0;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  @Override
  public String toString() {
    return new String(bytes, 0, size, StandardCharsets.UTF_8);
  }
}
