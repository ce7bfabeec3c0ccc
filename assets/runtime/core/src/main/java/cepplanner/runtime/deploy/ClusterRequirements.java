package cepplanner.runtime.deploy;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.io.IOException;
import java.util.List;

/**
 * What the plan needs of a cluster: cep/deploy.json.
 *
 * @param machines those that have rules
 * @param streams those that rules read
 */
public record ClusterRequirements(int format, List<Machine> machines, List<Stream> streams) {
  private static final String NAME = "deploy.json";

  /**
   * @param pin the resource that its host offers, and no other does
   * @param file the bundle's lines for that host
   * @param heapMb for all its bolts together
   */
  public record Machine(String name, String pin, String file, int heapMb, List<String> bolts) {}

  record Stream(String name, String topic, boolean reference, boolean live) {}

  public static ClusterRequirements of(CommandContext site) {
    byte[] json = site.resource(NAME);
    try {
      if (json == null || Json.MAPPER.readTree(json).path("format").asInt() != 1) {
        String what = "cep/" + NAME + " is missing, or not of format 1";
        throw new RunFailure("format", what, null, "write the bundle again");
      }
      return Json.MAPPER.readValue(json, ClusterRequirements.class);
    } catch (IOException e) {
      throw RunFailure.io("read", "cep/" + NAME, e);
    }
  }
}
