package cepplanner.runtime.flink;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.flink.Placement.Task;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.Generation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Puts a plan on a cluster, from its last checkpoint or savepoint if it has one. */
final class Submission {
  /** Among a job's parameters: whether it was deployed with pins. */
  private static final String PINNED = "cep.pinned";

  private static final int PLACEMENT_POLLS = 120;

  private final Cluster cluster;
  private final Placement placement;
  private final boolean pinned;

  Submission(Cluster cluster, Placement placement, boolean pinned) {
    this.cluster = cluster;
    this.placement = placement;
    this.pinned = pinned;
  }

  static boolean isPinned(Cluster cluster, String job) throws InterruptedException {
    return cluster
        .get("/jobs/" + job + "/config")
        .at("/execution-config/user-config")
        .path(PINNED)
        .asBoolean();
  }

  static Path savepoints(Generation state) {
    return state.file("savepoints");
  }

  private static Path checkpoints(Generation state) {
    return state.file("checkpoints");
  }

  /** The newest that is complete, or null. */
  private static Path last(Generation state) {
    Stream<Path> taken =
        AtomicFiles.list(checkpoints(state), "\\w+").stream()
            .flatMap(job -> AtomicFiles.list(job, "chk-\\d+").stream());
    return Stream.concat(taken, AtomicFiles.list(savepoints(state), "savepoint-.*").stream())
        .map(folder -> folder.resolve("_metadata"))
        .filter(Files::exists)
        .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
        .map(Path::getParent)
        .orElse(null);
  }

  private Configuration configuration(Job job) {
    Map<String, String> settings = new HashMap<>();
    settings.put("pipeline.global-job-parameters", "{" + PINNED + ": '" + pinned + "'}");
    // Without checkpoints, a restart would come back with empty windows.
    settings.put("restart-strategy.type", job.state() == null ? "none" : "fixed-delay");
    if (job.state() != null) {
      settings.put("restart-strategy.fixed-delay.attempts", String.valueOf(Integer.MAX_VALUE));
      settings.put("restart-strategy.fixed-delay.delay", "2s");
      settings.put("execution.checkpointing.interval", Math.max(job.snapshotMillis(), 10) + "ms");
      settings.put("execution.checkpointing.dir", checkpoints(job.state()).toUri().toString());
      settings.put("execution.checkpointing.num-retained", "2");
      settings.put(
          "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    }
    settings.putAll(cluster.overrides);
    // The readers' offsets and the sessions must be of one moment.
    settings.put("execution.checkpointing.mode", "EXACTLY_ONCE");
    settings.put("pipeline.name", cluster.name);
    return Configuration.fromMap(settings);
  }

  List<Task> start(Job job, Dataflow flow, CommandContext site) throws InterruptedException {
    String jar = System.getProperty("cep.jar");
    if (jar == null) {
      throw new RunFailure(
          "flink", "there is no jar to submit", null, "use ./run, or set -Dcep.jar");
    }
    if (pinned) {
      placement.checkPins(job.readers());
    }
    job.leaveStateToEngine();
    var flink = new StreamExecutionEnvironment(configuration(job));
    flow.addTo(flink, job, machine -> placement.slot(machine, pinned));
    JobGraph graph = flink.getStreamGraph().getJobGraph();
    graph.addJar(new org.apache.flink.core.fs.Path(Path.of(jar).toUri()));
    Path last = job.state() == null ? null : last(job.state());
    if (last != null) {
      graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(last.toUri().toString()));
      site.err.println("note: restoring " + last);
    }
    String id = cluster.ask("take the job", client -> client.submitJob(graph)).toHexString();
    String cause = "";
    for (int polls = 0; polls < PLACEMENT_POLLS && cause.isEmpty(); polls++) {
      Thread.sleep(500);
      List<Task> tasks = placement.tasks(id);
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
    throw cause.isEmpty()
        ? new RunFailure(
            Placement.fault(
                "Flink has not started every operator",
                "each machine needs a free slot, and so does each reader"))
        : new RunFailure(
            "flink", "the job has failed at its start: " + cause, null, "see the JobManager's log");
  }

  private String cause(String id) throws InterruptedException {
    String trace =
        cluster
            .get("/jobs/" + id + "/exceptions")
            .at("/exceptionHistory/entries/0/stacktrace")
            .asText();
    return Json.shorten(trace.replaceAll("\n\t(at|\\.\\.\\.) .*", ""), 1500);
  }
}
