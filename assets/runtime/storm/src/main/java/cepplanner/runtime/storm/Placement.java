package cepplanner.runtime.storm;

import cepplanner.runtime.deploy.ClusterErrors;
import cepplanner.runtime.deploy.ClusterRequirements.Machine;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.ReaderGroup;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.io.function.Uncheck;
import org.apache.storm.Config;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.ExecutorSummary;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.SupervisorSummary;
import org.apache.storm.generated.TopologyInfo;

/**
 * Which host runs what. A machine's components ask for its host tag, a resource that only its
 * supervisor offers. Storm's resource-aware scheduler honours that, and any other ignores it.
 */
final class Placement {
  private static final int READER_MB = 256;
  private static final int SINK_MB = 128;
  private static final int ACKER_MB = 16;

  private final Deployment deployment;
  private final List<SupervisorSummary> supervisors;

  Placement(Deployment deployment, Cluster cluster) {
    this.deployment = deployment;
    supervisors = cluster.ask(nimbus -> nimbus.getClusterInfo().get_supervisors());
  }

  /** The ids of the plan's bolts, of the topology's spouts, and of the sink. */
  List<String> components(StormTopology topology) {
    List<String> ids = new ArrayList<>();
    deployment.machines().forEach(each -> ids.addAll(each.bolts()));
    topology.get_spouts().keySet().stream()
        .sorted(Comparator.comparingInt(ReaderGroup::indexOf))
        .forEach(ids::add);
    ids.add(SinkBolt.ID);
    return ids;
  }

  private static int heapMb(String component, Machine machine) {
    if (machine.bolts().contains(component)) {
      return Math.max(1, machine.heapMb() / machine.bolts().size());
    }
    return component.equals(SinkBolt.ID) ? SINK_MB : READER_MB;
  }

  /** Of the one worker that a machine is meant to have. */
  private int heapMb(Machine machine, Job job) {
    int sink = machine.equals(deployment.machineOf(SinkBolt.ID)) ? SINK_MB : 0;
    return machine.heapMb() + deployment.readersOn(machine, job) * READER_MB + sink + ACKER_MB;
  }

  /** Asks for each component's heap, which Storm adds up for a worker, and if `tagged` its host. */
  void request(StormTopology topology, Config config, Job job, boolean tagged) {
    for (String id : components(topology)) {
      Machine machine = deployment.machineOf(id);
      ComponentCommon common =
          topology.get_spouts().containsKey(id)
              ? topology.get_spouts().get(id).get_common()
              : topology.get_bolts().get(id).get_common();
      String own = common.is_set_json_conf() ? common.get_json_conf() : "{}";
      ObjectNode json = Uncheck.get(() -> Json.MAPPER.readValue(own, ObjectNode.class));
      json.put(Config.TOPOLOGY_COMPONENT_RESOURCES_ONHEAP_MEMORY_MB, heapMb(id, machine));
      if (tagged) {
        json.putObject(Config.TOPOLOGY_COMPONENT_RESOURCES_MAP).put(machine.hostTag(), 1.0);
      }
      common.set_json_conf(json.toString());
    }
    // The planner has weighed the CPU, and a supervisor's default offer would limit its cores.
    config.put(Config.TOPOLOGY_COMPONENT_CPU_PCORE_PERCENT, 1.0);
    config.put(Config.TOPOLOGY_ACKER_RESOURCES_ONHEAP_MEMORY_MB, ACKER_MB);
    config.setTopologyWorkerMaxHeapSize(
        deployment.machines().stream().mapToInt(each -> heapMb(each, job)).max().orElseThrow());
  }

  private List<SupervisorSummary> offering(Machine machine) {
    return supervisors.stream()
        .filter(each -> each.is_set_total_resources())
        .filter(each -> each.get_total_resources().getOrDefault(machine.hostTag(), 0.0) > 0)
        .toList();
  }

  /** The hosts that claim to be this machine. */
  private List<String> hosts(Machine machine) {
    return offering(machine).stream().map(SupervisorSummary::get_host).sorted().toList();
  }

