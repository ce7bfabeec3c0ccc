package cepplanner.runtime.formats;

import cepplanner.runtime.formats.Notation.Order;
import cepplanner.runtime.formats.Notation.Unit;
import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * How one source writes its values: what it plainly shows, or else what the user has stated.
 *
 * @param cells null unless every value is text, as in CSV
 * @param order null if nothing says
 * @param unit null if nothing says
 * @param zone of dates without an offset
 * @param titled by stream, the unit in the title of its time column
 * @param isFile whether the source is all there, so that a run can stop and ask
 */
public record Dialect(
    CsvNumbers cells,
    Order order,
    Unit unit,
    ZoneId zone,
    Map<String, Unit> titled,
    boolean isFile) {
  /** Leading zeros make a code, not a number. */
  private static final Pattern JSON_NUMBER =
      Pattern.compile("-?(0|[1-9]\\d{0,99})(\\.\\d{1,100})?([eE][+-]?\\d{1,4})?");

  public static Dialect ofTopic(Notation stated) {
    return new Dialect(
        null, stated.dateOrder(), stated.timeUnit(), stated.zoneId(), Map.of(), false);
  }

  public static Dialect ofFile(
      Notation stated, LineReader text, CsvNumbers cells, Map<String, Unit> titled) {
    Order order = DateParser.orderOf(text.head(), stated.dateOrder(), text.assumed);
    return new Dialect(cells, order, stated.timeUnit(), stated.zoneId(), titled, true);
  }

  public Dialect of(String stream) {
    return in(titled.get(stream));
  }

  /** Null changes nothing. */
  public Dialect in(Unit other) {
    return other == null || other == unit
        ? this
        : new Dialect(cells, order, other, zone, titled, isFile);
  }

  /** The time that a number stands for in this unit; null if it is out of all range. */
  public Long millis(BigDecimal number, Unit counted) {
    if (counted != Unit.DAYS) {
      return TimeParser.millis(number, counted);
    }
    LocalDateTime local = DayNumbers.read(number);
    return local == null ? null : DateParser.place(local, zone).toInstant().toEpochMilli();
  }

  /** For JSON inside a cell. */
  public Dialect typed() {
    return new Dialect(null, order, unit, zone, titled, isFile);
  }

  /** Null if the value is none. */
  public BigDecimal number(JsonNode value) {
    if (!value.isTextual()) {
      return value.isNumber() ? value.decimalValue() : null;
    }
    if (cells != null) {
      return cells.parse(value.asText());
    }
    String text = value.asText().strip();
    return JSON_NUMBER.matcher(text).matches() ? new BigDecimal(text) : null;
  }

  /**
   * Null if the text is none. A topic that was read on the 25th without a stated order would be
   * rejected from the 1st, so there it must be stated from the start.
   */
  public OffsetDateTime date(String text) {
    return date(text, local -> DateParser.place(local, zone));
  }

  /** `place` gives a date without an offset its own. */
  OffsetDateTime date(String text, Function<LocalDateTime, OffsetDateTime> place) {
    // Digits alone are a date only if the user says so, or if they are too many for a count.
    boolean counts =
        order != Order.YEAR_FIRST
            && (text.length() != 14 || unit != null)
            && text.chars().allMatch(Character::isDigit);
    return counts ? null : DateParser.read(text, order, isFile, place);
  }
}
