package cepplanner.runtime.binding;

import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.CsvHeader;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Matches the keys of a record to the properties of one class, as titles are matched in CSV. */
final class KeyMatcher {
  /** Keys may be data, such as ids, so that there is no end of them. */
  private static final int MOST_REMEMBERED = 2000;

  private static final int LONGEST_REMEMBERED = 200;

  /** The best comes first. */
  private enum Fit {
    JACKSON,
    JAVA,
    LOOSE
  }

  /** `rest` is the key inside a nested object, or null. */
  private record Match(List<Property> properties, Fit fit, String rest) {
    static final Match NONE = new Match(List.of(), null, null);

    Property property() {
      return properties.get(0);
    }
  }

  private final Map<String, Match> exact = new HashMap<>();
  private final Map<String, List<Property>> loosely = new HashMap<>();
  private final Map<String, Match> remembered = new HashMap<>();
  private final Map<String, String> looseForms = new HashMap<>();
  private final Set<String> kept;
  private final boolean isOpen;
  private int longest;

  /** `reserved` are names that Jackson knows for something else, or is told to ignore. */
  KeyMatcher(List<Property> properties, Set<String> reserved, boolean isOpen) {
    this.isOpen = isOpen;
    kept = new HashSet<>(reserved);
    for (Property each : properties) {
      kept.add(each.name());
      add(each.name(), each, Fit.JACKSON);
    }
    properties.forEach(each -> each.aliases().forEach(alias -> add(alias, each, Fit.JACKSON)));
    properties.stream()
        .filter(each -> !reserved.contains(each.field()))
        .forEach(each -> add(each.field(), each, Fit.JAVA));
    reserved.forEach(name -> exact.putIfAbsent(name, Match.NONE));
  }

  private void add(String name, Property property, Fit fit) {
    if (exact.putIfAbsent(name, new Match(List.of(property), fit, null)) == null) {
      longest = Math.max(longest, name.length());
      List<Property> alike = loosely.computeIfAbsent(CsvHeader.loose(name), k -> new ArrayList<>());
      if (!alike.contains(property)) {
        alike.add(property);
      }
    }
  }

  /** The property that has exactly this name, in Jackson or in Java. */
  Optional<Property> named(String name) {
    return exact.getOrDefault(name, Match.NONE).properties().stream().findFirst();
  }

  /** Whether the key means nothing to the class, to Jackson or to the runtime. */
  boolean ignores(String key) {
    return !key.startsWith("@") && !kept.contains(key) && match(key, false) == Match.NONE;
  }