  /** Fails on what shows before anything is submitted. `scheduler` is Nimbus's, or null. */
  void checkHostTags(String scheduler) {
    List<String> faults = new ArrayList<>();
    if (scheduler == null
        || scheduler.matches(".*\\.(Default|Even|Isolation|Multitenant)Scheduler")) {
      String help =
          "add deploy/nimbus.yaml to Nimbus's storm.yaml, and restart it"
              + Cluster.ERRORS.orUnpinned();
      faults.add(ClusterErrors.placement("Nimbus's scheduler ignores host tags", help));
    }
    for (Machine machine : deployment.machines()) {
      List<String> hosts = hosts(machine);
      if (hosts.isEmpty()) {
        List<String> all = supervisors.stream().map(SupervisorSummary::get_host).sorted().toList();
        faults.add(Cluster.ERRORS.missingHostTag(machine, "supervisors on " + all));
      } else if (hosts.size() > 1) {
        String what =
            "supervisors on %s all offer `%s`, the host tag of %s"
                .formatted(hosts, machine.hostTag(), Json.quote(machine.name()));
        faults.add(ClusterErrors.placement(what, "keep it on one of them"));
      }
    }
    ClusterErrors.requireNone(faults);
  }

  /** Why Nimbus has found no place for the topology. */
  RunFailure unplaced(TopologyInfo info, Job job, boolean tagged) {
    StringBuilder what = new StringBuilder("Nimbus has found no place for the topology");
    for (Machine machine : deployment.machines()) {
      what.append(
          "\n  %s needs a free slot and %s MB"
              .formatted(Json.quote(machine.name()), heapMb(machine, job)));
      for (SupervisorSummary each : tagged ? offering(machine) : List.<SupervisorSummary>of()) {
        double total = each.get_total_resources().getOrDefault("memory.mb", 0.0);
        int slots = each.get_num_workers() - each.get_num_used_workers();
        long free = Math.round(total - each.get_used_mem());
        what.append("; %s has %s slots and %s MB free".formatted(each.get_host(), slots, free));
      }
    }
    if (info.is_set_sched_status()) {
      what.append("\n  Nimbus says: ").append(Json.shorten(info.get_sched_status(), 300));
    }
    String help =
        "raise supervisor.memory.capacity.mb or supervisor.slots.ports there,"
            + " or lower the setting heap.MACHINE";
    return new RunFailure(ClusterErrors.placement(what.toString(), help));
  }

  List<PlacedTask> tasks(List<String> components, TopologyInfo info, boolean withUptime) {
    List<PlacedTask> tasks = new ArrayList<>();
    for (String id : components) {
      for (ExecutorSummary each : info.get_executors()) {
        if (each.get_component_id().equals(id)) {
          int uptime = each.get_uptime_secs();
          String up = uptime > 0 ? "up for " + uptime + " s" : "has not reported yet";
          String worker = each.get_host() + ":" + each.get_port();
          tasks.add(
              new PlacedTask(
                  id, deployment.machineOf(id), each.get_host(), worker, withUptime ? up : null));
        }
      }
    }
    return tasks;
  }

  /** The components that run nowhere. */
  static List<String> missing(List<String> components, List<PlacedTask> tasks) {
    return components.stream()
        .filter(id -> tasks.stream().noneMatch(task -> task.id().equals(id)))
        .toList();
  }

  /** A message for each component that is not on the host of its machine. */
  List<String> mismatches(List<PlacedTask> tasks) {
    List<String> faults = new ArrayList<>();
    String help = "Nimbus needs the scheduler of deploy/nimbus.yaml" + Cluster.ERRORS.orUnpinned();
    for (PlacedTask task : tasks) {
      List<String> planned = hosts(task.machine());
      if (!planned.contains(task.host())) {
        String what =
            "%s is planned on %s, which is %s, but Nimbus has put it on [%s]"
                .formatted(task.id(), Json.quote(task.machine().name()), planned, task.host());
        faults.add(ClusterErrors.placement(what, help));
      }
    }
    return faults.stream().distinct().toList();
  }
}
