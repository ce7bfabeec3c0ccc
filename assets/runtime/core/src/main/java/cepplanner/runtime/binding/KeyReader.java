package cepplanner.runtime.binding;

import cepplanner.runtime.manifest.Routing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Reads a key, such as `place.store, till`, from facts as constraints would read its fields. */
public record KeyReader(String key, List<List<Getter>> fields) {
  /** Empty if the class lacks one of the fields, or that cannot be a key. */
  public static Optional<KeyReader> of(Class<?> type, String key) {
    List<List<Getter>> fields = new ArrayList<>();
    for (String field : key.split(", ")) {
      List<Getter> steps = new ArrayList<>();
      Class<?> owner = type;
      for (String name : field.split("\\.")) {
        Getter step = Getter.of(owner, name).orElse(null);
        if (step == null) {
          return Optional.empty();
        }
        steps.add(step);
        owner = step.type();
      }
      if (!steps.get(steps.size() - 1).canBeKey()) {
        return Optional.empty();
      }
      fields.add(steps);
    }
    return Optional.of(new KeyReader(key, fields));
  }

  /** The text from which the shard is chosen. */
  public String text(Object fact) {
    return fields.size() == 1
        ? Routing.keyText(read(fields.get(0), fact))
        : values(fact).stream().map(Routing::keyText).collect(Collectors.joining(", "));
  }

  /** Each field's text, or null where the fact has none. */
  public List<String> values(Object fact) {
    List<String> values = new ArrayList<>();
    for (List<Getter> steps : fields) {
      Object value = read(steps, fact);
      values.add(value == null ? null : Routing.text(value));
    }
    return values;
  }

  private static Object read(List<Getter> steps, Object fact) {
    Object value = fact;
    for (int index = 0; index < steps.size() && value != null; index++) {
      value = steps.get(index).readOrNull(value);
    }
    return value;
  }
}
