package cepplanner.runtime.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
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
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;

/**
 * Writes matched facts as JSON. It reads fields and calls no getter, so that looking changes
 * nothing, and writes nothing that depends on an object's address.
 *
 * <p>The generator is given only the values, and all between them as raw text that is made once.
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
  private record Shape(
      SerializedString opening, List<Field> fields, SerializedString[] keys, boolean isObject) {}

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
          SerializedString[] keys = new SerializedString[fields.size()];
          Arrays.setAll(keys, i -> raw(i == 0 ? "%s:" : ",%s:", fields.get(i).getName()));
          boolean isObject =
              !type.getModule().isNamed()
                  && NO_OBJECTS.stream().noneMatch(other -> other.isAssignableFrom(type));
          return new Shape(
              raw("{\"type\":%s", typeName(type)), List.copyOf(fields), keys, isObject);
        }
      };

  private static final SerializedString STREAM = new SerializedString(",\"stream\":");
  private static final SerializedString FROM = new SerializedString(",\"from\":");
  private static final SerializedString OWN_FIELDS = new SerializedString(",\"fields\":");

  /** Null for plain objects. */
  private final Function<Object, Origin> origins;

  private final List<Object> around = new ArrayList<>();
  private Consumer<Object> visitor = object -> {};

  public FactJson(Function<Object, Origin> origins) {
    this.origins = origins;
  }

  /** Writes an object as just its fields. */
  public static FactJson plain() {
    return new FactJson(null);
  }

  private static SerializedString raw(String format, String name) {
    return new SerializedString(format.formatted(Json.quote(name)));
  }

  /** One that {@link #write} can be given. */
  public static JsonGenerator generator(OutputStream bytes) {
    return Uncheck.get(() -> Json.MAPPER.createGenerator(bytes).setRootValueSeparator(null));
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
    StringWriter text = new StringWriter();
    try (JsonGenerator json = Json.MAPPER.createGenerator(text).setRootValueSeparator(null)) {
      write(value, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  public JsonNode tree(Object value) {
    return Uncheck.get(() -> Json.MAPPER.readTree(text(value)));
  }

  public void write(Object value, JsonGenerator json) throws IOException {
    if (writeScalar(value, json)) {
      return;
    }
    if (around.size() > DEPTH || isAround(value)) {
      json.writeRaw(SHAPES.get(value.getClass()).opening());
      json.writeRaw('}');
      return;
    }
    around.add(value);
    try {
      writeComposite(value, json);
    } finally {
      around.remove(around.size() - 1);
    }
  }

  private boolean isAround(Object value) {
    for (Object outer : around) {
      if (outer == value) {
        return true;
      }
    }
    return false;
  }

  private static boolean writeScalar(Object value, JsonGenerator json) throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof String text) {
      json.writeString(text);
    } else if (value instanceof Double number) {
      json.writeNumber(number);
    } else if (value instanceof Float number) {
      json.writeNumber(number);
    } else if (value instanceof BigDecimal || value instanceof BigInteger) {
      json.writeNumber(value.toString());
    } else if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte) {
      json.writeNumber(((Number) value).longValue());
    } else if (value instanceof Boolean truth) {
      json.writeBoolean(truth);
    } else if (value instanceof Enum<?> constant) {
      json.writeString(constant.name());
    } else if (value instanceof Date date) {
      json.writeString(Instant.ofEpochMilli(date.getTime()).toString());
    } else if (value instanceof Calendar calendar) {
      json.writeString(calendar.toInstant().toString());
    } else {
      return false;
    }
    return true;
  }

  private void writeComposite(Object value, JsonGenerator json) throws IOException {
    Shape shape = SHAPES.get(value.getClass());
    if (shape.isObject()) {
      writeObject(value, shape, json);
    } else if (value instanceof Set<?> set) {
      List<String> members = set.stream().map(this::text).sorted().toList();
      json.writeRawValue("[" + String.join(",", members) + "]");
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
      json.writeString(value.toString().replace("@" + Integer.toHexString(value.hashCode()), ""));
    }
  }

  private <T> void writeArray(Iterable<T> members, JsonGenerator json) throws IOException {
    json.writeRaw('[');
    for (Iterator<T> rest = members.iterator(); rest.hasNext(); ) {
      write(rest.next(), json);
      if (rest.hasNext()) {
        json.writeRaw(',');
      }
    }
    json.writeRaw(']');
  }

  private void writeMap(Map<?, ?> map, JsonGenerator json) throws IOException {
    TreeMap<String, Object> sorted = new TreeMap<>();
    map.forEach((key, value) -> sorted.put(key instanceof String name ? name : text(key), value));
    json.writeRaw('{');
    for (Map.Entry<String, Object> entry; (entry = sorted.pollFirstEntry()) != null; ) {
      json.writeString(entry.getKey());
      json.writeRaw(':');
      write(entry.getValue(), json);
      json.writeRaw(sorted.isEmpty() ? "" : ",");
    }
    json.writeRaw('}');
  }

  private void writeObject(Object value, Shape shape, JsonGenerator json) throws IOException {
    visitor.accept(value);
    if (origins == null) {
      writeFields(value, shape, json);
      return;
    }
    json.writeRaw(shape.opening());
    Origin origin = origins.apply(value);
    if (origin != null) {
      json.writeRaw(STREAM);
      json.writeString(origin.stream());
      json.writeRaw(FROM);
      json.writeString(origin.source() + ":" + origin.line());
    }
    json.writeRaw(OWN_FIELDS);
    writeFields(value, shape, json);
    json.writeRaw('}');
  }

  private void writeFields(Object value, Shape shape, JsonGenerator json) throws IOException {
    json.writeRaw('{');
    for (int i = 0; i < shape.keys().length; i++) {
      json.writeRaw(shape.keys()[i]);
      write(valueOf(shape.fields().get(i), value), json);
    }
    json.writeRaw('}');
  }
}
