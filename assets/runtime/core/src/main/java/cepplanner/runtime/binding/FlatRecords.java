package cepplanner.runtime.binding;

import cepplanner.runtime.binding.Property.Trait;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.manifest.Manifest;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

/**
 * Reads the usual record in one pass: a JSON object with the very names and types of a class that
 * has only texts, numbers and booleans. It rejects nothing. Whatever {@link RecordBinding} might
 * rewrite or reject, it leaves to that.
 */
public final class FlatRecords {
  /** A record that needs no rewriting. `fact` is its object or a {@link FlatRecord}. */
  public record Checked(long time, byte[] json, Object fact) {}

  private static final Set<Class<?>> TYPES =
      Set.of(
          String.class,
          long.class,
          Long.class,
          int.class,
          Integer.class,
          double.class,
          Double.class,
          boolean.class,
          Boolean.class);

  /** Without an exponent, a number of this length is in the range of a double. */
  private static final int LONGEST_NUMBER = 30;

  final StreamType stream;
  private final ClassShape shape;
  private final Property[] properties;
  private final Class<?>[] types;

  /** The properties' numbers, and after them those of keys that mean nothing to the class. */
  private final Map<String, Integer> numbers = new HashMap<>();

  private final String[] lastKeys = new String[Long.SIZE + 1];
  private final int[] lastNumbers = new int[lastKeys.length];

  private final Map<String, Integer> byGetter = new HashMap<>();

  private final Map<FlatRecords, Boolean> alike = new IdentityHashMap<>(4);

  /** A bit for each property that a record must have. */
  private long needed;

  /** The number of the property with the time in milliseconds, or -1. */
  private final int time;

  /** Whether Drools has made all its code, which then only stores and returns values. */
  private final boolean isDeclared;

  /** Null unless Jackson builds the class by its plain constructor and setters alone. */
  private final Callable<Object> maker;

  private FlatRecords(StreamType stream) {
    this.stream = stream;
    shape = stream.shape();
    properties = shape.properties().toArray(Property[]::new);
    types = new Class<?>[properties.length];
    for (int number = 0; number < properties.length; number++) {
      Property each = properties[number];
      types[number] = each.type().getRawClass();
      numbers.put(each.name(), number);
      needed |= each.is(Trait.REQUIRED) || each.is(Trait.ZEROED) ? 1L << number : 0;
      Getter.of(stream.type(), each.field())
          .ifPresent(getter -> byGetter.put(getter.member().getName(), numbers.get(each.name())));
    }
    List<TimeField> times = stream.timesOf(shape);
    boolean isTimed =
        stream.stream().kind() == Manifest.Kind.EVENTS
            && !stream.arrives()
            && times.get(0).holdsMillis()
            && stream.keyOf(shape).stream().allMatch(key -> numbers.containsKey(key.key()));
    time = isTimed ? numbers.getOrDefault(times.get(0).path.key(), -1) : -1;
    isDeclared = isDeclared(stream.type());
    maker = stream.binder.shapes.plainMaker(shape);
  }

  private static boolean isDeclared(Class<?> type) {
    return type == Object.class
        || (CompiledRules.isDeclared(type) && isDeclared(type.getSuperclass()));
  }

  /** Null unless the stream's class is flat. */
  static FlatRecords of(StreamType stream) {
    if (stream.isDecoded()) {
      return null;
    }
    ClassShape shape = stream.shape();
    boolean isFlat =
        shape.subtypes() == null
            && !shape.isOpen()
            && shape.properties().size() < Long.SIZE
            && shape.properties().stream()
                .allMatch(
                    each ->
                        TYPES.contains(each.type().getRawClass())
                            && each.setter() != null
                            && !each.is(Trait.CUSTOM)
                            && !each.field().contains("."));
    return isFlat ? new FlatRecords(stream) : null;
  }

  /** Whether {@link #check} can take any record. */
  public boolean isTimed() {
    return time >= 0;
  }

  /** For a source whose numbers may be epoch milliseconds. Null if the record is not so plain. */
  public Checked check(String text) {
    byte[] json = text.getBytes(StandardCharsets.UTF_8);
    FlatRecord record = read(json);
    if (record == null
        || !(record.values[time] instanceof Long millis)
        || !TimeParser.isEpochMillis(millis)) {
      return null;
    }
    if (isDeclared) {
      return new Checked(millis, json, record);
    }
    try {
      Object fact = stream.newFact(json, record);
      boolean agrees = fact != null && millis.equals(stream.timePath().read(fact));
      return agrees ? new Checked(millis, json, fact) : null;
    } catch (BadRecord refused) {
      return null;
    }
  }

