package cepplanner.runtime.storm;

import cepplanner.runtime.deploy.ClusterCommands;
import cepplanner.runtime.deploy.ClusterErrors;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import java.util.List;
import java.util.function.Function;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.SubmitOptions;
import org.apache.storm.generated.TopologyInfo;
import org.apache.storm.generated.TopologyInitialStatus;
import org.apache.storm.thrift.TException;

/** Puts a plan on a cluster, and starts it only if it has come to its planned hosts. */
final class Submission {
  private final Cluster cluster;
  private final Deployment deployment;
  private final Placement placement;
  private final String name;
  private final boolean tagged;

  /** Fails on what shows before anything is submitted. */
  Submission(Cluster cluster, Deployment deployment, String name, boolean tagged) {
    this.cluster = cluster;
    this.deployment = deployment;
    this.name = name;
    this.tagged = tagged;
    if (System.getProperty("storm.jar") == null) {
      throw Cluster.ERRORS.failure("there is no jar to submit", "use ./run or `storm jar`");
    }
    placement = new Placement(deployment, cluster);
    if (tagged) {
      placement.checkHostTags(
          cluster.askJson(nimbus -> nimbus.getNimbusConf()).path("storm.scheduler").textValue());
    }
  }

  List<PlacedTask> start(Job job, String called, Function<Job, StormTopology> topology)
      throws InterruptedException {
    StormTopology built = topology.apply(job);
    submit(job, called, built);
    List<PlacedTask> tasks;
    try {
      tasks = awaitPlacement(job, called, placement.components(built));
    } catch (RunFailure e) {
      cluster.kill(called, 0);
      throw e;
    }
    cluster.ask(
        nimbus -> {
          nimbus.activate(called);
          return null;
        });
    return tasks;
  }

  /** Inactive, so that a topology in the wrong place fires no rule. */
  private void submit(Job job, String called, StormTopology built) {
    Config config = TopologyConfig.config(job.transport(), deployment.machines().size());
    placement.request(built, config, job, tagged);
    config.putAll(cluster.overrides);
    config.put(ClusterCommands.TAGGED, tagged);
    config.put(Cluster.NAME, name);
    if (job.stateStore() != null) {
      config.put(Watchdog.HANG_MILLIS, cluster.hangMillis);
      config.put(LostHosts.MILLIS, tagged ? cluster.hostMillis : -1);
    }
    try {
      SubmitOptions options = new SubmitOptions(TopologyInitialStatus.INACTIVE);
      StormSubmitter.submitTopology(called, config, built, options);
    } catch (TException | RuntimeException e) {
      String what = "Storm refuses the topology: " + RunFailure.rootCause(e);
      throw Cluster.ERRORS.failure(what, "CEP_ENGINE_LOG=info shows more", e);
    }
  }

  private List<PlacedTask> awaitPlacement(Job job, String called, List<String> components)
      throws InterruptedException {
    for (int polls = 0; ; polls++) {
      TopologyInfo info = cluster.running(called);
      List<PlacedTask> tasks = placement.tasks(components, info, false);
      if (Placement.missing(components, tasks).isEmpty()) {
        ClusterErrors.requireNone(tagged ? placement.mismatches(tasks) : List.of());
        return tasks;
      }
      boolean refused = String.valueOf(info.get_sched_status()).startsWith("Not enough");
      if (refused || polls == ClusterCommands.PLACEMENT_POLLS) {
        throw placement.unplaced(info, job, tagged);
      }
      Thread.sleep(500);
    }
  }
}
