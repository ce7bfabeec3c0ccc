package cepplanner.runtime.verify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The facts of a detection or the value of an output, field by field. */
final class ResultFields {
  private static final double TOLERANCE = 1e-9;

  /** `field` is as `--ignore` takes it, and empty for a whole fact or value. */
  record Difference(String field, JsonNode reference, JsonNode split) {}

  private ResultFields() {}

  static JsonNode of(JsonNode line) {
    return line.has("facts") ? line.get("facts") : line.path("value");
  }

  /** Takes the ignored fields out of a line. Its own keys, such as `id`, are no fields. */
  static void strip(JsonNode line, IgnoredFields ignored) {
    if (line.has("facts")) {
      line.get("facts").forEach(fact -> strip(fact, "", ignored));
    } else {
      strip(line.path("value"), "", ignored);
    }
  }

  /** Says whether it took any out. */
  private static boolean strip(JsonNode value, String names, IgnoredFields ignored) {
    boolean stripped = false;
    if (fields(value) instanceof ObjectNode object) {
      for (String name : names(object)) {
        if (ignored.has(names + "." + name)) {
          object.remove(name);
          stripped = true;
        } else {
          stripped |= strip(object.get(name), names + "." + name, ignored);
        }
      }
    } else if (value instanceof ArrayNode array) {
      List<JsonNode> members = new ArrayList<>();
      for (JsonNode member : array) {
        stripped |= strip(member, names, ignored);
        members.add(member);
      }
      if (stripped) {
        // A set was written in the order of its members' text, which the field was a part of.
        members.sort(Comparator.comparing(JsonNode::toString));
        array.removeAll().addAll(members);
      }
    }
    return stripped;
  }

  /** An object of a detection has its fields under a key, beside its type and origin. */
  private static JsonNode fields(JsonNode value) {
    return value.path("type").isTextual()
            && value.path("fields").isObject()
            && value.size() == (value.has("from") ? 4 : 2)
        ? value.get("fields")
        : value;
  }

  private static Set<String> names(JsonNode... objects) {
    Set<String> names = new LinkedHashSet<>();
    for (JsonNode object : objects) {
      object.fieldNames().forEachRemaining(names::add);
    }
    return names;
  }

  static List<Difference> differences(JsonNode reference, JsonNode split) {
    List<Difference> found = new ArrayList<>();
    collect(reference, split, "", found);
    return found;
  }

  private static void collect(JsonNode a, JsonNode b, String field, List<Difference> found) {
    if (areAlike(a, b)) {
      return;
    }
    if (a.isArray() && b.isArray() && a.size() == b.size()) {
      for (int index = 0; index < a.size(); index++) {
        collect(a.get(index), b.get(index), field, found);
      }
    } else if (a.isObject() && b.isObject() && !areAlike(fields(a), fields(b))) {
      for (String name : names(fields(a), fields(b))) {
        String inner = field.isEmpty() ? name : field + "." + name;
        collect(fields(a).path(name), fields(b).path(name), inner, found);
      }
    } else {
      found.add(new Difference(field, a, b));
    }
  }

  static boolean areAlike(JsonNode a, JsonNode b) {
    return a.equals(ResultFields::compareValues, b);
  }

  private static int compareValues(JsonNode a, JsonNode b) {
    if (a.isFloatingPointNumber() && b.isFloatingPointNumber()) {
      return areClose(a.doubleValue(), b.doubleValue()) ? 0 : 1;
    }
    return a.equals(b) ? 0 : 1;
  }

  static boolean areClose(double a, double b) {
    return Math.abs(a - b) <= TOLERANCE * Math.max(1, Math.max(Math.abs(a), Math.abs(b)));
  }
}