  /** Null if the record is not so plain. */
  FlatRecord read(byte[] json) {
    if (json.length == 0 || json[0] != '{') {
      return null;
    }
    FlatRecord record = new FlatRecord(this, json, properties.length);
    long seen = 0;
    ReusedParser reused = ReusedParser.OF_THREAD.get();
    try {
      JsonParser parser = reused.open(json);
      for (String key; (key = parser.nextFieldName()) != null; ) {
        int number = numberAt(Long.bitCount(seen), key);
        if (number < 0 || (seen & 1L << number) != 0) {
          return null;
        }
        seen |= 1L << number;
        Object value = value(parser, number < types.length ? types[number] : null);
        if (value == null) {
          return null;
        } else if (number < types.length) {
          record.values[number] = value;
          record.order[record.count++] = number;
        }
      }
      return (seen & needed) == needed && reused.hasReadAll() ? record : null;
    } catch (IOException broken) {
      return null;
    }
  }

  /** The parser interns keys, and most records have them in the order of the last. */
  private int numberAt(int place, String key) {
    if (key != lastKeys[place]) {
      lastKeys[place] = key;
      lastNumbers[place] = numberOf(key);
    }
    return lastNumbers[place];
  }

  private int numberOf(String key) {
    Integer known = numbers.get(key);
    if (known == null && numbers.size() < Long.SIZE && shape.spellings().ignores(key)) {
      known = numbers.size();
      numbers.put(key, known);
    }
    return known == null ? -1 : known;
  }

  /** Null unless the next value is just of that type. A null type takes any plain value. */
  private static Object value(JsonParser parser, Class<?> type) throws IOException {
    JsonToken token = parser.nextToken();
    if (token.isNumeric()) {
      return parser.getTextLength() > LONGEST_NUMBER ? null : number(parser, type);
    } else if (type == null) {
      return token.isScalarValue() ? token : null;
    } else if (type == String.class) {
      return token == JsonToken.VALUE_STRING ? parser.getText() : null;
    }
    boolean fits = token.isBoolean() && (type == boolean.class || type == Boolean.class);
    return fits ? Boolean.valueOf(token == JsonToken.VALUE_TRUE) : null;
  }

  private static Object number(JsonParser parser, Class<?> type) throws IOException {
    boolean isWhole = parser.currentToken() == JsonToken.VALUE_NUMBER_INT;
    if (type == long.class || type == Long.class) {
      return isWhole ? Long.valueOf(parser.getLongValue()) : null;
    } else if (type == int.class || type == Integer.class) {
      return isWhole ? Integer.valueOf(parser.getIntValue()) : null;
    } else if (type != null && type != double.class && type != Double.class) {
      return null;
    }
    char[] text = parser.getTextCharacters();
    int start = parser.getTextOffset();
    for (int at = start + parser.getTextLength() - 1; at > start; at--) {
      if (text[at] > '9') {
        return null;
      }
    }
    double value = parser.getDoubleValue();
    // A binding makes 0.0 of -0.0.
    return value == 0 && text[start] == '-' ? null : Double.valueOf(value);
  }

  /** Null if only the object can tell. */
  Object valueOf(FlatRecord record, Getter getter) {
    Integer number = byGetter.get(getter.member().getName());
    return number == null ? null : record.values[number];
  }

  boolean canBuild() {
    return maker != null;
  }

  /** The record may be another session's. Null if Jackson must build it, or say why it cannot. */
  Object build(FlatRecord record) {
    if (maker == null || !alike.computeIfAbsent(record.reader, this::isLike)) {
      return null;
    }
    try {
      Object fact = maker.call();
      for (int index = 0; index < record.count; index++) {
        int number = record.order[index];
        properties[number].setter().set(fact, record.values[number]);
      }
      return fact;
    } catch (Exception refused) {
      return null;
    }
  }

  /** Two rule bases may declare one type differently. */
  private boolean isLike(FlatRecords other) {
    return Arrays.equals(types, other.types) && keys().equals(other.keys());
  }

  private List<Object> keys() {
    return Arrays.stream(properties)
        .<Object>map(each -> List.of(each.name(), each.aliases()))
        .toList();
  }
}
