package cepplanner.runtime.storm;

import cepplanner.runtime.deploy.ClusterCommands;
import cepplanner.runtime.deploy.ClusterErrors;
import cepplanner.runtime.deploy.SettingsFile;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.apache.storm.Config;
import org.apache.storm.generated.AuthorizationException;
import org.apache.storm.generated.KillOptions;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.NotAliveException;
import org.apache.storm.generated.TopologyInfo;
import org.apache.storm.generated.TopologySummary;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;

/** A Storm cluster, from storm.yaml and the settings. */
final class Cluster {
  interface Request<T> {
    T send(Nimbus.Iface nimbus) throws TException;
  }

  static final ClusterErrors ERRORS =
      new ClusterErrors("Storm", "topology", "supervisor", "storm.yaml");

  /** In a topology's configuration: the setting `name`, to which a handover adds a number. */
  static final String NAME = "cep.name";

  private static final String HOST = "[\\w.-]+(:\\d{1,5})?";

  /** What the settings change of Storm's configuration. */
  final Map<String, Object> overrides = new HashMap<>();

  final long hangMillis;
  final long hostMillis;

  Cluster(SettingsFile settings) {
    hangMillis = settings.durationOrNever("hang-timeout", 600_000);
    hostMillis = settings.durationOrNever("host-timeout", 180_000);

    settings.group("storm").forEach((key, value) -> overrides.put(key, typed(value)));
    String seeds =
        settings.matching(
            "nimbus", HOST + "(, *" + HOST + ")*", "HOST or HOST:PORT, or several", null);
    if (seeds != null) {
      overrides.put(Config.NIMBUS_SEEDS, List.of(seeds.replaceAll(":\\d+", "").split(", *")));
      if (seeds.contains(":")) {
        String port = seeds.replaceFirst(".*:(\\d+).*", "$1");
        overrides.put(Config.NIMBUS_THRIFT_PORT, Integer.valueOf(port));
      }
    }
  }

  private static Object typed(String value) {
    try {
      boolean json = value.matches("true|false|-?\\d+(\\.\\d+)?|[\\[{\"].*");
      return json ? new ObjectMapper().readValue(value, Object.class) : value;
    } catch (JsonProcessingException text) {
      return value;
    }
  }

  <T> T ask(Request<T> request) {
    Map<String, Object> config = Utils.readStormConfig();
    // Storm's own patience with an address that is wrong is over a minute.
    config.put(Config.STORM_NIMBUS_RETRY_TIMES, 1);
    config.put(Config.STORM_NIMBUS_RETRY_INTERVAL, 500);
    config.putAll(overrides);
    Object seeds = config.get(Config.NIMBUS_SEEDS);
    String where = "Nimbus at " + seeds + ", port " + config.get(Config.NIMBUS_THRIFT_PORT);
    NimbusClient client;
    try {
      client = NimbusClient.Builder.withConf(config).build();
    } catch (RuntimeException e) {
      String help = "check that it runs, and the setting `nimbus`; CEP_ENGINE_LOG=info shows more";
      throw ERRORS.failure("cannot reach " + where, help, e);
    }
    try (client) {
      return request.send(client.getClient());
    } catch (AuthorizationException e) {
      throw ERRORS.failure(where + ", refuses: " + e.get_msg(), null, e);
    } catch (TException e) {
      throw ERRORS.failure(where + ", failed: " + e, null, e);
    }
  }

  /** For the configurations that Nimbus gives as JSON. */
  JsonNode askJson(Request<String> request) {
    return Uncheck.get(() -> Json.MAPPER.readTree(ask(request)));
  }

  boolean isTagged(TopologyInfo info) {
    return askJson(nimbus -> nimbus.getTopologyConf(info.get_id()))
        .path(ClusterCommands.TAGGED)
        .asBoolean();
  }

  /** The oldest topology that was deployed with this `name`, or else that name. */
  String runningAs(String name) {
    return ask(Nimbus.Iface::getTopologySummaries).stream()
        .filter(each -> each.get_name().matches(Pattern.quote(name) + "(-\\d+)?"))
        .filter(
            each ->
                askJson(nimbus -> nimbus.getTopologyConf(each.get_id()))
                    .path(NAME)
                    .asText()
                    .equals(name))
        .max(Comparator.comparingInt(TopologySummary::get_uptime_secs))
        .map(TopologySummary::get_name)
        .orElse(name);
  }

  /** Null if no such topology runs. */
  TopologyInfo info(String name) {
    return ask(
        nimbus -> {
          try {
            return nimbus.getTopologyInfoByName(name);
          } catch (NotAliveException e) {
            return null;
          }
        });
  }

  TopologyInfo running(String name) {
    TopologyInfo info = info(name);
    if (info == null) {
      throw ERRORS.notRunning(name);
    }
    return info;
  }

  /** Stops the readers, gives the bolts `seconds` to finish, and waits until the name is free. */
  void kill(String name, int seconds) throws InterruptedException {
    KillOptions options = new KillOptions();
    options.set_wait_secs(seconds);
    ask(
        nimbus -> {
          nimbus.killTopologyWithOpts(name, options);
          return null;
        });
    for (long polls = 0; info(name) != null; polls++) {
      if (polls > 2 * (seconds + 120L)) {
        String what = "Nimbus has not removed the topology " + Json.quote(name);
        throw ERRORS.failure(what, "see Nimbus's log");
      }
      Thread.sleep(500);
    }
  }
}
