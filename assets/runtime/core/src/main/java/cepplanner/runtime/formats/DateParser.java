package cepplanner.runtime.formats;

import cepplanner.runtime.formats.Notation.Order;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dates and times of day in text. A date is in the project's zone unless it has an offset. */
public final class DateParser {
  private static final Pattern TIME_OF_DAY =
      Pattern.compile("(?i)(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?(?:\\h?([AP])M)?");
  private static final Pattern DATE =
      Pattern.compile(
          "(?i)((\\d{1,4})[-/.](\\d\\d?)[-/.](\\d{1,4}))(?:(?:T|,?\\h+)(\\d[\\d:.,]+(?:\\h?[AP]M)?)"
              + "\\h?(Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?(?:\\[.+])?)?");

  /** ISO's basic format, with or without its `T`. */
  private static final Pattern COMPACT =
      Pattern.compile(
          "((?:19[7-9]|20\\d)\\d)(\\d\\d)(\\d\\d)(?:[Tt]?(\\d\\d)(\\d\\d)(\\d\\d)?(?!\\d)|$)");

  private static final Pattern YEAR_LAST =
      Pattern.compile("(?<![\\d/.-])(\\d\\d?)[-/.](\\d\\d?)[-/.](\\d{4})(?![\\d/.-])");

  private DateParser() {}

  /**
   * The order that the dates in these lines show, which is `assumed`; null if they show none, or
   * both.
   */
  static Order orderOf(List<String> lines, Consumer<String> assumed) {
    Map<Order, String> shown = new EnumMap<>(Order.class);
    for (String line : lines) {
      for (Matcher date = YEAR_LAST.matcher(line); date.find(); ) {
        LocalDate dayFirst = day(part(date, 3), part(date, 2), part(date, 1));
        LocalDate monthFirst = day(part(date, 3), part(date, 1), part(date, 2));
        if ((dayFirst == null) != (monthFirst == null)) {
          shown.putIfAbsent(dayFirst == null ? Order.MONTH_FIRST : Order.DAY_FIRST, date.group());
        }
      }
    }
    if (shown.size() != 1) {
      return null;
    }
    Order order = shown.keySet().iterator().next();
    assumed.accept(
        "dates are read "
            + Notation.word(order)
            + ", as "
            + shown.get(order)
            + " is; if not, give --date-order");
    return order;
  }

  /** A date that starts with its year, or null. */
  public static OffsetDateTime yearFirst(String text, ZoneId zone) {
    try {
      return read(text, null, false, local -> place(local, zone));
    } catch (AmbiguousValue yearLast) {
      return null;
    }
  }

  /**
   * As java.time does it: an hour that occurs twice is in its first pass, and one that the clocks
   * skip has the offset from before.
   */
  static OffsetDateTime place(LocalDateTime local, ZoneId zone) {
    return local.atOffset(zone.getRules().getOffset(local));
  }

  /** What the zone's clocks show at that time. One that they skip stays as it was written. */
  public static LocalDateTime local(OffsetDateTime date, ZoneId zone) {
    LocalDateTime written = date.toLocalDateTime();
    return date.equals(place(written, zone))
        ? written
        : LocalDateTime.ofInstant(date.toInstant(), zone);
  }

  /**
   * Null if the text is no date.
   *
   * @param singly whether, without an `order`, a date that has only one reading is read
   * @param place gives a date without an offset its own
   */
  static OffsetDateTime read(
      String text, Order order, boolean singly, Function<LocalDateTime, OffsetDateTime> place) {
    Matcher parts = DATE.matcher(text.strip());
    if (!parts.matches()) {
      Matcher compact = COMPACT.matcher(text.strip());
      if (!compact.lookingAt() || !parts.reset(compact.replaceFirst(extended(compact))).matches()) {
        return null;
      }
    }
    LocalTime time = parts.group(5) == null ? LocalTime.MIDNIGHT : timeOfDay(parts.group(5));
    String offset = parts.group(6);
    // A zone's name without its offset would pass for the project's.
    if (time == null || (offset == null && text.matches(".*[\\dMm]\\h?\\[.*"))) {
      return null;
    }
    try {
      LocalDate day = day(parts, order, singly);
      if (day == null || offset == null) {
        return day == null ? null : place.apply(day.atTime(time));
      }
      boolean isUtc = Character.isLetter(offset.charAt(0));
      return OffsetDateTime.of(day, time, isUtc ? ZoneOffset.UTC : ZoneOffset.of(offset));
    } catch (DateTimeException outOfRange) {
      return null;
    }
  }

  private static String extended(Matcher compact) {
    return "$1-$2-$3"
        + (compact.group(4) == null ? "" : "T$4:$5")
        + (compact.group(6) == null ? "" : ":$6");
  }

  private static LocalDate day(Matcher parts, Order order, boolean singly) {
    int firstDigits = parts.group(2).length();
    int lastDigits = parts.group(4).length();
    if (firstDigits == 4 && lastDigits <= 2) {
      return day(part(parts, 2), part(parts, 3), part(parts, 4));
    }
    if (firstDigits > 2 || lastDigits != 4 || order == Order.YEAR_FIRST) {
      return null;
    }
    LocalDate dayFirst = day(part(parts, 4), part(parts, 3), part(parts, 2));
    LocalDate monthFirst = day(part(parts, 4), part(parts, 2), part(parts, 3));
    if (order != null) {
      return order == Order.DAY_FIRST ? dayFirst : monthFirst;
    }
    LocalDate either = dayFirst == null ? monthFirst : dayFirst;
    if (either != null && (!singly || (monthFirst != null && !monthFirst.equals(either)))) {
      throw AmbiguousValue.date(parts.group(1));
    }
    return either;
  }

  private static LocalDate day(int year, int month, int day) {
    try {
      return LocalDate.of(year, month, day);
    } catch (DateTimeException outOfRange) {
      return null;
    }
  }

  /** Null if the text is none. */
  public static LocalTime timeOfDay(String text) {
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
}
