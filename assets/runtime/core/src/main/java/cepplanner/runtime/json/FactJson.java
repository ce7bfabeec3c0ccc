package cepplanner.runtime.json;

import static cepplanner.runtime.json.JsonBytes.piece;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;

/**
 * Writes matched facts as JSON. It reads fields and calls no getter, so that looking changes
 * nothing, and writes nothing that depends on an object's address.
 */
public final class FactJson {
  /** Where an input fact was read. */
  public record Origin(String stream, String source, long line) {}

  /** Objects nested deeper show only their type: a fact can reach much of the heap. */
  private static final int DEPTH = 6;

  /** Like the JDK's classes, which hide their fields, these are not written field by field. */
  private static final List<Class<?>> NO_OBJECTS =
      List.of(Collection.class, Map.class, Object[].class);

  /** A class's fields, with the JSON that opens its objects and that before each field's value. */
  private record Shape(byte[] opening, List<Field> fields, byte[][] keys, boolean isObject) {}

  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          if (type.getSuperclass() != null) {
            fields.addAll(fieldsOf(type.getSuperclass()));
          }
          for (Field field : type.getDeclaredFields()) {
            boolean state = (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0;
            if (state && !field.isSynthetic() && field.trySetAccessible()) {
              fields.removeIf(hidden -> hidden.getName().equals(field.getName()));
              fields.add(field);
            }
          }
          byte[][] keys = new byte[fields.size()][];
          Arrays.setAll(keys, i -> piece(i == 0 ? "%s:" : ",%s:", fields.get(i).getName()));
          boolean isObject =
              !type.getModule().isNamed()
                  && NO_OBJECTS.stream().noneMatch(other -> other.isAssignableFrom(type));
          return new Shape(
              piece("{\"type\":%s", typeName(type)), List.copyOf(fields), keys, isObject);
        }
      };

  private static final byte[] NULL = piece("null");
  private static final byte[] TRUE = piece("true");
  private static final byte[] FALSE = piece("false");
  private static final byte[] STREAM = piece(",\"stream\":");
  private static final byte[] FROM = piece(",\"from\":");
  private static final byte[] OWN_FIELDS = piece(",\"fields\":");

  /** Null for plain objects. */
  private final Function<Object, Origin> origins;

  private final Object[] around = new Object[DEPTH + 1];
  private int depth;
  private Consumer<Object> visitor = object -> {};

  public FactJson(Function<Object, Origin> origins) {
    this.origins = origins;
  }

  /** Writes an object as just its fields. */
  public static FactJson plain() {
    return new FactJson(null);
  }

  public static List<Field> fieldsOf(Class<?> type) {
    return SHAPES.get(type).fields();
  }

  public static Optional<Field> field(Class<?> type, String name) {
    return fieldsOf(type).stream().filter(each -> each.getName().equals(name)).findFirst();
  }

  /** Of a field that {@link #fieldsOf} has given. */
  public static Object valueOf(Field field, Object fact) {
    try {
      return field.get(fact);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("it was made accessible", e);
    }
  }

  public static String typeName(Class<?> type) {
    // A lambda's own name ends in its address.
    return (type.isHidden() ? type.getNestHost() : type).getName().replace('$', '.');
  }

  /** The stream that a fact came in by, or null for one that a rule made. */
  public String streamOf(Object fact) {
    Origin origin = origins.apply(fact);
    return origin == null ? null : origin.stream();
  }

  /** Shows `visit` each object with fields that writing the value would reach. */
  public void visit(Object value, Consumer<Object> visit) {
    Consumer<Object> before = visitor;
    visitor = visit;
    text(value);
    visitor = before;
  }

  public String text(Object value) {
    JsonBytes json = new JsonBytes();
    write(value, json);
    return json.toString();
  }

  public JsonNode tree(Object value) {
    return Uncheck.get(() -> Json.MAPPER.readTree(text(value)));
  }

  private void write(Object value, JsonBytes json) {
    if (writeScalar(value, json)) {
      return;
    }
    Shape shape = SHAPES.get(value.getClass());
    if (depth > DEPTH || isAround(value)) {
      json.raw(shape.opening()).raw('}');
      return;
    }
    around[depth++] = value;
    try {
      if (shape.isObject()) {
        writeObject(value, shape, json);
      } else {
        writeOther(value, json);
      }
    } finally {
      around[--depth] = null;
    }
  }

  /** As {@link #write} would write the list, which no fact refers to. */
  public void writeAll(List<Object> facts, JsonBytes json) {
    depth++;
    try {
      writeArray(facts, json);
    } finally {
      depth--;
    }
  }

  private boolean isAround(Object value) {
    for (int outer = 0; outer < depth; outer++) {
      if (around[outer] == value) {
        return true;
      }
    }
    return false;
  }

  private static boolean writeScalar(Object value, JsonBytes json) {
    if (value == null) {
      json.raw(NULL);
    } else if (value instanceof String text) {
      json.string(text);
    } else if (value instanceof Double number) {
      writeDecimal(NumberOutput.toString(number, true), Double.isFinite(number), json);
    } else if (value instanceof Float number) {
      writeDecimal(NumberOutput.toString(number, true), Float.isFinite(number), json);
    } else if (value instanceof BigDecimal || value instanceof BigInteger) {
      writeDecimal(value.toString(), true, json);
    } else if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte) {
      json.number(((Number) value).longValue());
    } else if (value instanceof Boolean truth) {
      json.raw(truth ? TRUE : FALSE);
    } else if (value instanceof Enum<?> constant) {
      json.string(constant.name());
    } else if (value instanceof Date date) {
      json.string(Instant.ofEpochMilli(date.getTime()).toString());
    } else if (value instanceof Calendar calendar) {
      json.string(calendar.toInstant().toString());
    } else {
      return false;
    }
    return true;
  }

  private static void writeDecimal(String number, boolean isFinite, JsonBytes json) {
    if (isFinite) {
      json.raw(number.getBytes(StandardCharsets.UTF_8));
    } else {
      json.string(number);
    }
  }

  private void writeOther(Object value, JsonBytes json) {
    if (value instanceof Set<?> set) {
      String members = set.stream().map(this::text).sorted().collect(Collectors.joining(","));
      json.raw('[').raw(members.getBytes(StandardCharsets.UTF_8)).raw(']');
    } else if (value instanceof Collection<?> members) {
      writeArray(members, json);
    } else if (value.getClass().isArray()) {
      IntStream places = IntStream.range(0, Array.getLength(value));
      writeArray(places.mapToObj(place -> Array.get(value, place))::iterator, json);
    } else if (value instanceof Map<?, ?> map) {
      writeMap(map, json);
    } else if (value instanceof Optional<?> optional) {
      write(optional.orElse(null), json);
    } else {
      json.string(value.toString().replace("@" + Integer.toHexString(value.hashCode()), ""));
    }
  }

  private <T> void writeArray(Iterable<T> members, JsonBytes json) {
    json.raw('[');
    for (Iterator<T> rest = members.iterator(); rest.hasNext(); ) {
      write(rest.next(), json);
      if (rest.hasNext()) {
        json.raw(',');
      }
    }
    json.raw(']');
  }

  private void writeMap(Map<?, ?> map, JsonBytes json) {
    TreeMap<String, Object> sorted = new TreeMap<>();
    map.forEach((key, value) -> sorted.put(key instanceof String name ? name : text(key), value));
    json.raw('{');
    for (Map.Entry<String, Object> entry; (entry = sorted.pollFirstEntry()) != null; ) {
      write(entry.getValue(), json.string(entry.getKey()).raw(':'));
      if (!sorted.isEmpty()) {
        json.raw(',');
      }
    }
    json.raw('}');
  }

  private void writeObject(Object value, Shape shape, JsonBytes json) {
    visitor.accept(value);
    if (origins == null) {
      writeFields(value, shape, json);
      return;
    }
    json.raw(shape.opening());
    Origin origin = origins.apply(value);
    if (origin != null) {
      json.raw(STREAM).string(origin.stream());
      json.raw(FROM).openString(origin.source()).raw(':').number(origin.line()).raw('"');
    }
    writeFields(value, shape, json.raw(OWN_FIELDS));
    json.raw('}');
  }

  private void writeFields(Object value, Shape shape, JsonBytes json) {
    json.raw('{');
    try {
      for (int i = 0; i < shape.keys().length; i++) {
        Field field = shape.fields().get(i);
        json.raw(shape.keys()[i]);
        if (field.getType() == long.class || field.getType() == int.class) {
          json.number(field.getLong(value));
        } else if (field.getType() == boolean.class) {
          json.raw(field.getBoolean(value) ? TRUE : FALSE);
        } else if (field.getType() == String.class) {
          writeScalar(field.get(value), json);
        } else {
          write(field.get(value), json);
        }
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("it was made accessible", e);
    }
    json.raw('}');
  }
}
