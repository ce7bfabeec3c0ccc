package cepplanner.runtime.bundle;

import cepplanner.runtime.manifest.Kmodule;
import java.util.Map;
import java.util.TreeMap;
import org.kie.api.runtime.Channel;
import org.kie.api.time.Calendar;

/** Makes the calendars and channels that kmodule.xml names. */
public record KmoduleClasses(Kmodule kmodule) {
  /** Fails unless every class is there, and of its kind. */
  public void check() {
    kmodule.calendars().values().forEach(name -> find("calendar", name, Calendar.class));
    kmodule.channels().values().forEach(name -> find("channel", name, Channel.class));
  }

  public Map<String, Calendar> newCalendars() {
    return make("calendar", kmodule.calendars(), Calendar.class);
  }

  public Map<String, Channel> newChannels() {
    return make("channel", kmodule.channels(), Channel.class);
  }

  private static <T> Map<String, T> make(String role, Map<String, String> classes, Class<T> kind) {
    Map<String, T> made = new TreeMap<>();
    classes.forEach(
        (name, type) -> made.put(name, kind.cast(UserCode.make(role, find(role, type, kind)))));
    return made;
  }

  private static Class<?> find(String role, String name, Class<?> kind) {
    return UserCode.find(role, name, kind, kind.getName(), Kmodule.FILE);
  }
}
