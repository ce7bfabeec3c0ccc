package cepplanner.runtime.storm;

import cepplanner.runtime.json.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.function.Uncheck;
import org.apache.storm.Config;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.RebalanceOptions;
import org.apache.storm.generated.TopologyInfo;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.NimbusClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Frees the components of a host that stays away from their host tag, so that Nimbus can put them
 * on another. Each worker watches for that, since any may be the one that is left.
 */
final class LostHosts implements Runnable {
  /** In the configuration of a deployed run with state; negative for never. */
  static final String MILLIS = "cep.host.millis";

  private static final Logger LOG = LoggerFactory.getLogger(LostHosts.class);
  private static final AtomicBoolean STARTED = new AtomicBoolean();
  private static final int LOOKS = 6;

  private final Map<String, Object> conf;
  private final String topology;
  private final long millis;

  /** By component, the host tag that it asks for, as a resource of which it is to need none. */
  private final Map<String, Map<String, Double>> tags = new HashMap<>();

  private LostHosts(Map<String, Object> conf, TopologyContext context, long millis) {
    this.conf = new HashMap<>(conf);
    this.millis = millis;
    topology = context.getStormId();
    for (String id : context.getComponentIds()) {
      String own = context.getComponentCommon(id).get_json_conf();
      Uncheck.get(() -> Json.MAPPER.readTree(own == null ? "{}" : own))
          .path(Config.TOPOLOGY_COMPONENT_RESOURCES_MAP)
          .forEachEntry(
              (tag, amount) -> {
                if (tag.startsWith("cep.") && amount.asDouble() > 0) {
                  tags.put(id, Map.of(tag, 0.0));
                }
              });
    }
  }

  static void watch(Map<String, Object> conf, TopologyContext context) {
    if (conf.get(MILLIS) instanceof Number millis
        && millis.longValue() > 0
        && STARTED.compareAndSet(false, true)) {
      Thread thread = new Thread(new LostHosts(conf, context, millis.longValue()), "cep-hosts");
      thread.setDaemon(true);
      thread.start();
    }
  }

  @Override
  public void run() {
    for (int looks = 0; ; ) {
      try {
        Thread.sleep(millis / LOOKS);
      } catch (InterruptedException e) {
        return;
      }
      try (NimbusClient client = NimbusClient.Builder.withConf(conf).build()) {
        looks = look(client.getClient(), looks);
      } catch (TException | RuntimeException e) {
        LOG.warn("cannot ask Nimbus for hosts that are lost: {}", e.toString());
      }
    }
  }

  /** Gives how many looks in a row have found a component that runs nowhere. */
  private int look(Nimbus.Iface nimbus, int earlier) throws TException {
    TopologyInfo info = nimbus.getTopologyInfo(topology);
    Set<String> stranded = new HashSet<>(tags.keySet());
    info.get_executors().forEach(each -> stranded.remove(each.get_component_id()));
    if (stranded.isEmpty() || !info.get_status().equals("ACTIVE")) {
      return 0;
    } else if (earlier < LOOKS) {
      return earlier + 1;
    }
    LOG.warn("{} have had no host for {} s, and may now run on any", stranded, millis / 1000);
    RebalanceOptions options = new RebalanceOptions();
    options.set_wait_secs(0);
    stranded.forEach(id -> options.put_to_topology_resources_overrides(id, tags.get(id)));
    nimbus.rebalance(info.get_name(), options);
    return 0;
  }
}
