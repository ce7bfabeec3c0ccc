package cepplanner.runtime.binding;

import cepplanner.runtime.binding.ClassShape.Choice;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.AmbiguousValue;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** Which fact a record replaces or deletes, as a text. Snapshots hold these texts. */
final class FactKey {
  private FactKey() {}

  /** Of a checked record. `fact` is null if it has none. */
  static String of(StreamType stream, Choice record, Object fact) throws BadRecord {
    if (!stream.stream().replaces() || stream.stream().key().isEmpty()) {
      return "";
    }
    // The records of one decoder come as objects or as fields, and both must give one key.
    Object built = !stream.isDecoded() ? fact : null;
    List<String> parts = new ArrayList<>();
    for (FieldPath path : stream.keyOf(record.shape())) {
      JsonNode given = path.in(record.fields());
      Object held = built == null ? null : path.read(built);
      boolean counts =
          given == null
              ? ScalarCoercion.isFilled(held)
                  && (path.property == null || !path.property.is(Property.Trait.INITIALISED))
              : path.property != null || record.shape().properties().isEmpty();
      String part = counts ? text(held) : null;
      if (part == null && given == null) {
        throw new BadRecord("the key `" + path.key() + "` is missing");
      }
      parts.add(part == null ? text(given, path.type()) : part);
    }
    return parts.size() == 1 ? parts.get(0) : Json.MAPPER.valueToTree(parts).toString();
  }

  /** A record that deletes need have no field but those of the key. */
  static String ofDelete(StreamType stream, ObjectNode whole, Choice record, Dialect dialect)
      throws BadRecord {
    if (!stream.stream().replaces()) {
      throw new BadRecord(
          "only a `latest` fact, or a `reference` fact with a \"key\", can be deleted");
    }
    Object fact = !stream.isDecoded() ? factOrNull(stream, whole, dialect) : null;
    for (FieldPath path : stream.keyOf(record.shape())) {
      JsonNode given = path.in(record.fields());
      if (given != null && path.property != null) {
        JsonNode exact = stream.binder.conform(given, path.property, dialect);
        String read = text(stream.binder.shapes.read(path.property, exact));
        path.put(record.fields(), read == null ? exact : whole.textNode(read));
      }
    }
    return of(stream, record, fact);
  }

  /** A setter may change a key, but a constructor may also refuse so few values. */
  private static Object factOrNull(StreamType stream, ObjectNode whole, Dialect dialect) {
    ObjectNode copy = whole.deepCopy();
    try {
      Choice choice = stream.binder.shapes.choose(stream.shape(), stream.shape().subtypes(), copy);
      stream.binder.conform(choice, dialect, Binder.Need.NONE, null);
      return stream.newFact(Json.bytes(copy));
    } catch (BadRecord | AmbiguousValue incomplete) {
      return null;
    }
  }

  /** An enum's constant may be written in any case. */
  private static String text(JsonNode part, Class<?> target) {
    String text = part.isValueNode() ? part.asText() : part.toString();
    return target != null && target.isEnum() ? text.toUpperCase(Locale.ROOT) : text;
  }

  /** Null for a value that has no text of its own. */
  private static String text(Object held) {
    if (held instanceof Enum<?> constant) {
      return constant.name().toUpperCase(Locale.ROOT);
    } else if (held instanceof Date || held instanceof Calendar) {
      return TimeField.millisOf(held).toString();
    } else if (held instanceof Float number) {
      return Double.toString(number);
    } else if (held instanceof ZonedDateTime date) {
      return OffsetDateTime.from(date).toString();
    }
    boolean isPlain =
        held != null
            && (ScalarCoercion.isPlain(held.getClass())
                || held instanceof Temporal
                || held instanceof UUID);
    return isPlain ? held.toString() : null;
  }
}
