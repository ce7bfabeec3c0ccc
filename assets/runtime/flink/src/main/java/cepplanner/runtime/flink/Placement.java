package cepplanner.runtime.flink;

import cepplanner.runtime.deploy.ClusterErrors;
import cepplanner.runtime.deploy.ClusterRequirements.Machine;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.ReaderGroup;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.operators.SlotSharingGroup;

/**
 * Which TaskManager runs what. Each machine has a slot of its own, which asks for its host tag: an
 * external resource that only that machine's TaskManager, or its standby, offers.
 */
record Placement(Deployment deployment, Cluster cluster, JsonNode managers) {
  private static final int HOME_MB = 384;

  /** The planner has weighed the CPU. */
  private static final double CORES = 0.01;

  Placement(Deployment deployment, Cluster cluster) throws InterruptedException {
    this(deployment, cluster, cluster.get("/taskmanagers").path("taskmanagers"));
  }

  /** A machine's rules tasks share one. So do the sink and the readers that are not spread. */
  static SlotSharingGroup slot(Deployment deployment, String task, boolean tagged) {
    Machine machine = deployment.machineOf(task);
    boolean hasRules = machine.bolts().contains(task);
    String other = ReaderGroup.indexOf(task) < 0 ? "home" : "reader " + task;
    SlotSharingGroup.Builder slot =
        SlotSharingGroup.newBuilder(hasRules ? machine.hostTag() : other);
    if (tagged) {
      slot.setCpuCores(CORES)
          .setTaskHeapMemoryMB(hasRules ? machine.heapMb() : HOME_MB)
          .setExternalResource(machine.hostTag(), 1);
    }
    return slot.build();
  }

  private Stream<JsonNode> offering(Machine machine) {
    return managers
        .valueStream()
        .filter(
            each ->
                each.at("/totalResource/extendedResources").path(machine.hostTag()).asDouble() > 0);
  }

  /** Fails unless each machine's host tag is offered. */
  void requireHostTags() {
    String all = managers.findValuesAsText("id").toString();
    ClusterErrors.requireNone(
        deployment.machines().stream()
            .filter(machine -> offering(machine).findAny().isEmpty())
            .map(machine -> Cluster.ERRORS.missingHostTag(machine, all))
            .toList());
  }

  /** Fails unless each machine's TaskManager has the heap for it. */
  void requireHeaps(Job job) {
    List<String> faults = new ArrayList<>();
    for (Machine machine : deployment.machines()) {
      boolean hasSinkSlot =
          job.live().spread() && machine.equals(deployment.machineOf(PlacedTask.SINK));
      int slots = deployment.readersOn(machine, job) + (hasSinkSlot ? 1 : 0);
      int needed = machine.heapMb() + slots * HOME_MB;
      long free =
          offering(machine)
              .mapToLong(each -> each.at("/freeResource/taskHeapMemory").asLong())
              .max()
              .orElse(0);

      if (free < needed) {
        faults.add(
            ClusterErrors.placement(
                "%s needs %s MB of task heap, and its TaskManager has %s MB free"
                    .formatted(Json.quote(machine.name()), needed, free),
                "raise taskmanager.memory.process.size there, or lower the setting heap.MACHINE"));
      }
    }
    ClusterErrors.requireNone(faults);
  }

  /** The last of those that are chained in a vertex. */
  static String operator(JsonNode vertex) {
    return vertex.path("name").asText().replaceFirst(".*(Source: |-> )", "");
  }

  List<PlacedTask> tasks(String job) throws InterruptedException {
    List<PlacedTask> tasks = new ArrayList<>();
    for (JsonNode vertex : cluster.get("/jobs/" + job).path("vertices")) {
      String name = operator(vertex);
      String id = vertex.path("id").asText();
      Machine machine = deployment.machineOf(name);
      for (JsonNode task : cluster.get("/jobs/" + job + "/vertices/" + id).path("subtasks")) {
        String host = task.path("endpoint").asText().replaceFirst(":\\d+$", "");
        String manager = task.path("taskmanager-id").asText();
        tasks.add(new PlacedTask(name, machine, host, manager, task.path("status").asText()));
      }
    }
    return tasks;
  }

  /** A message for each task that is not on the host of its machine. */
  List<String> mismatches(List<PlacedTask> tasks) {
    List<String> faults = new ArrayList<>();
    for (PlacedTask task : tasks) {
      Stream<String> planned = offering(task.machine()).map(each -> each.path("id").asText());
      if (task.state().equals("RUNNING") && planned.noneMatch(task.worker()::equals)) {
        String what =
            "%s is planned on %s, but Flink has put it on %s"
                .formatted(task.id(), Json.quote(task.machine().name()), task.worker());
        faults.add(ClusterErrors.placement(what, "this may not be the bundle that was deployed"));
      }
    }
    return faults;
  }
}
