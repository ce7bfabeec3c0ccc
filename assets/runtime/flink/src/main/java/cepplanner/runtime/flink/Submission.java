package cepplanner.runtime.flink;

import cepplanner.runtime.deploy.ClusterCommands;
import cepplanner.runtime.deploy.ClusterErrors;
import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Puts a plan on a cluster, from its last checkpoint or savepoint if it has one. */
record Submission(Cluster cluster, Placement placement, boolean tagged) {
  /** The newest that is complete, or null. */
  private static Path last(StateStore state) {
    List<Path> taken = new ArrayList<>();
    for (Path job : AtomicFiles.list(state.path(StateKey.ENGINE_CHECKPOINTS), "\\w+")) {
      taken.addAll(AtomicFiles.list(job, "chk-\\d+"));
    }
    taken.addAll(AtomicFiles.list(state.path(StateKey.ENGINE_SAVEPOINTS), "savepoint-.*"));
    return taken.stream()
        .map(folder -> folder.resolve("_metadata"))
        .filter(Files::exists)
        .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
        .map(Path::getParent)
        .orElse(null);
  }

  private Configuration configuration(Job job) {
    Map<String, String> settings = new HashMap<>();
    settings.put(
        "pipeline.global-job-parameters", "{" + ClusterCommands.TAGGED + ": '" + tagged + "'}");
    // Without checkpoints, a restart would come back with empty windows.
    settings.put("restart-strategy.type", job.stateStore() == null ? "none" : "fixed-delay");
    if (job.stateStore() != null) {
      settings.put("restart-strategy.fixed-delay.attempts", String.valueOf(Integer.MAX_VALUE));
      settings.put("restart-strategy.fixed-delay.delay", "2s");
      settings.put(
          "execution.checkpointing.interval", Math.max(job.settings().snapshotMillis(), 10) + "ms");
      Path folder = job.stateStore().path(StateKey.ENGINE_CHECKPOINTS);
      settings.put("execution.checkpointing.dir", folder.toUri().toString());
      settings.put("execution.checkpointing.num-retained", "2");
      settings.put(
          "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    }
    settings.putAll(cluster.overrides);
    // The readers' offsets and the sessions must be of one moment.
    settings.put("execution.checkpointing.mode", "EXACTLY_ONCE");
    settings.put("execution.checkpointing.unaligned.enabled", "false");
    settings.put("pipeline.name", cluster.name);
    return Configuration.fromMap(settings);
  }

  List<PlacedTask> start(Job job, Dataflow flow, PrintWriter notes) throws InterruptedException {
    String jar = System.getProperty("cep.jar");
    if (jar == null) {
      throw Cluster.ERRORS.failure("there is no jar to submit", "use ./run, or set -Dcep.jar");
    }
    if (tagged) {
      placement.checkHostTags(job.readers());
    }

    var flink = new StreamExecutionEnvironment(configuration(job));
    flow.addTo(flink, job, machine -> placement.slot(machine, tagged));
    JobGraph graph = flink.getStreamGraph().getJobGraph();
    graph.addJar(new org.apache.flink.core.fs.Path(Path.of(jar).toUri()));
    Path last = job.stateStore() == null ? null : last(job.stateStore());
    if (last != null) {
      graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(last.toUri().toString()));
      notes.println("note: restoring " + last);
    }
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
