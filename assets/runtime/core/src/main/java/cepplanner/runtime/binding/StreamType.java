package cepplanner.runtime.binding;

import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** A stream with its class: where its records have their fields, and how they become facts. */
public final class StreamType {
  private final Manifest.Stream stream;
  private final Class<?> type;
  final Binder binder;

  /** What `@timestamp` names in a class, or null. */
  private final Function<Class<?>, String> timestampOf;

  // By the class that a record chooses.
  private final Map<ClassShape, List<TimeField>> times = new HashMap<>();
  private final Map<ClassShape, List<FieldPath>> keys = new HashMap<>();

  private ClassShape shape;
  private Map<String, List<String>> fieldPaths;
  private ObjectReader reader;
  private FlatRecords flat;
  private boolean hasLookedAtClass;
  private Decoder decoder;
  private TopicDeserializer deserializer;

  StreamType(
      Manifest.Stream stream,
      Class<?> type,
      Function<Class<?>, String> timestampOf,
      Binder binder) {
    this.stream = stream;
    this.type = type;
    this.binder = binder;
    this.timestampOf = timestampOf;
  }

  public Manifest.Stream stream() {
    return stream;
  }

  public String name() {
    return stream.name();
  }

  public Class<?> type() {
    return type;
  }

  public boolean isReference() {
    return stream.kind() == Manifest.Kind.REFERENCE;
  }

  /** Whether an event's time is that of its arrival. */
  public boolean arrives() {
    return Manifest.ARRIVAL.equals(stream.time());
  }

  /** Null for a stream of JSON or CSV. */
  public Decoder decoder() {
    if (decoder == null && stream.decoder() != null) {
      decoder = new Decoder(stream);
    }
    return decoder;
  }

  /** Null unless one reads its topic. */
  public TopicDeserializer deserializer() {
    if (deserializer == null && stream.deserializer() != null) {
      deserializer = new TopicDeserializer(stream);
    }
    return deserializer;
  }

  /** Whether the user's code may make its facts, in place of Jackson. */
  public boolean isDecoded() {
    return stream.decoder() != null || stream.deserializer() != null;
  }

  /** The field of a record that holds its time, or null. */
  public String timeField() {
    FieldPath path = timePath();
    return path == null ? null : path.toString();
  }

  /** Null if there is none. */
  public FieldPath timePath() {
    return timesOf(shape()).get(0).path;
  }

  public ClassShape shape() {
    if (shape == null) {
      shape = binder.shapes.of(type);
    }
    return shape;
  }

  /**
   * The stream's time field; and the class's `@timestamp` field too, if the class lacks the first.
   */
  List<TimeField> timesOf(ClassShape chosen) {
    return times.computeIfAbsent(
        chosen,
        own -> {
          String timestamp = timestampOf.apply(own.type().getRawClass());
          var stated = new TimeField(arrives() ? null : stream.time(), timestamp, own, binder);
          boolean isOwn = stated.path != null && stated.path.isInClass();
          if (isOwn || timestamp == null || arrives()) {
            return List.of(stated);
          }
          var annotated = new TimeField(timestamp.split("\\.")[0], timestamp, own, binder);
          return annotated.path.isInClass() ? List.of(stated, annotated) : List.of(stated);
        });
  }

  /** The fields by which a record replaces or deletes a fact. */
  public List<FieldPath> keyOf(ClassShape chosen) {
    return keys.computeIfAbsent(
        chosen,
        own -> stream.key().stream().map(path -> new FieldPath(path, own, binder.shapes)).toList());
  }

  /** For a key by which the plan shards it, or by which it has sessions. */
  public KeyReader keyReader(String key) {
    String what =
        "the stream %s is keyed by `%s`, but %s has no such field of text, a whole number, a UUID or an enum"
            .formatted(Json.quote(name()), key, stream.type());
    String help =
        "mend the stream's \"fields\", `session_key` or `shard_by`, or plan with --no-shards";
    return KeyReader.of(type, key).orElseThrow(() -> new RunFailure("key", what, null, help));
  }

