package cepplanner.runtime.binding;

import cepplanner.runtime.binding.Property.Trait;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.manifest.Manifest;
import com.fasterxml.jackson.core.StreamReadConstraints;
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

  /** Nothing in a record of this length is past one of Jackson's limits. */
  private static final int LONGEST = StreamReadConstraints.DEFAULT_MAX_NAME_LEN;

  final StreamType stream;
  private final ClassShape shape;
  private final Property[] properties;
  private final Class<?>[] types;

  /** The properties' numbers, and after them those of keys that mean nothing to the class. */
  private final Map<String, Integer> numbers = new HashMap<>();

  /** In quotes. Most records have their keys in the order of the last. */
  private final byte[][] lastKeys = new byte[Long.SIZE + 1][];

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
    FlatScanner tokens = new FlatScanner(json);
    if (json.length > LONGEST || !tokens.opens()) {
      return null;
    }
    FlatRecord record = new FlatRecord(this, json, properties.length);
    long seen = 0;
    do {
      int number = keyAt(Long.bitCount(seen), tokens);
      if (number < 0 || (seen & 1L << number) != 0 || !tokens.takes(':')) {
        return null;
      }
      seen |= 1L << number;
      Object value = tokens.value(number < types.length ? types[number] : null);
      if (value == null) {
        return null;
      } else if (number < types.length) {
        record.values[number] = value;
        record.order[record.count++] = number;
      }
    } while (tokens.takes(','));
    return tokens.takes('}') && tokens.isAtEnd() && (seen & needed) == needed ? record : null;
  }

  /** The next key's number, or -1. */
  private int keyAt(int place, FlatScanner tokens) {
    if (lastKeys[place] == null || !tokens.takes(lastKeys[place])) {
      String key = tokens.text();
      if (key == null) {
        return -1;
      }
      lastKeys[place] = ('"' + key + '"').getBytes(StandardCharsets.UTF_8);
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
