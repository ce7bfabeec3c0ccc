package cepplanner.runtime.status;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.function.Uncheck;

/**
 * What is known of a run before it starts.
 *
 * @param plan the bytes of plan.json, or null
 * @param engine the one that the bundle is for, or null
 */
public record JobOutline(
    String run,
    long start,
    List<Stream> streams,
    List<String> rules,
    List<Machine> machines,
    byte[] plan,
    String engine) {

  /** Reference facts do not flow, so they have no rate. */
  public record Stream(String name, boolean flows) {}

  /** A machine that has rules. */
  public record Machine(String name, Set<String> tasks, Set<String> streams, Set<String> rules) {}

  /** A topic that no rule needs is not read, so its stream's rate is not known to be zero. */
  public static JobOutline of(String run, long start, Bundle bundle, boolean onTopics) {
    Manifest manifest = bundle.manifest();
    Map<String, Machine> machines = new LinkedHashMap<>();
    Set<String> needed = new HashSet<>();
    for (Manifest.PlannedSession session : manifest.sessions()) {
      Machine machine =
          machines.computeIfAbsent(
              session.machine(),
              name -> new Machine(name, new HashSet<>(), new HashSet<>(), new HashSet<>()));
      machine.tasks().add(session.bolt());
      machine.streams().addAll(session.streams());
      machine.rules().addAll(session.rules());
      needed.addAll(session.streams());
    }
    List<Stream> streams = new ArrayList<>();
    for (Manifest.Stream stream : manifest.streams()) {
      boolean read = !onTopics || needed.contains(stream.name());
      streams.add(new Stream(stream.name(), read && stream.kind() != Manifest.Kind.REFERENCE));
    }
    List<String> rules = manifest.rules().stream().map(Manifest.Rule::name).toList();
    byte[] plan = bundle.files().optional("plan.json");
    byte[] needs = bundle.files().optional("deploy.json");
    String engine =
        needs == null
            ? null
            : Uncheck.get(() -> Json.MAPPER.readTree(needs)).path("engine").textValue();
    return new JobOutline(run, start, streams, rules, List.copyOf(machines.values()), plan, engine);
  }

  /** By machine, as shares of a core. The paper's model has no unit, and so predicts none. */
  Map<String, Double> predictedLoads() {
    Map<String, Double> loads = new HashMap<>();
    JsonNode json = Uncheck.get(() -> Json.MAPPER.readTree(plan == null ? new byte[0] : plan));
    if (json.path("model").asText("engine").equals("engine")) {
      for (JsonNode machine : json.path("machines")) {
        loads.put(machine.path("name").asText(), machine.path("load").asDouble());
      }
    }

    return loads;
  }
}
