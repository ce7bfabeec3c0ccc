package cepplanner.runtime;

import cepplanner.runtime.Notation.Unit;
import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Reads the times of one source: numbers, dates, or times of day that pass midnight. */
final class Times {
  private static final long HOUR = 3_600_000;
  private static final long DAY = 24 * HOUR;
  private static final long YEAR_10000 = 253_402_300_800_000L;

  /** A clock that starts before this counts from zero, and its numbers are never epoch seconds. */
  private static final long YEAR_1973 = 100_000_000_000L;

  private static final double YEAR_2001 = 1e12;
  private static final double YEAR_2096 = 4e12;
  private static final List<Unit> EPOCHS = List.of(Unit.MS, Unit.S, Unit.US, Unit.NS);

  /** What a spreadsheet leaves of a number that was too wide for its column. */
  private static final Pattern ROUNDED = Pattern.compile("\\d[.,]\\d{1,5}E\\+\\d\\d");

  long latest;
  boolean passedMidnight;

  /** What the last time counted; null if it was no number. */
  Unit lastUnit;

  private final Dialect dialect;
  private final Consumer<String> assumed;

  /** Null until the first time, in a run whose start is not known yet. */
  private Boolean fromZero;

  private boolean hadDecimals;
  private Unit announced = Unit.MS;

  /** Times of day begin on the day of `start`. What is `assumed` completes the source's name. */
  Times(long start, Dialect dialect, Consumer<String> assumed) {
    this.dialect = dialect;
    this.assumed = assumed;
    latest = start == Source.NO_TIME ? 0 : start;
    fromZero = start == Source.NO_TIME ? null : Boolean.valueOf(start < YEAR_1973);
  }

  long read(JsonNode value, String field) throws BadRecord {
    return read(value, field, true);
  }

  /** Unless `bySize`, a number is in the stated unit, or else in milliseconds. */
  long read(JsonNode value, String field, boolean bySize) throws BadRecord {
    lastUnit = null;
    String text = value.isTextual() ? value.asText().strip() : null;
    LocalTime ofDay = text != null && text.contains(":") ? Dates.timeOfDay(text) : null;
    BigDecimal number = ofDay == null ? dialect.number(value) : null;
    // 20240301120000 is a date, and no count of milliseconds up to the 27th century.
    boolean maybeDate = number == null ? text != null : number.precision() == 14;
    OffsetDateTime date = ofDay == null && maybeDate ? dialect.date(value.asText()) : null;
    Long time = null;
    if (ofDay != null) {
      time = onItsDay(ofDay.toNanoOfDay() / 1_000_000);
    } else if (date != null) {
      time = date.toInstant().toEpochMilli();
    } else if (number != null && text != null && isRounded(number, text)) {
      throw new BadRecord(
          "`%s` is %s, a time that a spreadsheet has rounded: save it with all its digits"
              .formatted(field, value));
    } else if (number != null) {
      time = count(number, bySize);
    }
    if (time == null) {
      throw new BadRecord(
          "`%s` is %s, which is no time: write epoch seconds or milliseconds, 2024-03-01T12:00:00Z or 12:00:00"
              .formatted(field, Json.shorten(value.toString(), 80)));
    }
    fromZero = fromZero == null ? Boolean.valueOf(time < YEAR_1973) : fromZero;
    return time;
  }

  private static boolean isRounded(BigDecimal number, String text) {
    return number.scale() < -3 && ROUNDED.matcher(text).matches();
  }

  private Long count(BigDecimal number, boolean bySize) throws BadRecord {
    lastUnit = dialect.unit();
    Long stated = lastUnit == null ? null : millis(number, lastUnit);
    if (stated != null) {
      return stated;
    }
    lastUnit = bySize ? unitBySize(number.doubleValue()) : null;
    if (lastUnit == null) {
      lastUnit = Unit.MS;
      requireWhole(number);
    } else if (lastUnit != announced && lastUnit != Unit.MS) {
      announced = lastUnit;
      assumed.accept("times are read as epoch " + lastUnit.plural + "; if not, give --time-unit");
    }
    return millis(number, lastUnit);
  }

  /** The unit in which the number is a time of this century, if there is one. */
  private Unit unitBySize(double number) {
    for (Unit unit : EPOCHS) {
      double millis = number * (unit.nanos / 1e6);
      if (millis >= YEAR_2001 && millis < YEAR_2096) {
        return unit == Unit.S && Boolean.TRUE.equals(fromZero) ? null : unit;
      }
    }
    return null;
  }

  /** One number with decimals is a bad record; two are a file in some other unit. */
  private void requireWhole(BigDecimal number) throws BadRecord {
    if (number.scale() > 0 && number.stripTrailingZeros().scale() > 0) {
      Ambiguous doubt = Ambiguous.time(Json.shorten(number.toString(), 80));
      if (hadDecimals) {
        throw doubt;
      }
      hadDecimals = true;
      throw new BadRecord(doubt.reason());
    }
  }

  /** A step back of over twelve hours is midnight; up to an hour back across it is lateness. */
  private long onItsDay(long ofDay) {
    long time = Math.floorDiv(latest, DAY) * DAY + ofDay;
    if (time < latest - 12 * HOUR) {
      time += DAY;
    } else if (time > latest + 23 * HOUR && passedMidnight) {
      time -= DAY;
    }
    passedMidnight |= Math.floorDiv(time, DAY) > Math.floorDiv(latest, DAY);
    latest = Math.max(latest, time);
    return time;
  }

  /** To the nearest millisecond below; null if that is out of all range. */
  static Long millis(BigDecimal number, Unit unit) {
    if (!(Math.abs(number.doubleValue()) * (unit.nanos / 1e6) < YEAR_10000)
        || number.scale() > 100) {
      return null;
    }
    if (unit == Unit.MS && number.scale() == 0) {
      return number.longValue();
    }
    BigDecimal exact = number.multiply(BigDecimal.valueOf(unit.nanos, 6));
    return exact.signum() == 0 ? 0 : exact.setScale(0, RoundingMode.FLOOR).longValue();
  }

  /** As seconds, these would be the years 1979 to 2096. */
  static boolean mayBeSeconds(long time) {
    return time >= 300_000_000L && time < YEAR_2096 / 1000;
  }

  static String show(long time) {
    return time + " (" + Instant.ofEpochMilli(time) + ")";
  }
}
