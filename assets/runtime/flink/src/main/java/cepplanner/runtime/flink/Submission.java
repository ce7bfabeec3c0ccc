package cepplanner.runtime.flink;

import cepplanner.runtime.deploy.ClusterCommands;
import cepplanner.runtime.deploy.ClusterErrors;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Puts a plan on a session cluster. */
record Submission(Cluster cluster, Deployment deployment, JobConfig config) {
  /** A job that has just ended may hold its slots for a moment. */
  private static final int FREEING_POLLS = 10;

  private Placement checkedPlacement(Job job) throws InterruptedException {
    for (int polls = 0; ; polls++) {
      Placement placement = new Placement(deployment, cluster);
      try {
        if (config.tagged()) {
          placement.requireHeaps(job);
        }
        return placement;
      } catch (RunFailure e) {
        if (polls == FREEING_POLLS) {
          throw e;
        }
        Thread.sleep(500);
      }
    }
  }

  List<PlacedTask> start(Job job, Dataflow flow) throws InterruptedException {
    String jar = System.getProperty("cep.jar");
    if (jar == null) {
      throw Cluster.ERRORS.failure("there is no jar to submit", "use ./run, or set -Dcep.jar");
    }
    Placement placement = checkedPlacement(job);
    Configuration settings = config.of(job);
    var flink = new StreamExecutionEnvironment(settings);
    flow.addTo(flink, job, task -> Placement.slot(deployment, task, config.tagged()));
    JobGraph graph = flink.getStreamGraph().getJobGraph();
    graph.addJar(new org.apache.flink.core.fs.Path(Path.of(jar).toUri()));
    graph.setSavepointRestoreSettings(SavepointRestoreSettings.fromConfiguration(settings));
    String id = cluster.ask("take the job", client -> client.submitJob(graph)).toHexString();
    String cause = "";
    for (int polls = 0; polls < ClusterCommands.PLACEMENT_POLLS && cause.isEmpty(); polls++) {
      Thread.sleep(500);
      List<PlacedTask> tasks = placement.tasks(id);
      cause = cause(id);
      if (cause.isEmpty()
          && !tasks.isEmpty()
          && tasks.stream().allMatch(task -> task.state().matches("INITIALIZING|RUNNING"))) {
        return tasks;
      }
    }
    if (!Cluster.hasEnded(cluster.get("/jobs/" + id))) {
      cluster.ask("cancel the job", client -> client.cancel(graph.getJobID()));
    }
    if (!cause.isEmpty()) {
      throw Cluster.ERRORS.failure(
          "the job has failed at its start: " + cause, "see the JobManager's log");
    }
    String help = "each machine needs a free slot, and so does each reader";
    throw new RunFailure(ClusterErrors.placement("Flink has not started every operator", help));
  }

  private String cause(String id) throws InterruptedException {
    JsonNode failures = cluster.get("/jobs/" + id + "/exceptions");
    String trace = failures.at("/exceptionHistory/entries/0/stacktrace").asText();
    return Json.shorten(trace.replaceAll("\n\t(at|\\.\\.\\.) .*", ""), 1500);
  }
}
