package cepplanner.runtime.formats;

import cepplanner.runtime.formats.Notation.Order;
import java.text.Format;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Dates and times of day in text. A date is cut into its day, its time and its offset, each of
 * which java.time reads. Without an offset, it is in the project's zone.
 */
public final class DateParser {
  private static final String YEAR_LAST = "\\d\\d?[-/.]\\d\\d?[-/.](?:\\d{4}|\\d\\d)";
  private static final Pattern SHORT = Pattern.compile("\\d\\d?[-/.]\\d\\d?[-/.]\\d\\d");
  private static final Pattern IN_A_LINE =
      Pattern.compile("(?<![\\d/.-])" + YEAR_LAST + "(?![\\d/.-])");

  /** It passes over a line without a date far sooner. */
  private static final Pattern TWO_SEPARATORS = Pattern.compile("[-/.]\\d\\d?[-/.]");

  private static final Pattern DATE =
      Pattern.compile(
          "(?i)(\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?|"
              + YEAR_LAST
              + ")"
              + "(?:(?:T|,?\\h+)(\\d[\\d:.,]+(?:\\h?[AP]M)?)"
              + "\\h?(?:(Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)(?:\\[.+])?)?)?");

  /** ISO's basic format, with or without its `T`. */
  private static final Pattern COMPACT =
      Pattern.compile(
          "((?:19[7-9]|20\\d)\\d)(\\d\\d)(\\d\\d)(?:[Tt]?(\\d\\d)(\\d\\d)(\\d\\d)?(?!\\d)|$)");

  private static final Pattern BEFORE_AM_OR_PM = Pattern.compile("\\h(?=..$)");

  private static final Map<Order, Format> DAYS =
      Map.of(
          Order.YEAR_FIRST, days("uuuu-M-d"),
          Order.DAY_FIRST, days("d-M-uuuu"),
          Order.MONTH_FIRST, days("M-d-uuuu"));

  /** Two digits are a year from 1969 to 2068. */
  private static final Map<Order, Format> SHORT_DAYS =
      Map.of(
          Order.YEAR_FIRST, shortDays("", "-M-d"),
          Order.DAY_FIRST, shortDays("d-M-", ""),
          Order.MONTH_FIRST, shortDays("M-d-", ""));

  /** The first is strict, to refuse 24:00. The second is not, since people write 0:30 AM. */
  private static final Format HOURS_24 = times(ChronoField.HOUR_OF_DAY, "", ResolverStyle.STRICT);

  private static final Format HOURS_12 =
      times(ChronoField.CLOCK_HOUR_OF_AMPM, "a", ResolverStyle.SMART);

  /** The last day that began with its year. Records in a row share theirs, and parsing is slow. */
  private static volatile Map.Entry<String, LocalDate> recent = Map.entry("", LocalDate.EPOCH);

  private DateParser() {}

