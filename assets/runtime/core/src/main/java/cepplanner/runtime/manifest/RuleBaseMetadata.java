package cepplanner.runtime.manifest;

import cepplanner.runtime.manifest.Manifest.RuleId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a session must know of the whole rule base to behave as a part of it:
 * cep/rule-base-metadata.json.
 *
 * @param classes in an order that gives each the role that it has in the whole rule base
 * @param rules every rule, in the order in which one engine fires rules of equal salience
 * @param networkOrder every rule and query, in the order in which one engine builds their nodes
 */
public record RuleBaseMetadata(
    List<KnownClass> classes,
    List<Expiry> expiry,
    List<RuleInputs> rules,
    List<RuleId> networkOrder) {

  /** A type at an entry point, under the class's binary name. */
  public record Input(String entryPoint, String type) {

    /** Every input whose patterns match a fact of this class at this entry point. */
    public static Set<Input> matching(String entryPoint, Class<?> type) {
      Set<Input> inputs = new HashSet<>();
      inputs.add(new Input(entryPoint, type.getName()));
      if (type.getSuperclass() != null) {
        inputs.addAll(matching(entryPoint, type.getSuperclass()));
      }
      for (Class<?> implemented : type.getInterfaces()) {
        inputs.addAll(matching(entryPoint, implemented));
      }
      return inputs;
    }
  }

  /**
   * A Java class that some pattern names. Drools reads a class's annotations only then, and hands
   * them down only from supertypes that it has already met.
   *
   * @param declared whether a `declare` speaks of it or of one of its supertypes
   */
  public record KnownClass(String name, boolean event, boolean declared) {}

  /** How long events live, in milliseconds; -1 is for ever. */
  public record Expiry(Input input, boolean event, long offset) {}

  /**
   * A rule and what it reads, through its parents, queries and windows too. `absent` are those
   * within a `not`, a `forall` or an `accumulate`.
   */
  public record RuleInputs(RuleId rule, List<Input> reads, List<Input> absent) {}
}
