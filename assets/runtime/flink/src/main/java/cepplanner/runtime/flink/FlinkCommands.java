package cepplanner.runtime.flink;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.deploy.ClusterCommands;
import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.deploy.SettingsFile;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.handover.Handover;
import cepplanner.runtime.handover.StopPoint;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** `./run deploy`, `handover`, `status` and `stop` on Flink. */
final class FlinkCommands extends ClusterCommands {
  /** For the tasks to reach one time, and to save their sessions. */
  private static final long PAUSING_MILLIS = 60_000;

  private final Consumer<Dataflow> plan;

  /** Null unless Flink itself has called this command. */
  private final Application application = Application.calling();

  private Cluster cluster;

  FlinkCommands(CommandContext context, Consumer<Dataflow> plan) {
    super(context, Cluster.ERRORS);
    this.plan = plan;
  }

  List<Object> all() {
    return with(new Stop());
  }

  @Override
  protected void configure(SettingsFile settings) {
    cluster = new Cluster(settings, name);
  }

  /** An application's cluster is new, and only its state shows a run on another. */
  @Override
  protected boolean isRunning() throws InterruptedException {
    return application == null && cluster.job(false) != null;
  }

  @Override
  protected boolean isCalledByEngine() {
    return application != null;
  }

  @Override
  protected boolean recoversJobs() {
    return application != null
        && HighAvailabilityMode.isHighAvailabilityModeActivated(
            application.configuration(Map.of()));
  }

  @Override
  protected Starter submission(boolean tagged) throws InterruptedException {
    if (tagged && application == null) {
      new Placement(deployment, cluster).requireHostTags();
    }
    CheckpointStorage storage =
        new CheckpointStorage(
            application == null
                ? cluster.configuration()
                : application.configuration(cluster.overrides));
    if (deployment.keepsStateInKafka()) {
      storage.requireLasting();
    }
    JobConfig config = new JobConfig(cluster, storage, tagged, context.err);
    return (job, called) -> {
      if (application == null) {
        return new Submission(cluster, deployment, config).start(job, new Dataflow(plan));
      }
      application.start(job, new Dataflow(plan), deployment, config);
      return List.of();
    };
  }

  /** The job of every plan has the same name. */
  @Override
  protected void remove(String called) throws InterruptedException {
    if (called.equals(name) && application != null) {
      application.cancel();
    } else if (called.equals(name) && isRunning()) {
      cancel(JobID.fromHexString(cluster.require(false)));
    }
  }

  private void cancel(JobID job) {
    cluster.ask("cancel the job", client -> client.cancel(job));
    cluster.ask("end the job", client -> client.requestJobResult(job));
  }

  @Override
  protected void discard(StateStore plan) {
    String latest = plan.read(StateKey.ENGINE_LATEST, String.class);
    try {
      if (latest != null && application == null) {
        cluster.ask("delete " + latest, client -> client.disposeSavepoint(latest));
      }
    } catch (RunFailure e) {
      context.err.println(RunFailure.asWarning(e));
    }
  }

  @Override
  protected void takeOver(Handover handover, long millis) throws InterruptedException {
    String id = cluster.require(false);
    boolean tagged = isTagged(id);
    Placing placing = new Placing(submission(tagged), tagged);
    StopPoint point = StopPoint.before(state, context.clock, millis);
    stop(JobID.fromHexString(id), point);
    handover.resume(placing, point, millis);
  }

  /** Ends the job in a savepoint. `point` is where it has paused, or null. */
  private void stop(JobID job, StopPoint point) throws InterruptedException {
    try {
      String folder = new CheckpointStorage(cluster.configuration()).savepoints(state.current);
      String path =
          cluster.ask(
              "take a savepoint",
              client ->
                  client.stopWithSavepoint(job, false, folder, SavepointFormatType.CANONICAL));
      state.current.write(StateKey.ENGINE_LATEST, path);
      context.out.println("savepoint: " + path);
      cluster.ask("end the job", client -> client.requestJobResult(job));
    } catch (RunFailure e) {
      if (point == null) {
        throw e;
      }
      // A task that has failed takes no savepoint, and the others have left their sessions.
      context.err.println(RunFailure.asWarning(e));
      remove(name);
    }
  }

  private boolean isTagged(String job) throws InterruptedException {
    return cluster
        .get("/jobs/" + job + "/config")
        .at("/execution-config/user-config/" + TAGGED)
        .asBoolean();
  }

  @Override
  protected Status status() throws InterruptedException {
    String id = cluster.require(true);
    String path = "/jobs/" + id;
    JsonNode job = cluster.get(path);
    Placement placement = new Placement(deployment, cluster);
    List<PlacedTask> tasks = placement.tasks(id);
    boolean tagged = isTagged(id);
    List<String> problems = new ArrayList<>(tagged ? placement.mismatches(tasks) : List.of());
    if (!tasks.stream().allMatch(task -> task.state().equals("RUNNING"))) {
      problems.add(RunFailure.message("error", "flink", "not every operator runs", null, null));
    }
    for (JsonNode failure :
        cluster.get(path + "/exceptions?maxExceptions=3").at("/exceptionHistory/entries")) {
      String what =
          "the job has failed before: " + failure.path("stacktrace").asText().split("\n\tat ")[0];
      problems.add(RunFailure.message("warning", "flink", what, null, null));
    }
    for (JsonNode vertex : job.path("vertices")) {
      if (Placement.operator(vertex).equals(PlacedTask.SINK)) {
        JsonNode sink =
            cluster.get(path + "/vertices/" + vertex.path("id").asText() + "/accumulators");
        problems.addAll(SinkOperator.problems(sink.path("user-accumulators")));
      }
    }
    long uptime = (job.path("now").asLong() - job.path("start-time").asLong()) / 1000;
    return new Status(job.path("state").asText(), uptime, tagged, tasks, problems);
  }

  private static final class Zero implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.equals("0")) {
        throw new TypeConversionException(
            "Flink waits for as long as it needs, so write 0 or drop --wait");
      }
      return 0;
    }
  }

  @Command(name = "stop", description = "Ends the job, in a savepoint that deploy goes on from.")
  private final class Stop extends OnCluster {
    @Option(
        names = "--wait",
        paramLabel = "0",
        converter = Zero.class,
        description = "Cancel at once, without a savepoint.")
    private Integer seconds;

    @Override
    protected int run() throws InterruptedException {
      JobID job = JobID.fromHexString(cluster.require(false));
      if (seconds == null) {
        state = deployment.state();
      }
      if (state != null && state.current != null) {
        stop(job, pause(PAUSING_MILLIS));
      } else {
        cancel(job);
      }
      context.out.println("stopped " + name);
      return 0;
    }
  }
}
