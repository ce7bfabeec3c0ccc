package cepplanner.runtime;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;

/** A stream with its class: checks the stream's records, and makes facts of them. */
final class StreamType {
  private final Manifest.Stream stream;
  private final Class<?> type;
  private final Binder binder;
  private final String timeField;
  private ObjectReader reader;

  StreamType(Manifest.Stream stream, Class<?> type, String timestampField, Binder binder) {
    this.stream = stream;
    this.type = type;
    this.binder = binder;
    // `@timestamp` may also name an expression, which no record holds.
    boolean inRecord = timestampField != null && binder.typeAt(type, timestampField) != null;
    timeField = stream.time() == null && inRecord ? timestampField : stream.time();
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

  /** The field of a record that holds its time, or null. */
  String timeField() {
    return timeField;
  }

  Set<Pins.Input> inputs() {
    return Pins.Input.matching(stream.entryPoint(), type);
  }

  /** The fields that a record can set, those of nested objects with dots. */
  List<String> fieldPaths() {
    return binder.fieldPaths(type);
  }

  /** Writes the record's time into its time field, in a form that the field's type takes. */
  void setTime(ObjectNode fields, long time) {
    Class<?> target = timeField == null ? null : binder.typeAt(type, timeField);
    if (target == null) {
      return;
    }
    JsonNode given = at(fields, timeField);
    boolean dated = given.isTextual() && Times.date(given.asText()) != null;
    if (Scalars.isNumber(target) || (Scalars.isDate(target) && !dated)) {
      put(fields, timeField, fields.numberNode(time));
    }
  }

  /** Checks a record and gives it the one form in which it travels. `cells` is null for JSON. */
  byte[] encode(ObjectNode fields, CellNumbers cells) throws BadRecord {
    binder.conform(fields, type, cells);
    return Json.bytes(fields);
  }

  /** Which fact of a `latest` stream an encoded record replaces. */
  String key(ObjectNode fields) throws BadRecord {
    if (stream.kind() != Manifest.Kind.LATEST || stream.key() == null) {
      return "";
    }
    JsonNode key = at(fields, stream.key());
    if (key.isMissingNode() || key.isNull()) {
      throw new BadRecord("the key `" + stream.key() + "` is missing");
    }
    return key.isValueNode() ? key.asText() : key.toString();
  }

  Object newFact(byte[] encoded) throws BadRecord {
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
