package cepplanner.runtime.flink;

import cepplanner.runtime.deploy.ClusterRequirements.Machine;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.operators.SlotSharingGroup;

/**
 * Which TaskManager runs what. Each machine has a slot of its own, which asks for an external
 * resource that only that machine's TaskManager, or its standby, offers.
 */
final class Placement {
  private static final int HOME_MB = 384;

  /** The planner has weighed the CPU. */
  private static final double CORES = 0.01;

  /** One task of an operator. `manager` is the id of its TaskManager. */
  record Task(
      String operator, Machine machine, String vertex, String manager, String host, String state) {}

  private final Deployment deployment;
  private final Cluster cluster;
  private final JsonNode managers;

  Placement(Deployment deployment, Cluster cluster) throws InterruptedException {
    this.deployment = deployment;
    this.cluster = cluster;
    managers = cluster.get("/taskmanagers").path("taskmanagers");
  }

  /** Of a machine, or for null of the readers and the sink. */
  SlotSharingGroup slot(String name, boolean pinned) {
    Machine machine =
        deployment.machines().stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElse(deployment.home());
    SlotSharingGroup.Builder slot =
        SlotSharingGroup.newBuilder(name == null ? "home" : machine.pin());
    if (pinned) {
      slot.setCpuCores(CORES)
          .setTaskHeapMemoryMB(name == null ? HOME_MB : machine.heapMb())
          .setExternalResource(machine.pin(), 1);
    }
    return slot.build();
  }

  private List<JsonNode> offering(Machine machine) {
    List<JsonNode> found = new ArrayList<>();
    for (JsonNode manager : managers) {
      if (manager.path("totalResource").path("extendedResources").path(machine.pin()).asDouble()
          > 0) {
        found.add(manager);
      }
    }
    return found;
  }

  /** Fails on what shows before anything is submitted. */
  void checkPins(int readers) {
    List<String> faults = new ArrayList<>();
    for (Machine machine : deployment.machines()) {
      int needed = machine.heapMb() + (machine.equals(deployment.home()) ? readers * HOME_MB : 0);
      long free =
          offering(machine).stream()
              .mapToLong(each -> each.path("freeResource").path("taskHeapMemory").asLong())
              .max()
              .orElse(-1);
      String name = Json.quote(machine.name());
      if (free < 0) {
        faults.add(
            fault(
                "no TaskManager offers `%s`, which marks the host of %s; there are %s"
                    .formatted(machine.pin(), name, managers.findValuesAsText("id")),
                "add "
                    + machine.file()
                    + " to that host's config.yaml, and restart its TaskManager; or let Flink choose the hosts, with --unpinned"));
      } else if (free < needed) {
        faults.add(
            fault(
                "%s needs %s MB of task heap, and its TaskManager has %s MB free"
                    .formatted(name, needed, free),
                "raise taskmanager.memory.task.heap.size there, or lower the setting heap.MACHINE"));
      }
    }
    if (!faults.isEmpty()) {
      throw new RunFailure(String.join("\n", faults));
    }
  }

  static String fault(String what, String help) {
    return RunFailure.message("error", "placement", what, null, help);
  }

  List<Task> tasks(String job) throws InterruptedException {
    List<Task> tasks = new ArrayList<>();
    for (JsonNode vertex : cluster.get("/jobs/" + job).path("vertices")) {
      String name = vertex.path("name").asText();
      String id = vertex.path("id").asText();
      Machine machine =
          deployment.machines().stream()
              .filter(each -> each.bolts().contains(name))
              .findFirst()
              .orElse(deployment.home());
      for (JsonNode task : cluster.get("/jobs/" + job + "/vertices/" + id).path("subtasks")) {
        String host = task.path("endpoint").asText().replaceFirst(":\\d+$", "");
        tasks.add(
            new Task(
                name.replaceFirst(".*(Source: |-> )", ""),
                machine,
                id,
                task.path("taskmanager-id").asText(),
                host,
                task.path("status").asText()));
      }
    }
    return tasks;
  }

  /** A message for each task that is not on the host of its machine. */
  List<String> mismatches(List<Task> tasks) {
    return tasks.stream()
        .filter(task -> task.state().equals("RUNNING"))
        .filter(
            task ->
                offering(task.machine()).stream()
                    .noneMatch(each -> each.path("id").asText().equals(task.manager())))
        .map(
            task ->
                fault(
                    "%s is planned on %s, but Flink has put it on %s"
                        .formatted(
                            task.operator(), Json.quote(task.machine().name()), task.manager()),
                    "this may not be the bundle that was deployed"))
        .toList();
  }
}