  /**
   * Gives each key that fits a property that property's name, and puts dotted ones into their
   * objects. Other keys stay. Nothing is changed if it throws.
   *
   * @param titles whether the keys stand for columns, which are matched even for an any-setter
   */
  void respell(ObjectNode fields, String prefix, boolean titles) throws BadRecord {
    boolean isExact = true;
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      isExact &= kept.contains(field.getKey()) || match(field.getKey(), titles) == Match.NONE;
    }
    if (isExact) {
      return;
    }
    Map<Property, String> best = best(fields, prefix, titles);
    // Jackson calls setters in the order of the keys.
    Map<String, JsonNode> written = new LinkedHashMap<>();
    fields.properties().forEach(field -> written.put(field.getKey(), field.getValue()));
    fields.removeAll();
    written.forEach(
        (key, value) -> {
          Match match = match(key, titles);
          if (match == Match.NONE) {
            fields.set(key, value);
          } else if (match.rest() == null && key.equals(best.get(match.property()))) {
            fields.set(match.property().name(), value);
          }
        });
    written.forEach(
        (key, value) -> {
          Match match = match(key, titles);
          if (match.rest() != null) {
            String name = match.property().name();
            JsonNode outer = fields.hasNonNull(name) ? fields.get(name) : fields.putObject(name);
            if (outer instanceof ObjectNode object) {
              object.putIfAbsent(match.rest(), value);
            }
          }
        });
  }

  /** Of two names that Jackson knows, it takes the later. */
  private Map<Property, String> best(ObjectNode fields, String prefix, boolean titles)
      throws BadRecord {
    Map<Property, String> best = new IdentityHashMap<>();
    Map<String, BadRecord> doubts = new LinkedHashMap<>();
    Map<String, String> dotted = new HashMap<>();
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      String key = field.getKey();
      Match match = match(key, titles);
      if (match.rest() != null) {
        String path = match.property().field() + "." + match.rest();
        String before = dotted.put(path, key);
        if (before != null) {
          throw twoKeys(before, key, prefix + path);
        }
        continue;
      }
      for (Property property : match.properties()) {
        String before = best.get(property);
        int order = before == null ? -1 : match.fit().compareTo(match(before, titles).fit());
        if (order < 0 || match.fit() == Fit.JACKSON) {
          best.put(property, key);
          doubts.remove(property.name());
          if (match.properties().size() > 1) {
            doubts.put(property.name(), twoFields(key, prefix, match.properties()));
          }
        } else if (order == 0) {
          doubts.put(property.name(), twoKeys(before, key, prefix + property.field()));
        }
      }
    }
    if (!doubts.isEmpty()) {
      throw doubts.values().iterator().next();
    }
    return best;
  }

  private static BadRecord twoKeys(String one, String other, String field) {
    return new BadRecord(
        "the keys %s and %s could both be `%s`"
            .formatted(show(one), show(other), Json.shorten(field, 200)));
  }

  private static BadRecord twoFields(String key, String prefix, List<Property> fitting) {
    return new BadRecord(
        "the key %s could be `%s` or `%s`"
            .formatted(
                show(key), prefix + fitting.get(0).field(), prefix + fitting.get(1).field()));
  }

  private static String show(String key) {
    return Json.quote(Json.shorten(key, 80));
  }

  /** For a name that is no property, such as that of a subtype's id. */
  void respell(ObjectNode fields, String name) throws BadRecord {
    if (isOpen || fields.has(name)) {
      return;
    }
    String found = null;
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      String key = field.getKey();
      if (!exact.containsKey(key) && loose(key).equals(loose(name))) {
        if (found != null) {
          throw twoKeys(found, key, name);
        }
        found = key;
      }
    }
    if (found != null) {
      fields.set(name, fields.remove(found));
    }
  }

  private String loose(String key) {
    String form = looseForms.get(key);
    return form != null ? form : remember(looseForms, key, CsvHeader.loose(key));
  }

  private Match match(String key, boolean titles) {
    Match match = exact.get(key);
    if (match == null) {
      match = remembered.get(key);
      match = match != null ? match : remember(remembered, key, find(key));
    }
    boolean isJacksons = match.fit() == Fit.JACKSON && match.rest() == null;
    return isJacksons || !isOpen || (titles && match.rest() != null) ? match : Match.NONE;
  }

  private static <T> T remember(Map<String, T> memory, String key, T value) {
    if (memory.size() == MOST_REMEMBERED) {
      memory.clear();
    }
    if (key.length() <= LONGEST_REMEMBERED) {
      memory.put(key, value);
    }
    return value;
  }

  private Match find(String key) {
    List<Property> alike = loosely.get(CsvHeader.loose(key));
    if (alike != null) {
      return new Match(alike, Fit.LOOSE, null);
    }
    // Spacing makes a name longer, but not by so much.
    for (int dot = key.indexOf('.');
        0 < dot && dot < 4 * longest;
        dot = key.indexOf('.', dot + 1)) {
      String head = key.substring(0, dot);
      List<Property> outer =
          exact.containsKey(head)
              ? exact.get(head).properties()
              : loosely.getOrDefault(CsvHeader.loose(head), List.of());
      if (outer.size() == 1 && hasParts(outer.get(0).type())) {
        return new Match(outer, Fit.LOOSE, key.substring(dot + 1));
      }
    }
    return Match.NONE;
  }

  /** Of the JDK's classes, only maps and Object are built from a JSON object. */
  private static boolean hasParts(JavaType type) {
    return type.isReferenceType()
        ? hasParts(type.getContentType())
        : type.isMapLikeType()
            || type.isJavaLangObject()
            || !(type.isPrimitive()
                || type.isEnumType()
                || type.isContainerType()
                || type.getRawClass().getName().startsWith("java."));
  }
}
