package cepplanner.runtime.storm;

import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.UncheckedIOException;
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
  /** In a topology's configuration: whether it was deployed with pins. */
  private static final String PINNED = "cep.pinned";

  private static final int PLACEMENT_POLLS = 120;

  final Placement placement;

  private final Cluster cluster;
  private final Deployment deployment;
  private final boolean pinned;

  /** Fails on what shows before anything is submitted. */
  Submission(Cluster cluster, Deployment deployment, boolean pinned) {
    this.cluster = cluster;
    this.deployment = deployment;
    this.pinned = pinned;
    if (System.getProperty("storm.jar") == null) {
      throw new RunFailure("storm", "there is no jar to submit", null, "use ./run or `storm jar`");
    }
    placement = new Placement(deployment, cluster);
    if (pinned) {
      placement.checkPins(
          parse(cluster.ask(each -> each.getNimbusConf())).path("storm.scheduler").textValue());
    }
  }

  static boolean isPinned(Cluster cluster, TopologyInfo info) {
    return parse(cluster.ask(nimbus -> nimbus.getTopologyConf(info.get_id())))
        .path(PINNED)
        .asBoolean();
  }

  private static JsonNode parse(String json) {
    try {
      return Json.MAPPER.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  TopologyInfo start(Job job, Function<Job, StormTopology> topology) throws InterruptedException {
    submit(job, topology.apply(job));
    TopologyInfo info;
    try {
      info = placed(job);
    } catch (RunFailure e) {
      cluster.kill(0);
      throw e;
    }
    cluster.ask(
        nimbus -> {
          nimbus.activate(cluster.name);
          return null;
        });
    return info;
  }

  /** Inactive, so that a topology in the wrong place fires no rule. */
  private void submit(Job job, StormTopology built) {
    Config config = TopologyConfig.config(job.flow(), deployment.machines().size());
    placement.request(built, config, job.readers(), pinned);
    config.putAll(cluster.overrides);
    config.put(PINNED, pinned);
    try {
      SubmitOptions options = new SubmitOptions(TopologyInitialStatus.INACTIVE);
      StormSubmitter.submitTopology(cluster.name, config, built, options);
    } catch (TException | RuntimeException e) {
      String what = "Storm refuses the topology: " + RunFailure.rootCause(e);
      throw new RunFailure("storm", what, null, "CEP_ENGINE_LOG=info shows more");
    }
  }

  private TopologyInfo placed(Job job) throws InterruptedException {
    TopologyInfo info = cluster.running();
    for (int polls = 0; !placement.isComplete(info); polls++) {
      boolean refused = String.valueOf(info.get_sched_status()).startsWith("Not enough");
      if (refused || polls == PLACEMENT_POLLS) {
        throw placement.unplaced(info, job.readers(), pinned);
      }
      Thread.sleep(500);
      info = cluster.running();
    }
    if (pinned && !placement.mismatches(info).isEmpty()) {
      throw new RunFailure(String.join("\n", placement.mismatches(info)));
    }
    return info;
  }
}
