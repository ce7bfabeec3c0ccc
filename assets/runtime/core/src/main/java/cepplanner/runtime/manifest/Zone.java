package cepplanner.runtime.manifest;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.TimeZone;

/**
 * The project's time zone. Drools and the user's code take theirs from the JVM, so that must agree
 * where they read the local calendar. The runtime itself never looks at the JVM's.
 *
 * @param reader what may read the local calendar, or null if nothing does
 * @param place where that is, or null
 */
public record Zone(String name, String reader, String place) {
  static final Zone UNNAMED = new Zone("UTC", null, null);

  public ZoneId id() {
    try {
      return name.equals(UNNAMED.name) ? ZoneOffset.UTC : ZoneId.of(name, ZoneId.SHORT_IDS);
    } catch (DateTimeException unknown) {
      String what = "this Java does not know the time zone " + Json.quote(name);
      String help = "update Java, or name another \"zone\"";
      throw new RunFailure("zone", what, "data.json", help, unknown);
    }
  }

  /** Only for a JVM that runs nothing else, and before any rule is compiled. */
  public static void makeDefault(ZoneId zone) {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
  }

  /** Call it before the user's code runs. */
  public void requireOfJvm() {
    ZoneId actual = ZoneId.systemDefault();
    if (reader != null && !actual.getRules().equals(id().getRules())) {
      throw new RunFailure(
          "zone",
          "%s, and this JVM's time zone is %s, not %s".formatted(reader, actual, name),
          place,
          "start it with -Duser.timezone=%s; on Flink, add that to env.java.opts.taskmanager"
              .formatted(name));
    }
  }
}
