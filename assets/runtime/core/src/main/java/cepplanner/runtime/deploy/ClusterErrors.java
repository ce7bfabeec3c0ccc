package cepplanner.runtime.deploy;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.util.List;
import java.util.Locale;

/**
 * What can go wrong on any cluster, in the words of one engine.
 *
 * @param job what the engine calls a running plan
 * @param daemon what it calls the process that offers a host's resources
 * @param configFile of that process
 */
public record ClusterErrors(String engine, String job, String daemon, String configFile) {
  public RunFailure failure(String what, String help) {
    return failure(what, help, null);
  }

  public RunFailure failure(String what, String help, Throwable cause) {
    return new RunFailure(engine.toLowerCase(Locale.ROOT), what, null, help, cause);
  }

  public RunFailure notRunning(String name) {
    String what = "no " + job + " " + Json.quote(name) + " runs on this cluster";
    return failure(what, "check the setting `name`, or ./run deploy");
  }

  /** The end of a help about host tags. */
  public String orUnpinned() {
    return "; or let " + engine + " choose the hosts, with --unpinned";
  }

  public String missingHostTag(ClusterRequirements.Machine machine, String daemons) {
    return placement(
        "no %s offers `%s`, the host tag of %s; there are %s"
            .formatted(daemon, machine.hostTag(), Json.quote(machine.name()), daemons),
        "add %s to that host's %s, and restart its %s%s"
            .formatted(machine.file(), configFile, daemon, orUnpinned()));
  }

  public static String placement(String what, String help) {
    return RunFailure.message("error", "placement", what, null, help);
  }

  public static void requireNone(List<String> messages) {
    if (!messages.isEmpty()) {
      throw new RunFailure(String.join("\n", messages));
    }
  }
}
