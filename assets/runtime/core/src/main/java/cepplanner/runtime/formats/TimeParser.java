package cepplanner.runtime.formats;

import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.Notation.Unit;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Reads the times of one source: numbers, dates, or times of day that pass midnight. */
public final class TimeParser {
  /** `unit` is what it counted as it was written; null if it was no number. */
  public record Time(long millis, Unit unit) {}

  /** The time of a source that has given none yet, in a run whose start is not known yet. */
  public static final long NO_TIME = Long.MIN_VALUE + 1;

  private static final long MINUTE = 60_000;
  private static final long YEAR_10000 = 253_402_300_800_000L;

  /** A clock that starts before this counts from zero, and its numbers are never epoch seconds. */
  public static final long YEAR_1973 = 100_000_000_000L;

  private static final double YEAR_2001 = 1e12;
  private static final double YEAR_2096 = 4e12;
  private static final List<Unit> EPOCHS = List.of(Unit.MS, Unit.S, Unit.US, Unit.NS);

  private static final List<Integer> DATE_DIGITS = List.of(8, 12, 14);

  /** What a spreadsheet leaves of a number that was too wide for its column. */
  private static final Pattern ROUNDED = Pattern.compile("\\d[.,]\\d{1,5}E\\+\\d\\d");

  private final ZoneId zone;
  private final LongSupplier newest;
  private final long lateness;
  private final Consumer<String> assumed;

  /** Null until the first time, in a run whose start is not known yet. */
  private Boolean fromZero;

  /** The latest time of day so far, on its day. */
  private long latest;

  private boolean passedMidnight;
  private boolean hadDecimals;
  private boolean countsDays;
  private boolean hasAccepted;
  private String told;

  /**
   * `newest` is the source's largest time so far; times of day begin on its day. What is `assumed`
   * completes the source's name.
   */
  public TimeParser(ZoneId zone, LongSupplier newest, long lateness, Consumer<String> assumed) {
    this.zone = zone;
    this.newest = newest;
    this.lateness = lateness;
    this.assumed = assumed;
    long start = newest.getAsLong();
    // The first midnight that is not before 1970, since Drools takes a negative time for "never".
    int offset = zone.getRules().getOffset(Instant.EPOCH).getTotalSeconds();
    latest =
        start == NO_TIME ? LocalTime.MIDNIGHT.minusSeconds(offset).toSecondOfDay() * 1000L : start;
    fromZero = start == NO_TIME ? null : Boolean.valueOf(start < YEAR_1973);
  }

  /** The time at which a run starts, written as those of its events are. */
  public static long start(String text, Notation stated) {
    TimeParser times = new TimeParser(stated.zoneId(), () -> NO_TIME, 0, note -> {});
    try {
      return times.read(TextNode.valueOf(text), "start", Dialect.ofTopic(stated), true).millis();
    } catch (BadRecord | AmbiguousValue e) {
      throw (RuntimeException) new TypeConversionException(e.getMessage()).initCause(e);
    }
  }

  public long latest() {
    return latest;
  }

  public boolean passedMidnight() {
    return passedMidnight;
  }

  /** Puts the times of day that follow on the day where an earlier reading left off. */
  public void resume(long latest, boolean passedMidnight) {
    this.latest = latest;
    this.passedMidnight = passedMidnight;
  }

  /** Call it with the time of each record that is not rejected. */
  public void accept(long time) {
    hasAccepted = true;
    fromZero = fromZero == null ? Boolean.valueOf(time < YEAR_1973) : fromZero;
  }

  /** Unless `bySize`, a number is in the stated unit, or else in milliseconds. */
  public Time read(JsonNode value, String field, Dialect dialect, boolean bySize) throws BadRecord {
    String text = value.isTextual() ? value.asText().strip() : null;
    LocalTime ofDay = text == null ? null : DateParser.timeOfDay(text);
    if (ofDay != null) {
      return new Time(onItsDay(ofDay), null);
    }
    BigDecimal number = dialect.number(value);
    OffsetDateTime date = null;
    if (number == null) {
      date = text == null ? null : dialect.date(text, this::place);
    } else if (bySize && number.scale() == 0 && DATE_DIGITS.contains(number.precision())) {
      date = digitsAsDate(value.asText().strip(), dialect);
    }
    if (date != null) {
      return new Time(date.toInstant().toEpochMilli(), null);
    }
    if (number != null && text != null && number.scale() < -3 && ROUNDED.matcher(text).matches()) {
      throw new BadRecord(
          "`%s` is %s, a time that a spreadsheet has rounded: save it with all its digits"
              .formatted(field, value));
    }
    // A counter passes through such numbers too, but a file that starts at one shows nothing.
    boolean isUnstated = bySize && dialect.isFile() && dialect.unit() == null;
    boolean isFirst = fromZero == null && isUnstated;
    if (isFirst
        && number != null
        && unitBySize(number) == null
        && mayBeSeconds((long) number.doubleValue())) {
      throw AmbiguousValue.seconds(Json.shorten(number.toString(), 80));
    }
    // In a run that has started near zero, such a number counts something else.
    boolean mayShowDays = isUnstated && !hasAccepted && !Boolean.TRUE.equals(fromZero);
    if (mayShowDays && number != null && !countsDays && DayNumbers.areShownBy(number)) {
      countsDays = true;
      tell("a spreadsheet's day numbers");
    }
    boolean isDays = dialect.unit() == null ? countsDays : dialect.unit() == Unit.DAYS;
    LocalDateTime day = number != null && isDays ? DayNumbers.read(number) : null;
    if (day != null) {
      return new Time(place(day).toInstant().toEpochMilli(), Unit.DAYS);
    }
    Time time = number == null ? null : count(number, isDays ? null : dialect.unit(), bySize);
    if (time == null) {
      throw new BadRecord(
          "`%s` is %s, which is no time: write epoch seconds or milliseconds, 2024-03-01T12:00:00Z or 12:00:00"
              .formatted(field, Json.shorten(value.toString(), 80)));
    }
    return time;
  }

