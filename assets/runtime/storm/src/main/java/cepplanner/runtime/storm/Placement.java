package cepplanner.runtime.storm;

import cepplanner.runtime.deploy.ClusterRequirements.Machine;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.storm.Config;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.ExecutorSummary;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.SupervisorSummary;
import org.apache.storm.generated.TopologyInfo;

/**
 * Which host runs what. A machine's components ask for a resource that only its supervisor offers,
 * which Storm's resource-aware scheduler honours and any other ignores.
 */
final class Placement {
  private static final int READER_MB = 256;
  private static final int SINK_MB = 128;
  private static final int ACKER_MB = 16;
  private static final String UNPINNED = "; or let Storm choose the hosts, with --unpinned";

  private final Deployment deployment;
  private final List<SupervisorSummary> supervisors;

  Placement(Deployment deployment, Cluster cluster) {
    this.deployment = deployment;
    supervisors = cluster.ask(nimbus -> nimbus.getClusterInfo().get_supervisors());
  }

  /** Each bolt, the spout and the sink, with the machine that it is planned on. */
  Map<String, Machine> components() {
    Map<String, Machine> components = new LinkedHashMap<>();
    deployment.machines().forEach(each -> each.bolts().forEach(bolt -> components.put(bolt, each)));
    components.put(SourceSpout.ID, deployment.home());
    components.put(SinkBolt.ID, deployment.home());
    return components;
  }

  private static int heapMb(String component, Machine machine) {
    return switch (component) {
      case SourceSpout.ID -> READER_MB;
      case SinkBolt.ID -> SINK_MB;
      default -> Math.max(1, machine.heapMb() / machine.bolts().size());
    };
  }

  /** Of the one worker that a machine is meant to have. */
  private int heapMb(Machine machine, int readers) {
    int more = machine.equals(deployment.home()) ? readers * READER_MB + SINK_MB : 0;
    return machine.heapMb() + more + ACKER_MB;
  }

  /** Asks for each component's heap, which Storm adds up for a worker, and if `pinned` its host. */
  void request(StormTopology topology, Config config, int readers, boolean pinned) {
    components()
        .forEach(
            (component, machine) -> {
              ComponentCommon common =
                  component.equals(SourceSpout.ID)
                      ? topology.get_spouts().get(component).get_common()
                      : topology.get_bolts().get(component).get_common();
              ObjectNode json = parse(common.is_set_json_conf() ? common.get_json_conf() : "{}");
              json.put(
                  Config.TOPOLOGY_COMPONENT_RESOURCES_ONHEAP_MEMORY_MB, heapMb(component, machine));
              if (pinned) {
                json.putObject(Config.TOPOLOGY_COMPONENT_RESOURCES_MAP).put(machine.pin(), 1.0);
              }
              common.set_json_conf(json.toString());
            });
    // The planner has weighed the CPU, and a supervisor's default offer would limit its cores.
    config.put(Config.TOPOLOGY_COMPONENT_CPU_PCORE_PERCENT, 1.0);
    config.put(Config.TOPOLOGY_ACKER_RESOURCES_ONHEAP_MEMORY_MB, ACKER_MB);
    config.setTopologyWorkerMaxHeapSize(
        deployment.machines().stream().mapToInt(each -> heapMb(each, readers)).max().orElseThrow());
  }

  private static ObjectNode parse(String json) {
    try {
      return (ObjectNode) Json.MAPPER.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<SupervisorSummary> offering(Machine machine) {
    return supervisors.stream()
        .filter(each -> each.is_set_total_resources())
        .filter(each -> each.get_total_resources().getOrDefault(machine.pin(), 0.0) > 0)
        .toList();
  }

  /** The hosts that claim to be this machine. */
  List<String> hosts(Machine machine) {
    return offering(machine).stream().map(SupervisorSummary::get_host).sorted().toList();
  }

  /** Fails on what shows before anything is submitted. `scheduler` is Nimbus's, or null. */
  void checkPins(String scheduler) {
    List<String> faults = new ArrayList<>();
    if (scheduler == null
        || scheduler.matches(".*\\.(Default|Even|Isolation|Multitenant)Scheduler")) {
      String help = "add deploy/nimbus.yaml to Nimbus's storm.yaml, and restart it" + UNPINNED;
      faults.add(fault("Nimbus's scheduler ignores host tags", help));
    }
    for (Machine machine : deployment.machines()) {
      List<String> hosts = hosts(machine);
      String pin = "`" + machine.pin() + "`, which marks the host of " + Json.quote(machine.name());
      if (hosts.isEmpty()) {
        List<String> all = supervisors.stream().map(SupervisorSummary::get_host).sorted().toList();
        faults.add(
            fault(
                "no supervisor offers " + pin + "; there are supervisors on " + all,
                "add "
                    + machine.file()
                    + " to that host's storm.yaml, and restart its supervisor"
                    + UNPINNED));
      } else if (hosts.size() > 1) {
        faults.add(
            fault("supervisors on " + hosts + " all offer " + pin, "keep it on one of them"));
      }
    }
    if (!faults.isEmpty()) {
      throw new RunFailure(String.join("\n", faults));
    }
  }

  private static String fault(String what, String help) {
    return RunFailure.message("error", "placement", what, null, help);
  }

  /** Why Nimbus has found no place for the topology. */
  RunFailure unplaced(TopologyInfo info, int readers, boolean pinned) {
    StringBuilder what = new StringBuilder("Nimbus has found no place for the topology");
    for (Machine machine : deployment.machines()) {
      what.append(
          "\n  %s needs a free slot and %s MB"
              .formatted(Json.quote(machine.name()), heapMb(machine, readers)));
      for (SupervisorSummary each : pinned ? offering(machine) : List.<SupervisorSummary>of()) {
        double total = each.get_total_resources().getOrDefault("memory.mb", 0.0);
        what.append(
            "; %s has %s slots and %s MB free"
                .formatted(
                    each.get_host(),
                    each.get_num_workers() - each.get_num_used_workers(),
                    Math.round(total - each.get_used_mem())));
      }
    }
    if (info.is_set_sched_status()) {
      what.append("\n  Nimbus says: ").append(Json.shorten(info.get_sched_status(), 300));
    }
    return new RunFailure(
        fault(
            what.toString(),
            "raise supervisor.memory.capacity.mb or supervisor.slots.ports there,"
                + " or lower the setting heap.MACHINE"));
  }

  static List<ExecutorSummary> executors(TopologyInfo info, String component) {
    return info.get_executors().stream()
        .filter(each -> each.get_component_id().equals(component))
        .toList();
  }

  boolean isComplete(TopologyInfo info) {
    return components().keySet().stream().noneMatch(each -> executors(info, each).isEmpty());
  }

  /** A message for each component that is not on the host of its machine. */
  List<String> mismatches(TopologyInfo info) {
    List<String> faults = new ArrayList<>();
    components()
        .forEach(
            (component, machine) -> {
              Set<String> actual = new TreeSet<>();
              executors(info, component).forEach(each -> actual.add(each.get_host()));
              if (!hosts(machine).containsAll(actual)) {
                faults.add(
                    fault(
                        "%s is planned on %s, which is %s, but Nimbus has put it on %s"
                            .formatted(
                                component, Json.quote(machine.name()), hosts(machine), actual),
                        "Nimbus needs the scheduler of deploy/nimbus.yaml" + UNPINNED));
              }
            });
    return faults;
  }
}