  public Set<RuleBaseMetadata.Input> inputs() {
    return RuleBaseMetadata.Input.matching(stream.entryPoint(), type);
  }

  /** The fields that a record can set, those of nested objects with dots, each with its names. */
  public Map<String, List<String>> fieldPaths() {
    if (fieldPaths == null) {
      fieldPaths = new LinkedHashMap<>();
      addPaths(shape(), "", "", new HashSet<>());
    }
    return fieldPaths;
  }

  private void addPaths(ClassShape declared, String prefix, String inJava, Set<ClassShape> around) {
    if (!around.add(declared)) {
      return;
    }
    if (declared.subtypes() != null && declared.subtypes().getPropertyName() != null) {
      String path = prefix + declared.subtypes().getPropertyName();
      fieldPaths.put(path, List.of(path));
    }
    for (ClassShape shape : binder.shapes.family(declared)) {
      for (Property property : shape.properties()) {
        String path = prefix + property.name();
        List<String> names = new ArrayList<>(List.of(path));
        property.aliases().forEach(alias -> names.add(prefix + alias));
        if (shape.spellings().named(property.field()).orElse(null) == property) {
          names.add(inJava + property.field());
        }
        if (fieldPaths.putIfAbsent(path, names) == null && !property.is(Property.Trait.CUSTOM)) {
          String outer = inJava + property.field() + ".";
          addPaths(binder.shapes.of(property.type()), path + ".", outer, around);
        }
      }
    }
    around.remove(declared);
  }

  /** The key's fields in a broker's key: a JSON object, or the value of the only field. */
  public ObjectNode keyFields(String key) {
    ObjectNode fields = Json.MAPPER.createObjectNode();
    JsonNode parsed;
    try {
      parsed = Json.MAPPER.readTree(key);
    } catch (JsonProcessingException | NumberFormatException plainText) {
      parsed = fields.textNode(key);
    }
    if (parsed instanceof ObjectNode given) {
      return given;
    }
    if (stream.key().size() == 1) {
      FieldPath field = keyOf(shape()).get(0);
      boolean text = field.type() == String.class && !parsed.isTextual();
      field.put(fields, text ? fields.textNode(key) : parsed);
    }
    return fields;
  }

  /** The only fields that are read from an object that a decoder has made. */
  public ObjectNode timeAndKey(Object fact) {
    ObjectNode fields = Json.MAPPER.createObjectNode();
    keyOf(shape()).forEach(path -> path.copy(fact, fields));
    for (TimeField time : timesOf(shape())) {
      if (time.path != null) {
        time.path.copy(fact, fields);
      }
    }
    return fields;
  }

  public Object newFact(byte[] encoded) throws BadRecord {
    if (Decoder.isRaw(encoded)) {
      byte[] raw = Decoder.rawOf(encoded);
      Object fact = decoder() == null ? deserializer().read(raw) : decoder().decode(raw);
      return Decoder.again(fact, encoded, type, arrives() ? timeField() : null);
    }
    prepare();
    return Binder.build(encoded, reader);
  }

  /** The same, for a session. `shared` is an event's `fact`, which may be a {@link Decoding}. */
  public Object newFact(byte[] encoded, Object shared) throws BadRecord {
    FlatRecord record = shared instanceof FlatRecord own ? own : null;
    if (flat() != null && flat().canBuild() && record == null) {
      Decoding decoding = shared instanceof Decoding own ? own : new Decoding();
      decoding.record = decoding.record == null ? flat().read(encoded) : decoding.record;
      record = decoding.record;
    }
    Object fact = record == null || flat() == null ? null : flat().build(record);
    return fact == null ? newFact(encoded) : fact;
  }

  /** Null unless its class has only texts, numbers and booleans. */
  public FlatRecords flat() {
    if (!hasLookedAtClass) {
      hasLookedAtClass = true;
      flat = FlatRecords.of(this);
    }
    return flat;
  }

  /** Lets Jackson look at the class now, which takes as long as some thousand events. */
  public void prepare() {
    if (reader == null) {
      reader = binder.readerFor(type);
      flat();
    }
  }
}
