package cepplanner.runtime.drools;

import cepplanner.runtime.manifest.Manifest.RuleId;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The rules whose results depend on the order of their matches, which other keys must therefore
 * leave alone.
 *
 * @param linked those that Drools is to evaluate even while one of their patterns has no fact
 * @param keyed those that stay within a key, and so fire key by key
 * @param focus the agenda groups that the driver pushes, in the order in which they run
 */
public record OrderedRules(Set<RuleId> linked, Map<RuleId, Keys> keyed, List<String> focus) {
  public static final OrderedRules NONE = new OrderedRules(Set.of(), Map.of(), List.of());

  /** Tells one handler's keys apart. */
  public interface Keys {
    /** Null for a fact that all keys share. */
    Object of(String entryPoint, Object fact);
  }
}
