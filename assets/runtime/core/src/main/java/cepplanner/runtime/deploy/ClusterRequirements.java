package cepplanner.runtime.deploy;

import cepplanner.runtime.bundle.BundleFiles;
import cepplanner.runtime.errors.RunFailure;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * What the plan needs of a cluster: cep/deploy.json.
 *
 * @param machines those that have rules, readers or the sink
 * @param readers the machine of each; empty if the plan does not place them
 * @param home that of the sink; null if it is the first with rules
 * @param streams those that rules read
 * @param latenessMs the project's, or null
 */
public record ClusterRequirements(
    int format,
    String engine,
    List<Machine> machines,
    List<String> readers,
    String home,
    List<Stream> streams,
    Long latenessMs) {
  private static final String NAME = "deploy.json";

  /**
   * @param hostTag the resource that its host offers, and no other does
   * @param file the bundle's lines for that host
   * @param heapMb for all its rules tasks together
   */
  public record Machine(
      String name,
      @JsonProperty("pin") String hostTag,
      String file,
      int heapMb,
      List<String> bolts) {}

  record Stream(String name, String topic, boolean reference, boolean live) {}

  static ClusterRequirements of(BundleFiles files) {
    if (files.optional(NAME) == null || files.format(NAME) != 1) {
      String what = "cep/" + NAME + " is missing, or not of format 1";
      throw new RunFailure("format", what, null, "write the bundle again");
    }
    return files.json(NAME, ClusterRequirements.class);
  }
}
