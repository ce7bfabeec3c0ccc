package cepplanner.runtime.formats;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BOMInputStream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** From bytes to text: in UTF-8, or as a byte-order mark says, or in the encoding that is named. */
public final class Encodings {
  /** Stands for bytes that do not fit. Unlike U+FFFD, no real text holds it. */
  public static final String MISFIT = "\uFFFF";

  /** The planner reads the same table, so that a label means the same there. */
  private static final List<List<String>> TABLE =
      IOUtils.readLines(Encodings.class.getResourceAsStream("encodings.txt"), "UTF-8").stream()
          .filter(line -> !line.startsWith("#"))
          .map(line -> List.of(line.split(" ")))
          .toList();

  private Encodings() {}

  private static List<String> row(String label) {
    String lower = label.strip().toLowerCase(Locale.ROOT);
    return TABLE.stream()
        .filter(row -> row.lastIndexOf(lower) > 0)
        .findAny()
        .orElseThrow(
            () ->
                new TypeConversionException(
                    "write a known encoding, such as utf-8, windows-1250, iso-8859-2 or shift_jis"));
  }

  /** From any label of an encoding to its name. */
  public static final class Name implements ITypeConverter<String> {

    @Override
    public String convert(String label) {
      return row(label).get(1);
    }
  }

  /** UTF-8 for null. */
  public static Charset charset(String label) {
    return label == null ? StandardCharsets.UTF_8 : Charset.forName(row(label).get(0));
  }

  /** A file's text, with {@link #MISFIT} for what does not fit. `label` may be null. */
  public static InputStreamReader reader(InputStream bytes, String label) throws IOException {
    BOMInputStream marked =
        BOMInputStream.builder()
            .setInputStream(bytes)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset charset =
        marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : charset(label);
    return new InputStreamReader(marked, decoder(charset));
  }

  /** With {@link #MISFIT} for what does not fit. */
  public static String decode(byte[] bytes, Charset charset) {
    return Uncheck.get(() -> decoder(charset).decode(ByteBuffer.wrap(bytes))).toString();
  }

  private static CharsetDecoder decoder(Charset charset) {
    return charset
        .newDecoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .onUnmappableCharacter(CodingErrorAction.REPLACE)
        .replaceWith(MISFIT);
  }

  static boolean isUnicode(Charset charset) {
    return charset.name().startsWith("UTF-");
  }

  /** Decoders give controls or private characters for bytes that a code page lacks. */
  public static boolean fits(String text, Charset charset) {
    return !text.contains(MISFIT)
        && (isUnicode(charset)
            || text.chars()
                .noneMatch(c -> (c >= 0x80 && c <= 0x9F) || (c >= 0xE000 && c <= 0xF8FF)));
  }
}
