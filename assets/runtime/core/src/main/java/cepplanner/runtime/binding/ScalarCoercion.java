package cepplanner.runtime.binding;

import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.DateParser;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.Locale;
import java.util.Set;

/** Holds one value of a record against its field's type: it must fit without loss or guess. */
final class ScalarCoercion {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final Set<Class<?>> NUMBERS =
      Set.of(byte.class, short.class, int.class, long.class, float.class, double.class);
  private static final Set<Class<?>> DATES =
      Set.of(
          Instant.class,
          LocalDate.class,
          LocalDateTime.class,
          OffsetDateTime.class,
          ZonedDateTime.class,
          Calendar.class);

  private static final Set<Class<?>> INSTANTS =
      Set.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class);

  /** A time that has been read already, whatever the other numbers of its record count. */
  static final class Millis extends LongNode {
    private static final long serialVersionUID = 1;

    Millis(long time) {
      super(time);
    }
  }

  private ScalarCoercion() {}

  static boolean isNumber(Class<?> type) {
    return NUMBERS.contains(type) || Number.class.isAssignableFrom(type);
  }

  static boolean isDate(Class<?> type) {
    return DATES.contains(type) || Date.class.isAssignableFrom(type);
  }

  /** A number, a text, a character or a boolean. */
  static boolean isPlain(Class<?> type) {
    return type.isPrimitive()
        || isNumber(type)
        || type == String.class
        || type == Boolean.class
        || type == Character.class;
  }

  /** Whether a field holds something other than what Java starts it with. */
  static boolean isFilled(Object value) {
    return value instanceof Number number
        ? number.doubleValue() != 0
        : value != null && !value.equals(false) && !value.equals('\0');
  }

  /** Whether it is written as Jackson writes such a type: in seconds, with nine decimals. */
  static boolean hasNanos(JsonNode value, Class<?> type, Dialect dialect) {
    BigDecimal number = INSTANTS.contains(type) ? dialect.number(value) : null;
    return number != null && number.scale() == 9 && isInSeconds(value, type, dialect);
  }

  /** Then Jackson reads its number, and keeps the parts of a millisecond. */
  static boolean isInSeconds(JsonNode value, Class<?> type, Dialect dialect) {
    BigDecimal number = INSTANTS.contains(type) ? dialect.number(value) : null;
    if (number == null
        || number.scale() <= 0
        || TimeParser.millis(number, Notation.Unit.S) == null) {
      return false;
    }
    boolean shows = number.scale() == 9 || TimeParser.unitBySize(number) == Notation.Unit.S;
    Notation.Unit unit = dialect.unit();
    return unit == Notation.Unit.S || (shows && (unit == null || unit == Notation.Unit.MS));
  }

  /** The value in the form that travels. The type is plain or a date. */
  static JsonNode conform(JsonNode value, Class<?> type, String path, Dialect dialect)
      throws BadRecord {
    JsonNode result;
    if (isNumber(type)) {
      BigDecimal number = dialect.number(value);
      result = number == null ? null : number(number, type);
    } else if (type == boolean.class || type == Boolean.class) {
      result = value.isBoolean() ? value : dialect.cells() == null ? null : truth(value.asText());
    } else if (type == String.class) {
      result = value.isTextual() ? value : value.isValueNode() ? text(value) : null;
    } else if (type == char.class || type == Character.class) {
      result = value.isTextual() && value.asText().length() == 1 ? value : null;
    } else if (isInSeconds(value, type, dialect)) {
      result = NODES.numberNode(dialect.number(value));
    } else {
      result = date(value, type, dialect);
    }
    if (result == null) {
      throw new BadRecord(
          "`%s` is %s, which is no %s"
              .formatted(path, Json.shorten(value.toString(), 80), type.getSimpleName()));
    }
    return result;
  }

  /** Java would write 0.0000001 with an exponent. */
  private static JsonNode text(JsonNode value) {
    int scale = value.isBigDecimal() ? value.decimalValue().scale() : 0;
    return NODES.textNode(
        0 < scale && scale <= 100 ? value.decimalValue().toPlainString() : value.asText());
  }

  private static JsonNode number(BigDecimal number, Class<?> declared) {
    Class<?> type =
        declared.isPrimitive() ? declared : MethodType.methodType(declared).unwrap().returnType();
    double rounded = type == float.class ? number.floatValue() : number.doubleValue();
    if (Double.isInfinite(rounded) || (rounded == 0 && number.signum() != 0)) {
      return null;
    }
    try {
      if (type == long.class) {
        return NODES.numberNode(number.longValueExact());
      } else if (type == int.class) {
        return NODES.numberNode(number.intValueExact());
      } else if (type == short.class) {
        return NODES.numberNode(number.shortValueExact());
      } else if (type == byte.class) {
        return NODES.numberNode(number.byteValueExact());
      } else if (type == BigInteger.class) {
        return NODES.numberNode(number.toBigIntegerExact());
      }
      return type.isPrimitive() ? NODES.numberNode(rounded) : NODES.numberNode(number);
    } catch (ArithmeticException doesNotFit) {
      return null;
    }
  }

  private static JsonNode truth(String cell) {
    return switch (cell.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "1" -> NODES.booleanNode(true);
      case "false", "no", "0" -> NODES.booleanNode(false);
      default -> null;
    };
  }

  /** Either may be null. Without a unit in which it is in range, the number's size tells. */
  private static OffsetDateTime counted(BigDecimal number, Notation.Unit unit, Dialect dialect) {
    Long millis = number == null || unit == null ? null : dialect.millis(number, unit);
    if (millis == null && number != null) {
      Notation.Unit bySize = TimeParser.unitBySize(number);
      millis =
          bySize == null && !TimeParser.isWhole(number)
              ? null
              : TimeParser.millis(number, bySize == null ? Notation.Unit.MS : bySize);
    }
    return millis == null ? null : Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC);
  }

  private static JsonNode date(JsonNode value, Class<?> type, Dialect dialect) {
    boolean read = value instanceof Millis;
    OffsetDateTime date =
        read
            ? counted(value.decimalValue(), Notation.Unit.MS, dialect)
            : dialect.date(value.asText());
    // No day is meant by 20240301 milliseconds.
    date =
        date == null && type == LocalDate.class
            ? DateParser.yearFirst(value.asText(), dialect.zone())
            : date;
    boolean isWritten = date != null && !read;
    date = date == null ? counted(dialect.number(value), dialect.unit(), dialect) : date;
    if (date == null) {
      return null;
    } else if (type == LocalDate.class) {
      return NODES.textNode(
          (isWritten ? date.toLocalDate() : DateParser.local(date, dialect.zone()).toLocalDate())
              .toString());
    } else if (type == LocalDateTime.class) {
      return NODES.textNode(DateParser.local(date, dialect.zone()).toString());
    } else if (type == Instant.class) {
      return NODES.textNode(date.toInstant().toString());
    } else if (type == OffsetDateTime.class || type == ZonedDateTime.class) {
      return NODES.textNode(date.toString());
    }
    return NODES.numberNode(date.toInstant().toEpochMilli());
  }
}
