package cepplanner.runtime.manifest;

import cepplanner.runtime.bundle.UserCode;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.kie.api.runtime.Channel;
import org.kie.api.runtime.KieSession;
import org.kie.api.time.Calendar;
import org.kie.internal.builder.KnowledgeBuilderConfiguration;
import org.kie.internal.builder.KnowledgeBuilderFactory;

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

  private static final String FILE = "kmodule.xml";

  public KnowledgeBuilderConfiguration compilerConfiguration(ClassLoader loader) {
    KnowledgeBuilderConfiguration configuration =
        KnowledgeBuilderFactory.newKnowledgeBuilderConfiguration(loader);
    properties.forEach(
        (key, value) -> {
          try {
            configuration.setProperty(key, value);
          } catch (RuntimeException e) {
            String what = "Drools rejects the property %s: %s".formatted(key, e.getMessage());
            String help = "correct its value, or add the class under java/ or lib/";
            throw new RunFailure("settings", what, FILE, help);
          }
        });
    return configuration;
  }

  /** Fails unless every class is there, and of its kind. */
  public void checkClasses() {
    calendars.values().forEach(name -> find("calendar", name, Calendar.class));
    channels.values().forEach(name -> find("channel", name, Channel.class));
  }

  public Map<String, Calendar> newCalendars() {
    return make("calendar", calendars, Calendar.class);
  }

  public Map<String, Channel> newChannels() {
    return make("channel", channels, Channel.class);
  }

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
            "set it in `opened`, or list it under <calendars> in " + FILE);
      }
    }
  }

  private static <T> Map<String, T> make(String role, Map<String, String> classes, Class<T> kind) {
    Map<String, T> made = new TreeMap<>();
    classes.forEach(
        (name, type) -> made.put(name, kind.cast(UserCode.make(role, find(role, type, kind)))));
    return made;
  }

  private static Class<?> find(String role, String name, Class<?> kind) {
    return UserCode.find(role, name, kind, kind.getName(), FILE);
  }
}
