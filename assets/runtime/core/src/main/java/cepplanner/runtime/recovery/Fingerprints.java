package cepplanner.runtime.recovery;

import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import cepplanner.runtime.session.DetectionIds;
import cepplanner.runtime.store.RunMetadata;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * The hashes that stored state holds. What goes into them is frozen: it is spelt out here, and not
 * taken from the records' own JSON. A new setting adds a key only where a project uses it.
 */
public final class Fingerprints {
  private Fingerprints() {}

  static String ofPlan(
      List<RunMetadata.SessionInfo> sessions, List<Manifest.Stream> streams, boolean onFiles) {
    return hash(
        Json.MAPPER
            .createArrayNode()
            .add(array(sessions, Fingerprints::session))
            .add(array(streams, Fingerprints::stream))
            .add(onFiles));
  }

  public static String ofStream(Manifest.Stream stream) {
    return hash(stream(stream));
  }

  /**
   * @param planned the planner's fingerprint, or without one the session's files
   * @param horizon of its replay, or -1 if Drools' snapshot restores it
   */
  static String ofSession(
      Object planned,
      long horizon,
      List<RuleBaseMetadata.Expiry> expiry,
      List<RuleBaseMetadata.RuleInputs> rules,
      List<RuleId> networkOrder,
      List<Class<?>> types) {
    ArrayNode parts = Json.MAPPER.createArrayNode();
    parts.add(Json.MAPPER.<JsonNode>valueToTree(planned)).add(horizon);
    parts.add(array(expiry, Fingerprints::expiry));
    parts.add(array(rules, Fingerprints::ruleInputs));
    parts.add(array(networkOrder, Fingerprints::rule));
    types.forEach(type -> fields(type).forEach(field -> parts.add(field.toString())));
    return hash(parts);
  }

  /** Of the classes that the fields of these hold, at any depth. Snapshots depend on theirs too. */
  static String ofParts(List<Class<?>> types) {
    Set<Type> seen = new HashSet<>();
    Set<String> parts = new TreeSet<>();
    for (Deque<Type> open = new ArrayDeque<>(types); !open.isEmpty(); ) {
      Type next = open.remove();
      if (next instanceof ParameterizedType generic) {
        open.add(generic.getRawType());
        open.addAll(List.of(generic.getActualTypeArguments()));
      } else if (next instanceof WildcardType any) {
        open.addAll(List.of(any.getUpperBounds()));
      } else if (next instanceof Class<?> type && seen.add(type)) {
        if (type.isArray()) {
          open.add(type.getComponentType());
        } else if (type.isEnum()) {
          // A snapshot has a constant as its number.
          parts.add(
              type
                  + Arrays.toString(
                      Arrays.stream(type.getEnumConstants())
                          .map(each -> ((Enum<?>) each).name())
                          .toArray()));
        } else if (!type.getModule().isNamed()) {
          for (Field field : fields(type)) {
            parts.add(field.toString());
            open.add(field.getGenericType());
          }
        }
      }
    }
    return hash(Json.MAPPER.valueToTree(parts));
  }

  private static JsonNode session(RunMetadata.SessionInfo session) {
    return object()
        .put("id", session.id())
        .put("bolt", session.bolt())
        .put("fingerprint", session.fingerprint())
        .set("rules", Json.MAPPER.valueToTree(session.rules()));
  }

  private static JsonNode stream(Manifest.Stream stream) {
    String kind =
        switch (stream.kind()) {
          case EVENTS -> "events";
          case LATEST -> "latest";
          case REFERENCE -> "reference";
        };
    return object()
        .put("name", stream.name())
        .put("type", stream.type())
        .put("entry_point", stream.entryPoint())
        .put("kind", kind)
        .put("time", stream.hashedTime() == null ? stream.time() : stream.hashedTime())
        .<ObjectNode>set("key", Json.MAPPER.valueToTree(stream.key()))
        .put("column", stream.column())
        .put("retain", stream.retain())
        .put("live", stream.live())
        .put("decoder", stream.decoder());
  }

  private static JsonNode expiry(RuleBaseMetadata.Expiry expiry) {
    return object()
        .<ObjectNode>set("input", input(expiry.input()))
        .put("event", expiry.event())
        .put("offset", expiry.offset());
  }

  private static JsonNode ruleInputs(RuleBaseMetadata.RuleInputs inputs) {
    return object()
        .<ObjectNode>set("rule", rule(inputs.rule()))
        .set("reads", array(inputs.reads(), Fingerprints::input));
  }

  private static JsonNode input(RuleBaseMetadata.Input input) {
    return object().put("entry_point", input.entryPoint()).put("type", input.type());
  }

  private static JsonNode rule(RuleId rule) {
    return object().put("package_name", rule.packageName()).put("name", rule.name());
  }

  /** Those of its supertypes first, without the ones that it hides. */
  private static List<Field> fields(Class<?> type) {
    List<Field> fields =
        type.getSuperclass() == null ? new ArrayList<>() : fields(type.getSuperclass());
    for (Field field : type.getDeclaredFields()) {
      boolean saved = (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0;
      if (saved && !field.isSynthetic() && field.trySetAccessible()) {
        fields.removeIf(hidden -> hidden.getName().equals(field.getName()));
        fields.add(field);
      }
    }
    return fields;
  }

  private static ObjectNode object() {
    return Json.MAPPER.createObjectNode();
  }

  private static <T> ArrayNode array(List<T> items, Function<T, JsonNode> describe) {
    return Json.MAPPER.createArrayNode().addAll(items.stream().map(describe).toList());
  }

  private static String hash(JsonNode description) {
    return new DetectionIds().hex(description.toString());
  }
}
