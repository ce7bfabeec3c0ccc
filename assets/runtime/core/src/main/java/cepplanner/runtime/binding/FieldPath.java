package cepplanner.runtime.binding;

import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.json.FactJson;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A field that a setting names, such as `place.town`: where a record has it, and where a fact. */
public final class FieldPath {
  /** Null if Jackson does not set it. */
  final Property property;

  private final List<String> keys = new ArrayList<>();
  private final String key;

  /** The class of the object that holds each key, as far as it is known. */
  private final List<ClassShape> holders = new ArrayList<>();

  private final List<Step> steps = new ArrayList<>();
  private final String inJava;

  private record Step(String name, Map<Class<?>, Optional<UnaryOperator<Object>>> readers) {
    Optional<UnaryOperator<Object>> readerOf(Class<?> owner) {
      return readers.computeIfAbsent(owner, type -> reader(type, name));
    }
  }

  FieldPath(String path, ClassShape shape, ClassShapes shapes) {
    List<String> names = new ArrayList<>();
    Property last = null;
    String rest = path;
    for (ClassShape holder = shape; rest != null; ) {
      last = holder == null ? null : holder.leading(rest);
      String head = last == null ? rest.split("\\.", 2)[0] : headOf(rest, last, holder);
      holders.add(holder);
      keys.add(last == null ? head : last.name());
      names.add(last == null ? head : last.field());
      rest = head.equals(rest) ? null : rest.substring(head.length() + 1);
      boolean goesOn = rest != null && last != null && !last.is(Property.Trait.CUSTOM);
      holder = goesOn ? shapes.of(last.type()) : null;
    }
    property = last;
    key = String.join(".", keys);
    inJava = String.join(".", names);
    for (String name : inJava.split("\\.", -1)) {
      steps.add(new Step(name.replace("()", ""), new HashMap<>()));
    }
  }

  private static String headOf(String path, Property property, ClassShape holder) {
    String head = path;
    while (!head.equals(property.field()) && holder.spellings().named(head).isEmpty()) {
      head = head.substring(0, head.lastIndexOf('.'));
    }
    return head;
  }

  /** Its keys in a checked record, with dots. */
  public String key() {
    return key;
  }

  /** As Java spells it. */
  @Override
  public String toString() {
    return inJava;
  }

  /** Null if Jackson does not set it. */
  public Class<?> type() {
    return property == null ? null : property.type().getRawClass();
  }

  /** Whether a fact has it, and not only a record. */
  public boolean isInClass() {
    return property != null
        || steps.get(0).readerOf(holders.get(0).type().getRawClass()).isPresent();
  }

  /** Spells the keys on the way to it, in a record whose own keys are spelt. */
  void respell(ObjectNode fields, boolean titles) throws BadRecord {
    if (property == null && !fields.has(keys.get(0))) {
      holders.get(0).spellings().respell(fields, key);
    }
    ObjectNode at = fields;
    for (int i = 1; i < keys.size() && holders.get(i) != null; i++) {
      if (!(at.get(keys.get(i - 1)) instanceof ObjectNode inner)) {
        return;
      }
      at = inner;
      holders.get(i).spellings().respell(at, String.join(".", keys.subList(0, i)) + ".", titles);
    }
  }

  /** Null if the record has none. */
  JsonNode in(ObjectNode fields) {
    JsonNode node = fields.get(key);
    if (node == null && keys.size() > 1) {
      node = fields;
      for (String step : keys) {
        node = node.path(step);
      }
    }
    return node == null || node.isMissingNode() || node.isNull() ? null : node;
  }

  void put(ObjectNode fields, JsonNode value) {
    ObjectNode at = fields;
    for (String step : keys.subList(0, keys.size() - 1)) {
      at = at.get(step) instanceof ObjectNode inner ? inner : at.putObject(step);
    }
    at.set(keys.get(keys.size() - 1), value);
  }

  void copy(Object fact, ObjectNode fields) {
    Object value = read(fact);
    put(fields, value instanceof Long n ? fields.numberNode(n) : FactJson.plain().tree(value));
  }

  /** Null if the fact has none. */
  Object read(Object fact) {
    Object value = fact;
    for (int i = 0; i < steps.size() && value != null; i++) {
      UnaryOperator<Object> reader = steps.get(i).readerOf(value.getClass()).orElse(null);
      value = reader == null ? null : reader.apply(value);
      value = value instanceof Optional<?> optional ? optional.orElse(null) : value;
    }
    return value;
  }

  private static Optional<UnaryOperator<Object>> reader(Class<?> owner, String name) {
    if (Map.class.isAssignableFrom(owner)) {
      return Optional.of(map -> ((Map<?, ?>) map).get(name));
    }
    Optional<Getter> getter = name.isEmpty() ? Optional.empty() : Getter.of(owner, name);
    if (getter.isPresent()) {
      return Optional.of(getter.get()::readOrNull);
    }
    return FactJson.field(owner, name).map(field -> fact -> FactJson.valueOf(field, fact));
  }
}
