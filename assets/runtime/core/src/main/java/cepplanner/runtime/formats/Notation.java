package cepplanner.runtime.formats;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * What the user has said of how events are written. Where a part is null, each source must show it.
 *
 * @param zone of times without an offset; null for UTC
 * @param encoding null for UTF-8
 */
public record Notation(
    Mark decimalMark,
    Order dateOrder,
    Unit timeUnit,
    @JsonInclude(Include.NON_NULL) String zone,
    @JsonInclude(Include.NON_NULL) String encoding)
    implements Serializable {
  public static final Notation UNSTATED = new Notation(null, null, null, null, null);

  /** With the project's zone. */
  public Notation in(ZoneId local) {
    String name = local.equals(ZoneOffset.UTC) ? null : local.getId();
    return new Notation(decimalMark, dateOrder, timeUnit, name, encoding);
  }

  public ZoneId zoneId() {
    return zone == null ? ZoneOffset.UTC : ZoneId.of(zone);
  }

  /** What sets off decimals. */
  public enum Mark {
    POINT,
    COMMA
  }

  /** Of the parts of a date. One with marks that starts with its year needs none. */
  public enum Order {
    DAY_FIRST,
    MONTH_FIRST,
    YEAR_FIRST
  }

  /** What a time that is a number counts. */
  public enum Unit {
    H(3_600_000_000_000L, "hours", "h|hrs?|hours?"),
    MIN(60_000_000_000L, "minutes", "mins?|minutes?"),
    S(1_000_000_000L, "seconds", "s|secs?|seconds?"),
    MS(1_000_000L, "milliseconds", "ms|msec|millis|milliseconds?"),
    US(1_000L, "microseconds", "[u\u00B5\u03BC]s|usec|micros|microseconds?"),
    NS(1L, "nanoseconds", "ns|nsec|nanos|nanoseconds?"),
    /** A spreadsheet's day numbers. In a title, days would more likely count from zero. */
    DAYS(86_400_000_000_000L, "days", "day-numbers");

    public final long nanos;
    final String plural;
    private final String spellings;

    Unit(long nanos, String plural, String spellings) {
      this.nanos = nanos;
      this.plural = plural;
      this.spellings = spellings;
    }

    /** The one in a title such as `Time [s]`, or null. */
    public static Unit inTitle(String title) {
      String lower = title.toLowerCase(Locale.ROOT);
      return Arrays.stream(values())
          .filter(unit -> lower.matches("(?s).*[\\[(]\\h*(" + unit.spellings + ")\\h*[\\])]"))
          .findFirst()
          .orElse(null);
    }
  }

  /** As a flag or a setting spells it. */
  static String word(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static <T extends Enum<T>> T choice(Class<T> type, String text) {
    for (T each : type.getEnumConstants()) {
      if (word(each).equalsIgnoreCase(text)) {
        return each;
      }
    }
    throw new TypeConversionException(
        Arrays.stream(type.getEnumConstants())
            .map(Notation::word)
            .collect(Collectors.joining(", ", "write one of ", "")));
  }

  public static final class OrderConverter implements ITypeConverter<Order> {
    @Override
    public Order convert(String text) {
      return choice(Order.class, text);
    }
  }

  /**
   * Whether what was read with `before` reads the same with this. A file's values with two readings
   * were not read at all, since they stop a run; and a checksum covers its text.
   */
  public boolean readsLike(Notation before, boolean onFiles) {
    return timeUnit == before.timeUnit
        && Objects.equals(zone, before.zone)
        && (onFiles || Encodings.charset(encoding).equals(Encodings.charset(before.encoding)))
        && (decimalMark == before.decimalMark || (onFiles && before.decimalMark == null))
        && (dateOrder == before.dateOrder || (onFiles && before.dateOrder == null));
  }
}
