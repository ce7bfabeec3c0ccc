package cepplanner.runtime.manifest;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.util.List;
import java.util.Map;
import org.kie.api.runtime.KieSession;

/**
 * What a base takes from kmodule.xml besides its files and its mode. The planner has refused the
 * settings under which a plan could differ from one engine.
 *
 * @param properties of Drools' compiler
 * @param calendars classes by name, like `channels`
 * @param namedCalendars those that the rules name, whatever supplies them
 */
public record Kmodule(
    Map<String, String> properties,
    Map<String, String> calendars,
    Map<String, String> channels,
    List<String> namedCalendars) {
  public static final Kmodule NONE = new Kmodule(Map.of(), Map.of(), Map.of(), List.of());

  public static final String FILE = "kmodule.xml";

  /** Drools would notice one that is missing only when its rule first matches. */
  public void requireCalendars(KieSession session) {
    for (String name : namedCalendars) {
      try {
        session.getCalendars().get(name);
      } catch (RuntimeException undefined) {
        throw new RunFailure(
            "unknown-calendar",
            "a rule names the calendar " + Json.quote(name) + ", which nothing supplies",
            "Services.java",
            "set it in `opened`, or list it under <calendars> in " + FILE,
            undefined);
      }
    }
  }
}
