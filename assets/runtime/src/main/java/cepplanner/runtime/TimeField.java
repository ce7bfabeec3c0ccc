package cepplanner.runtime;

import cepplanner.runtime.Notation.Unit;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The field that holds a record's time. It is rewritten so that Drools reads the clock's time
 * there.
 */
final class TimeField {
  /** Null if there is none. */
  final String path;

  private final Function<String, Class<?>> typeAt;

  /** What `@timestamp` names, or null. */
  private final String timestamp;

  /** Then the class knows what its numbers count. */
  private final boolean isExpression;

  private final boolean holdsSeconds;

  /** `stated` and `timestamp` may be null; `typeAt` gives null for what is no field. */
  TimeField(String stated, String timestamp, Function<String, Class<?>> typeAt) {
    this.typeAt = typeAt;
    this.timestamp = timestamp;
    isExpression = timestamp != null && typeAt.apply(timestamp) == null;
    path = stated == null && !isExpression ? timestamp : stated;
    holdsSeconds =
        isExpression
            && path != null
            && timestamp
                .replace(" ", "")
                .matches(
                    "(?i)(.*\\W)?(%s\\*%s|%2$s\\*%1$s)\\)*"
                        .formatted(Pattern.quote(path), "(1_?000L?|1e3)"));
  }

  /** Null if the record has none. */
  JsonNode in(ObjectNode fields) {
    JsonNode own = path == null ? null : StreamType.at(fields, path);
    return own == null || own.isMissingNode() || own.isNull() ? null : own;
  }

  void set(ObjectNode fields, Times.Time time, Dialect dialect) {
    Class<?> target = path == null ? null : typeAt.apply(path);
    boolean counted = time.unit() != null;
    if (target != null && Scalars.isNumber(target)) {
      if (in(fields) == null || !counted || !staysAsWritten(target, time)) {
        StreamType.put(
            fields, path, fields.numberNode(holdsSeconds ? time.millis() / 1000 : time.millis()));
      }
    } else if (target != null && Scalars.isDate(target)) {
      JsonNode given = in(fields);
      // A date keeps its offset.
      OffsetDateTime date = given == null || counted ? null : dialect.date(given.asText());
      if (date == null) {
        StreamType.put(fields, path, new Scalars.Millis(time.millis()));
      } else if (date.toInstant().toEpochMilli() != time.millis()) {
        // Only its source knows that it is in the second pass of an hour that occurs twice.
        var second = date.atZoneSimilarLocal(dialect.zone()).withLaterOffsetAtOverlap();
        StreamType.put(fields, path, fields.textNode(second.toOffsetDateTime().toString()));
      }
    }
    if (counted
        && time.unit() != Unit.MS
        && timestamp != null
        && !isExpression
        && !timestamp.equals(path)) {
      convertTimestamp(fields, time.unit(), dialect);
    }
  }

  private boolean staysAsWritten(Class<?> target, Times.Time time) {
    if (holdsSeconds) {
      return time.unit() == Unit.S || (time.unit() == Unit.MS && time.millis() < Times.YEAR_1973);
    }
    boolean tooSmall =
        (target == int.class || target == Integer.class) && time.millis() > Integer.MAX_VALUE;
    return isExpression || (tooSmall && !path.equals(timestamp));
  }

  /** It counts what the time does, unless it can only be milliseconds. */
  private void convertTimestamp(ObjectNode fields, Unit unit, Dialect dialect) {
    BigDecimal number = dialect.number(StreamType.at(fields, timestamp));
    Long millis = number == null ? null : Times.millis(number, unit);
    if (millis != null
        && (unit.nanos > Unit.MS.nanos || Times.unitBySize(number) != Unit.MS)
        && Scalars.isNumber(typeAt.apply(timestamp))) {
      StreamType.put(fields, timestamp, fields.numberNode(millis));
    }
  }
}
