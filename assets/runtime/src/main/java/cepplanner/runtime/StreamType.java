package cepplanner.runtime;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A stream with its class: checks the stream's records, and makes facts of them. */
final class StreamType {
  private final Manifest.Stream stream;
  private final Class<?> type;
  private final Binder binder;
  private final TimeField time;
  private ObjectReader reader;
  private Decoder decoder;

  StreamType(Manifest.Stream stream, Class<?> type, String timestampField, Binder binder) {
    this.stream = stream;
    this.type = type;
    this.binder = binder;
    time =
        new TimeField(
            arrives() ? null : stream.time(), timestampField, path -> binder.typeAt(type, path));
  }

  Manifest.Stream stream() {
    return stream;
  }

  String name() {
    return stream.name();
  }

  Class<?> type() {
    return type;
  }

  boolean isReference() {
    return stream.kind() == Manifest.Kind.REFERENCE;
  }

  /** Whether an event's time is that of its arrival. */
  boolean arrives() {
    return Manifest.ARRIVAL.equals(stream.time());
  }

  /** Null for a stream of JSON or CSV. */
  Decoder decoder() {
    if (decoder == null && stream.decoder() != null) {
      decoder = new Decoder(stream);
    }
    return decoder;
  }

  /** The field of a record that holds its time, or null. */
  String timeField() {
    return time.path;
  }

  TimeField time() {
    return time;
  }

  Set<Pins.Input> inputs() {
    return Pins.Input.matching(stream.entryPoint(), type);
  }

  /** The fields that a record can set, those of nested objects with dots. */
  List<String> fieldPaths() {
    return binder.fieldPaths(type);
  }

  /** Checks a record and gives it the one form in which it travels. */
  byte[] encode(ObjectNode fields, Dialect dialect) throws BadRecord {
    binder.conform(fields, type, dialect);
    return Json.bytes(fields);
  }

  /** Which fact a record replaces or deletes. */
  String key(ObjectNode fields) throws BadRecord {
    if (!stream.replaces() || stream.key().isEmpty()) {
      return "";
    }
    List<String> parts = new ArrayList<>();
    for (String field : stream.key()) {
      JsonNode part = at(fields, field);
      if (part.isMissingNode() || part.isNull()) {
        throw new BadRecord("the key `" + field + "` is missing");
      }
      parts.add(text(part, binder.typeAt(type, field)));
    }
    return parts.size() == 1 ? parts.get(0) : Json.MAPPER.valueToTree(parts).toString();
  }

  /** An enum's constant may be written in any case. */
  private static String text(JsonNode part, Class<?> target) {
    String text = part.isValueNode() ? part.asText() : part.toString();
    return target != null && target.isEnum() ? text.toUpperCase(Locale.ROOT) : text;
  }

  /** The key of a record that deletes, which need have no other field. */
  String deletedKey(ObjectNode fields, Dialect dialect) throws BadRecord {
    if (!stream.replaces()) {
      throw new BadRecord(
          "only a `latest` fact, or a `reference` fact with a \"key\", can be deleted");
    }
    for (String field : stream.key()) {
      Class<?> target = binder.typeAt(type, field);
      JsonNode given = at(fields, field);
      if (target != null && given.isValueNode() && !given.isNull()) {
        JsonNode exact = Scalars.conform(given, target, field, dialect);
        put(fields, field, exact == null ? given : exact);
      }
    }
    return key(fields);
  }

  /** The key's fields in a broker's key: a JSON object, or the value of the only field. */
  ObjectNode keyFields(String key) {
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
      String field = stream.key().get(0);
      boolean text = binder.typeAt(type, field) == String.class && !parsed.isTextual();
      put(fields, field, text ? fields.textNode(key) : parsed);
    }
    return fields;
  }

  Object newFact(byte[] encoded) throws BadRecord {
    if (Decoder.isRaw(encoded)) {
      return decoder().again(this, encoded);
    }
    prepare();
    return Binder.build(encoded, reader);
  }

  /** Lets Jackson look at the class now, which takes as long as some thousand events. */
  void prepare() {
    if (reader == null) {
      reader = binder.readerFor(type);
    }
  }

  static JsonNode at(ObjectNode fields, String path) {
    if (fields.has(path)) {
      return fields.get(path);
    }
    JsonNode node = fields;
    for (String step : path.split("\\.")) {
      node = node.path(step);
    }
    return node;
  }

  static void put(ObjectNode fields, String path, JsonNode value) {
    int dot = path.indexOf('.');
    if (dot < 0) {
      fields.set(path, value);
    } else {
      String step = path.substring(0, dot);
      ObjectNode inner = fields.get(step) instanceof ObjectNode o ? o : fields.putObject(step);
      put(inner, path.substring(dot + 1), value);
    }
  }
}
