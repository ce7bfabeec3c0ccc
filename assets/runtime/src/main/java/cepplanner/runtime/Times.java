package cepplanner.runtime;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the times of one source: epoch milliseconds, dates, or times of day that pass midnight. */
final class Times {
  private static final long HOUR = 3_600_000;
  private static final long DAY = 24 * HOUR;
  private static final long YEAR_10000 = 253_402_300_800_000L;
  private static final Pattern WHOLE = Pattern.compile("[+-]?\\d{1,18}(\\.0*)?");
  private static final Pattern TIME_OF_DAY =
      Pattern.compile("(?i)(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?(?:\\h?([AP])M)?");
  private static final Pattern DATE =
      Pattern.compile(
          "(?i)(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)(?:(?:T|\\h+)(\\d[\\d:.,]+(?:\\h?[AP]M)?)"
              + "\\h?(?:Z|UTC|GMT|([+-]\\d\\d(?::?\\d\\d)?))?(?:\\[.+])?)?");

  long latest;
  boolean passedMidnight;

  /** Times of day begin on the day of `start`. */
  Times(long start) {
    latest = start;
  }

  long read(JsonNode value, String field) throws BadRecord {
    Long time = millis(value);
    if (time == null && value.isTextual()) {
      LocalTime ofDay = timeOfDay(value.asText().strip());
      OffsetDateTime date = ofDay == null ? date(value.asText()) : null;
      if (ofDay != null) {
        time = onItsDay(ofDay.toNanoOfDay() / 1_000_000);
      } else if (date != null) {
        time = date.toInstant().toEpochMilli();
      }
    }
    if (time == null) {
      throw new BadRecord(
          "`%s` is %s, which is no time: write whole epoch milliseconds, 2024-03-01T12:00:00Z or 12:00:00"
              .formatted(field, Json.shorten(value.toString(), 80)));
    }
    return time;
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

  /** The value as epoch milliseconds, or null if it is no whole number in their range. */
  static Long millis(JsonNode value) {
    BigDecimal number = value.isNumber() ? value.decimalValue() : null;
    if (value.isTextual() && WHOLE.matcher(value.asText()).matches()) {
      number = new BigDecimal(value.asText());
    }
    try {
      Long millis = number == null ? null : number.longValueExact();
      return millis != null && -YEAR_10000 < millis && millis < YEAR_10000 ? millis : null;
    } catch (ArithmeticException notWhole) {
      return null;
    }
  }

  /** A date that starts with its year, in UTC unless it has an offset; otherwise null. */
  static OffsetDateTime date(String text) {
    Matcher parts = DATE.matcher(text.strip());
    if (!parts.matches()) {
      return null;
    }
    try {
      LocalDate day = LocalDate.of(part(parts, 1), part(parts, 2), part(parts, 3));
      LocalTime time = parts.group(4) == null ? LocalTime.MIDNIGHT : timeOfDay(parts.group(4));
      ZoneOffset offset = parts.group(5) == null ? ZoneOffset.UTC : ZoneOffset.of(parts.group(5));
      // A zone's name without its offset would be read as UTC.
      boolean zoneOnly = parts.group(5) == null && text.matches(".*\\d\\[.*");
      return time == null || zoneOnly ? null : OffsetDateTime.of(day, time, offset);
    } catch (DateTimeException outOfRange) {
      return null;
    }
  }

  /** The time of day, or null. */
  static LocalTime timeOfDay(String text) {
    Matcher parts = TIME_OF_DAY.matcher(text);
    if (!parts.matches() || (parts.group(5) != null && part(parts, 1) > 12)) {
      return null;
    }
    int hour = part(parts, 1);
    if (parts.group(5) != null) {
      hour = hour % 12 + (parts.group(5).equalsIgnoreCase("P") ? 12 : 0);
    }
    String fraction = (parts.group(4) == null ? "" : parts.group(4)) + "000000000";
    try {
      return LocalTime.of(
          hour, part(parts, 2), part(parts, 3), Integer.parseInt(fraction, 0, 9, 10));
    } catch (DateTimeException outOfRange) {
      return null;
    }
  }

  private static int part(Matcher parts, int group) {
    return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
  }

  static String show(long time) {
    return time + " (" + Instant.ofEpochMilli(time) + ")";
  }
}