  private static Format days(String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.US)
        .withResolverStyle(ResolverStyle.STRICT)
        .toFormat(LocalDate::from);
  }

  private static Format shortDays(String beforeYear, String afterYear) {
    return new DateTimeFormatterBuilder()
        .appendPattern(beforeYear)
        .appendValueReduced(ChronoField.YEAR, 2, 2, 1969)
        .appendPattern(afterYear)
        .toFormatter(Locale.US)
        .withResolverStyle(ResolverStyle.STRICT)
        .toFormat(LocalDate::from);
  }

  private static boolean isShort(String day) {
    return SHORT.matcher(day).matches();
  }

  private static Format times(ChronoField hour, String suffix, ResolverStyle style) {
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendValue(hour, 1, 2, SignStyle.NOT_NEGATIVE)
        .appendPattern(":mm[:ss[")
        .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
        .appendPattern("]]" + suffix)
        .toFormatter(Locale.US)
        .withResolverStyle(style)
        .toFormat(LocalTime::from);
  }

  /** Unlike a formatter's own `parse`, it gives null for another spelling, and throws nothing. */
  private static Object parse(Format format, String text) {
    ParsePosition position = new ParsePosition(0);
    Object parsed = format.parseObject(text, position);
    return position.getIndex() == text.length() ? parsed : null;
  }

  /** Null if the text is none. */
  public static LocalTime timeOfDay(String text) {
    // Every date is offered here first, and is turned away more cheaply than by a formatter.
    if (text.lastIndexOf(':', 2) < 0) {
      return null;
    }
    String plain = text.replace(',', '.');
    return (LocalTime)
        (text.endsWith("M") || text.endsWith("m")
            ? parse(HOURS_12, BEFORE_AM_OR_PM.matcher(plain).replaceFirst(""))
            : parse(HOURS_24, plain));
  }

  private static LocalDate day(String text, Order order) {
    return (LocalDate)
        parse(
            (isShort(text) ? SHORT_DAYS : DAYS).get(order),
            text.replace('/', '-').replace('.', '-'));
  }

  private static LocalDate day(String text, Order order, boolean singly) {
    Map.Entry<String, LocalDate> known = recent;
    if (known.getKey().equals(text)) {
      return known.getValue();
    }
    LocalDate yearFirst = day(text, Order.YEAR_FIRST);
    if (yearFirst != null && !isShort(text)) {
      recent = Map.entry(text, yearFirst);
      return yearFirst;
    }
    if (order != null) {
      return day(text, order);
    }
    if (yearFirst != null && text.contains("-")) {
      throw AmbiguousValue.date(text);
    }
    LocalDate dayFirst = day(text, Order.DAY_FIRST);
    LocalDate monthFirst = day(text, Order.MONTH_FIRST);
    LocalDate either = dayFirst == null ? monthFirst : dayFirst;
    if (either != null && (!singly || (monthFirst != null && !monthFirst.equals(either)))) {
      throw AmbiguousValue.date(text);
    }
    return either;
  }

  /**
   * The order of the dates in these lines, or null if nothing says. They must show it plainly to
   * overrule one that is `stated`, since a single date may be a slip.
   */
  static Order orderOf(List<String> lines, Order stated, Consumer<String> assumed) {
    List<String> all =
        lines.stream()
            .filter(line -> TWO_SEPARATORS.matcher(line).find())
            .flatMap(line -> IN_A_LINE.matcher(line).results().map(MatchResult::group))
            .filter(date -> Stream.of(Order.values()).anyMatch(order -> day(date, order) != null))
            .toList();
    List<String> dates = all.stream().filter(date -> !isShort(date)).toList();
    Map<Order, String> shown = new EnumMap<>(Order.class);
    // Two-digit years count only where there are no others, and `1.2.10` is a version.
    long firsts = variety(all, 0);
    if (dates.isEmpty()
        && variety(all, 2) > firsts
        && all.stream().allMatch(date -> day(date, Order.YEAR_FIRST) != null)) {
      shown.put(Order.YEAR_FIRST, all.get(0));
    } else if (dates.isEmpty()) {
      dates =
          all.stream()
              .filter(
                  date ->
                      date.contains("-") ? firsts > 1 : !date.contains(".") || date.length() == 8)
              .toList();
    }
    for (String date : dates) {
      boolean dayFirst = day(date, Order.DAY_FIRST) != null;
      if (dayFirst != (day(date, Order.MONTH_FIRST) != null)) {
        shown.putIfAbsent(dayFirst ? Order.DAY_FIRST : Order.MONTH_FIRST, date);
      }
    }
    long against =
        dates.stream().filter(date -> stated == null || day(date, stated) == null).count();
    if (shown.size() != 1
        || (stated != null && (dates.isEmpty() || against < Math.min(2, dates.size())))) {
      return stated;
    }
    Order order = shown.keySet().iterator().next();
    String help =
        stated == null
            ? "if not, give --date-order"
            : "--date-order is for files that leave it open";
    assumed.accept(
        "dates are read %s, as %s is; %s".formatted(Notation.word(order), shown.get(order), help));
    return order;
  }

  /** How many values one part of these dates takes. */
  private static long variety(List<String> dates, int part) {
    return dates.stream().map(date -> date.split("[-/.]")[part]).distinct().count();
  }

  /** Whether the text is a date in some order. */
  public static boolean isDate(String text) {
    return Stream.of(Order.values())
        .anyMatch(order -> read(text, order, true, local -> place(local, ZoneOffset.UTC)) != null);
  }

  /** A date that starts with its year, or null. */
  public static OffsetDateTime yearFirst(String text, ZoneId zone) {
    return SHORT.matcher(text).lookingAt()
        ? null
        : read(text, Order.YEAR_FIRST, false, local -> place(local, zone));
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
   * Null if the text is no date. A zone's name counts only after its offset.
   *
   * @param singly whether, without an `order`, a date that has only one reading is read
   * @param place gives a date without an offset its own
   */
  static OffsetDateTime read(
      String text, Order order, boolean singly, Function<LocalDateTime, OffsetDateTime> place) {
    Matcher parts = DATE.matcher(text.strip());
    if (!parts.matches() && !parts.reset(extended(text.strip())).matches()) {
      return null;
    }
    LocalTime time = parts.group(2) == null ? LocalTime.MIDNIGHT : timeOfDay(parts.group(2));
    LocalDate day = time == null ? null : day(parts.group(1), order, singly);
    String offset = parts.group(3);
    if (day == null || offset == null) {
      return day == null ? null : place.apply(day.atTime(time));
    }
    try {
      boolean isUtc = Character.isLetter(offset.charAt(0));
      return OffsetDateTime.of(day, time, isUtc ? ZoneOffset.UTC : ZoneOffset.of(offset));
    } catch (DateTimeException outOfRange) {
      return null;
    }
  }

  /** A date in ISO's basic format, with the marks of the extended one; otherwise nothing. */
  private static String extended(String text) {
    Matcher compact = COMPACT.matcher(text);
    if (!compact.lookingAt()) {
      return "";
    }
    String time = compact.group(4) == null ? "" : compact.group(6) == null ? "T$4:$5" : "T$4:$5:$6";
    return compact.replaceFirst("$1-$2-$3" + time);
  }
}