  /** A counter passes through numbers such as 20240301, but hardly starts at one. */
  private OffsetDateTime digitsAsDate(String digits, Dialect dialect) {
    boolean mayCount = dialect.order() != Notation.Order.YEAR_FIRST;
    if (mayCount && (dialect.unit() != null || Boolean.TRUE.equals(fromZero))) {
      return null;
    }
    OffsetDateTime date = dialect.date(digits, this::place);
    if (date == null && DateParser.yearFirst(digits, zone) != null) {
      throw AmbiguousValue.digits(digits);
    }
    return date;
  }

  private Time count(BigDecimal number, Unit stated, boolean bySize) throws BadRecord {
    Long millis = stated == null ? null : millis(number, stated);
    if (millis != null) {
      return new Time(millis, stated);
    }
    Unit unit = bySize ? unitBySize(number) : null;
    if (unit == Unit.S && Boolean.TRUE.equals(fromZero)) {
      tell("milliseconds, since the clock starts near zero");
      unit = null;
    }
    if (unit == null) {
      unit = Unit.MS;
      requireWhole(number);
    } else if (unit != Unit.MS) {
      tell("epoch " + unit.plural);
    }
    millis = millis(number, unit);
    return millis == null ? null : new Time(millis, unit);
  }

  private void tell(String reading) {
    if (!reading.equals(told)) {
      told = reading;
      assumed.accept("times are read as " + reading + "; if not, give --time-unit");
    }
  }

  /** Whether a number of which {@link #isEpochMillis} holds is read as just that. */
  public boolean takesMillis(Dialect dialect) {
    return dialect.unit() == null ? !countsDays : dialect.unit() == Unit.MS;
  }

  public static boolean isEpochMillis(long number) {
    return number >= YEAR_2001 && number < YEAR_2096;
  }

  /** The unit in which the number is a time of this century, or null. */
  public static Unit unitBySize(BigDecimal number) {
    for (Unit unit : EPOCHS) {
      double millis = number.doubleValue() * (unit.nanos / 1e6);
      if (millis >= YEAR_2001 && millis < YEAR_2096) {
        return unit;
      }
    }
    return null;
  }

  public static boolean isWhole(BigDecimal number) {
    return number.scale() <= 0 || number.stripTrailingZeros().scale() <= 0;
  }

  /** One number with decimals is a bad record; two are a file in some other unit. */
  private void requireWhole(BigDecimal number) throws BadRecord {
    if (!isWhole(number)) {
      AmbiguousValue doubt = AmbiguousValue.time(Json.shorten(number.toString(), 80));
      if (hadDecimals) {
        throw doubt;
      }
      hadDecimals = true;
      throw new BadRecord(doubt.reason());
    }
  }

  /** A step back of over twelve hours is midnight; up to an hour back across it is lateness. */
  private long onItsDay(LocalTime ofDay) {
    LocalDateTime before = LocalDateTime.ofInstant(Instant.ofEpochMilli(latest), zone);
    LocalDateTime local = before.with(ofDay.truncatedTo(ChronoUnit.MILLIS));
    if (local.isBefore(before.minusHours(12))) {
      local = local.plusDays(1);
      passedMidnight = true;
    } else if (passedMidnight && local.isAfter(before.plusHours(23))) {
      local = local.minusDays(1);
    }
    long time = place(local).toInstant().toEpochMilli();
    latest = Math.max(latest, time);
    return time;
  }

  /**
   * An hour that occurs twice is in its second pass once the first would be a step back. A small
   * step is only a late record, which must not move all that follow it on by an hour.
   */
  private OffsetDateTime place(LocalDateTime local) {
    OffsetDateTime first = DateParser.place(local, zone);
    ZoneOffsetTransition change = zone.getRules().getTransition(local);
    if (change == null || change.isGap()) {
      return first;
    }
    long small = Math.min(Math.max(MINUTE, lateness), change.getDuration().abs().toMillis() / 2);
    boolean stepsBack = first.toInstant().toEpochMilli() + small < newest.getAsLong();
    return stepsBack ? local.atOffset(change.getOffsetAfter()) : first;
  }

  /** To the nearest millisecond below; null if that is out of all range. */
  public static Long millis(BigDecimal number, Unit unit) {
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
  public static boolean mayBeSeconds(long time) {
    return time >= 300_000_000L && time < YEAR_2096 / 1000;
  }

  public static String show(long time) {
    return time + " (" + Instant.ofEpochMilli(time) + ")";
  }
}
