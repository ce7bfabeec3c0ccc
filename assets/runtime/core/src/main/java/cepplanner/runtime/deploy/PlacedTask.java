package cepplanner.runtime.deploy;

/**
 * A task of the plan, where the engine has put it.
 *
 * @param machine the one that it is planned on
 * @param worker the engine's name for its process
 * @param state in the engine's words, or null
 */
public record PlacedTask(
    String id, ClusterRequirements.Machine machine, String host, String worker, String state) {
  /** No rules task has a hyphen in its id. */
  public static final String SINK = "cep-sink";
}
