package cepplanner.runtime.binding;

import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Notation.Unit;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.formats.TimeParser.Time;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The field that holds the time in the records of one class. It is rewritten so that Drools reads
 * the clock's time there; where the class decides what it means, the clock follows the class.
 */
final class TimeField {
  /** Null if there is none. */
  final FieldPath path;

  private final Binder binder;

  /** The property that `@timestamp` names, or null. */
  private final FieldPath timestamp;

  /** Then Drools takes its number for milliseconds. */
  private final boolean isTimestamp;

  /** Then the class knows what its numbers count. */
  private final boolean isExpression;

  private final boolean holdsSeconds;

  /** `stated` and `annotated`, which is what `@timestamp` names, may be null. */
  TimeField(String stated, String annotated, ClassShape shape, Binder binder) {
    this.binder = binder;
    FieldPath named = annotated == null ? null : new FieldPath(annotated, shape, binder.shapes);
    isExpression = named != null && named.property == null;
    timestamp = isExpression ? null : named;
    path = stated == null ? timestamp : new FieldPath(stated, shape, binder.shapes);
    isTimestamp = named != null && path != null && named.toString().equals(path.toString());
    holdsSeconds =
        isExpression
            && path != null
            && annotated
                .replace(" ", "")
                .matches(
                    "(?i)(.*\\W)?(%s\\*%s|%2$s\\*%1$s)\\)*"
                        .formatted(Pattern.quote(path.toString()), "(1_?000L?|1e3)"));
  }

  /** Null if the record has none. */
  JsonNode in(ObjectNode fields) {
    return path == null ? null : path.in(fields);
  }

  /** Whether epoch milliseconds in a record stay as they are. */
  boolean holdsMillis() {
    return path != null
        && !isExpression
        && (path.type() == long.class || path.type() == Long.class);
  }

  /** Whether its annotations choose its format. */
  boolean isCustom() {
    return path != null && path.property != null && path.property.is(Property.Trait.CUSTOM);
  }

  /** Reads the record's own value, and rewrites it. */
  Time take(ObjectNode fields, TimeParser times, Dialect dialect) throws BadRecord {
    JsonNode own = path.in(fields);
    if (isCustom()
        || (path.property != null && ScalarCoercion.hasNanos(own, path.type(), dialect))) {
      return asJacksonReads(fields, times, dialect);
    }
    Time time;
    try {
      time = times.read(own, path.toString(), dialect, true);
    } catch (BadRecord unknown) {
      if (path.property == null
          || !ScalarCoercion.isDate(path.type())
          || dialect.number(own) != null) {
        throw unknown;
      }
      try {
        return asJacksonReads(fields, times, dialect);
      } catch (BadRecord refused) {
        throw unknown;
      }
    }
    set(fields, time, dialect);
    return time;
  }

  private Time asJacksonReads(ObjectNode fields, TimeParser times, Dialect dialect)
      throws BadRecord {
    JsonNode value = binder.conform(path.in(fields), path.property, dialect);
    Time time = of(binder.shapes.read(path.property, value), times, dialect);
    if (time == null) {
      throw new BadRecord(
          "`%s` is %s, which is no time".formatted(path, Json.shorten(value.toString(), 80)));
    }
    return time;
  }

  /** The time that a value of the field stands for in a fact, or null. */
  Time of(Object held, TimeParser times, Dialect dialect) throws BadRecord {
    Long millis = held instanceof Number && !isTimestamp ? null : millisOf(held);
    if (millis != null) {
      if (TimeParser.millis(BigDecimal.valueOf(millis), Unit.MS) == null) {
        throw new BadRecord("`" + path + "` becomes " + millis + " ms, which is out of all range");
      }
      return new Time(millis, null);
    }
    return held instanceof Number || held instanceof String || held instanceof Temporal
        ? times.read(TextNode.valueOf(held.toString()), path.toString(), dialect.typed(), true)
        : null;
  }

  /** Null unless it is a number or a point in time. */
  static Long millisOf(Object held) {
    Instant instant = held instanceof Instant own ? own : null;
    if (held instanceof Number number) {
      return number.longValue();
    } else if (held instanceof Date date) {
      return date.getTime();
    } else if (held instanceof Calendar calendar) {
      return calendar.getTimeInMillis();
    } else if (held instanceof OffsetDateTime date) {
      instant = date.toInstant();
    } else if (held instanceof ZonedDateTime date) {
      instant = date.toInstant();
    }
    try {
      return instant == null ? null : instant.toEpochMilli();
    } catch (ArithmeticException outOfRange) {
      return Long.MAX_VALUE;
    }
  }

