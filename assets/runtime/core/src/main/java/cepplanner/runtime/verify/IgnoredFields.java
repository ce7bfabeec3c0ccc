package cepplanner.runtime.verify;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The fields of `--ignore`, and which of them no result has had so far. */
public final class IgnoredFields {
  private final List<String> fields;
  private final Set<String> unmet;

  public IgnoredFields(List<String> fields) {
    this.fields = fields.stream().map(String::strip).toList();
    unmet = new TreeSet<>(this.fields);
  }

  boolean isEmpty() {
    return fields.isEmpty();
  }

  /** `names` are those of the fields that lead to a value, each after a dot. */
  boolean has(String names) {
    List<String> met = fields.stream().filter(field -> names.endsWith("." + field)).toList();
    met.forEach(unmet::remove);
    return !met.isEmpty();
  }

  public Set<String> unmet() {
    return unmet;
  }
}
