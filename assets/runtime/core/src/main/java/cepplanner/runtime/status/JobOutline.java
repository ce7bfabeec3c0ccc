package cepplanner.runtime.status;

import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What is known of a run before it starts.
 *
 * @param plan the bytes of plan.json, or null
 */
public record JobOutline(
    String run,
    long start,
    List<Stream> streams,
    List<String> rules,
    List<Machine> machines,
    byte[] plan) {

  /** Reference facts do not flow, so they have no rate. */
  public record Stream(String name, boolean flows) {}

  /** A machine that has rules. */
  public record Machine(String name, Set<String> bolts, Set<String> streams) {}

  /** By machine, as shares of a core. The paper's model has no unit, and so predicts none. */
  Map<String, Double> predictedLoads() {
    Map<String, Double> loads = new HashMap<>();
    try {
      JsonNode json = Json.MAPPER.readTree(plan == null ? new byte[0] : plan);
      if (json.path("model").asText("engine").equals("engine")) {
        for (JsonNode machine : json.path("machines")) {
          loads.put(machine.path("name").asText(), machine.path("load").asDouble());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return loads;
  }
}