  /** Whether the fact's value is the time, or just what the record gave it. `sent` may be null. */
  boolean agrees(Object held, Time time, JsonNode sent) {
    if (held instanceof Number number && number.longValue() != time.millis()) {
      boolean isKept =
          sent != null
              && (number instanceof Float
                  ? number.floatValue() == sent.floatValue()
                  : number.doubleValue() == sent.asDouble());
      return isKept && !isTimestamp;
    }
    Long millis = millisOf(held);
    return millis != null
        ? millis == time.millis()
        : sent != null && held.toString().equals(sent.asText());
  }

  void set(ObjectNode fields, Time time, Dialect dialect) throws BadRecord {
    Class<?> target = path == null ? null : path.type();
    boolean counted = time.unit() != null;
    JsonNode given = in(fields);
    if (isCustom()) {
      path.put(fields, inItsFormat(time.millis(), dialect));
    } else if (target != null && ScalarCoercion.isNumber(target)) {
      if (given == null || !counted || !staysAsWritten(target, time)) {
        path.put(fields, fields.numberNode(holdsSeconds ? time.millis() / 1000 : time.millis()));
      }
    } else if (target != null
        && ScalarCoercion.isDate(target)
        && (given == null || !ScalarCoercion.isInSeconds(given, target, dialect.in(time.unit())))) {
      // A date keeps the parts of a millisecond.
      OffsetDateTime date = given == null || counted ? null : dialect.date(given.asText());
      if (date == null) {
        path.put(fields, new ScalarCoercion.Millis(time.millis()));
      } else if (date.toInstant().toEpochMilli() != time.millis()) {
        // Only its source knows that it is in the second pass of an hour that occurs twice.
        var second = date.atZoneSimilarLocal(dialect.zone()).withLaterOffsetAtOverlap();
        path.put(fields, fields.textNode(second.toOffsetDateTime().toString()));
      }
    }
    if (counted && time.unit() != Unit.MS && timestamp != null && !isTimestamp) {
      convertTimestamp(fields, time.unit(), dialect);
    }
  }

  /** Whatever its pattern, a property of Jackson's own reads one of these. */
  private JsonNode inItsFormat(long millis, Dialect dialect) throws BadRecord {
    Instant instant = Instant.ofEpochMilli(millis);
    LocalDateTime local = LocalDateTime.ofInstant(instant, dialect.zone());
    var day = Json.MAPPER.createArrayNode();
    day.add(local.getYear()).add(local.getMonthValue()).add(local.getDayOfMonth());
    var parts = day.deepCopy().add(local.getHour()).add(local.getMinute()).add(local.getSecond());
    List<JsonNode> forms =
        List.of(
            LongNode.valueOf(millis),
            DecimalNode.valueOf(BigDecimal.valueOf(millis, 3)),
            TextNode.valueOf(instant.toString()),
            parts.add(local.getNano()),
            day,
            LongNode.valueOf(millis / 1000));
    for (JsonNode form : forms) {
      Object held = binder.reads(path.property, form) ? binder.shapes.read(path.property, form) : 0;
      if (Long.valueOf(millis).equals(millisOf(held))
          || local.equals(held)
          || local.toLocalDate().equals(held)) {
        return form;
      }
    }
    throw new BadRecord(
        "the deserializer of `%s` cannot be given the time %s; write the time in that field"
            .formatted(path, TimeParser.show(millis)));
  }

  private boolean staysAsWritten(Class<?> target, Time time) {
    if (holdsSeconds) {
      return time.unit() == Unit.S
          || (time.unit() == Unit.MS && time.millis() < TimeParser.YEAR_1973);
    }
    boolean tooSmall =
        (target == int.class || target == Integer.class) && time.millis() > Integer.MAX_VALUE;
    return isExpression || (tooSmall && !isTimestamp);
  }

  /** It counts what the time does, unless it can only be milliseconds. */
  private void convertTimestamp(ObjectNode fields, Unit unit, Dialect dialect) {
    JsonNode given = timestamp.in(fields);
    BigDecimal number = given == null ? null : dialect.number(given);
    Long millis = number == null ? null : dialect.millis(number, unit);
    if (millis != null
        && (unit.nanos > Unit.MS.nanos || TimeParser.unitBySize(number) != Unit.MS)
        && ScalarCoercion.isNumber(timestamp.type())
        && !timestamp.property.is(Property.Trait.CUSTOM)) {
      timestamp.put(fields, fields.numberNode(millis));
    }
  }
}
