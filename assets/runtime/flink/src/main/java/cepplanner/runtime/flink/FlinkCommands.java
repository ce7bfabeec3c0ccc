package cepplanner.runtime.flink;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.deploy.ClusterCommands;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.deploy.SettingsFile;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.store.StateKey;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.SavepointFormatType;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.Unmatched;

/** `./run deploy`, `status` and `stop` on Flink. */
final class FlinkCommands extends ClusterCommands {
  private final Consumer<Dataflow> plan;
  private Cluster cluster;

  FlinkCommands(CommandContext context, Consumer<Dataflow> plan) {
    super(context, Cluster.ERRORS);
    this.plan = plan;
  }

  List<Object> all() {
    return with(new HandOver(), new Stop());
  }

  @Override
  protected void configure(SettingsFile settings) {
    cluster = new Cluster(settings, name);
  }

  @Override
  protected boolean isRunning() throws InterruptedException {
    return cluster.job(false) != null;
  }

  @Override
  protected Deployment.Starter<List<PlacedTask>> submission(boolean tagged)
      throws InterruptedException {
    Submission submission = new Submission(cluster, new Placement(deployment, cluster), tagged);
    return job -> submission.start(job, new Dataflow(plan), context.err);
  }

  @Override
  protected Status status() throws InterruptedException {
    String id = cluster.require(true);
    String path = "/jobs/" + id;
    JsonNode job = cluster.get(path);
    Placement placement = new Placement(deployment, cluster);
    List<PlacedTask> tasks = placement.tasks(id);
    boolean tagged =
        cluster.get(path + "/config").at("/execution-config/user-config/" + TAGGED).asBoolean();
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

  @Command(
      name = "handover",
      description = "Not on Flink: the plan of a running job cannot change.")
  private static final class HandOver implements Callable<Integer> {
    @Unmatched private List<String> flags;

    @Override
    public Integer call() {
      throw new RunFailure(
          "handover",
          "the plan of a running Flink job cannot be changed",
          null,
          "./run stop, and deploy the new bundle with an empty `state` folder; its windows start empty");
    }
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

  @Command(
      name = "stop",
      description = "Ends the job; with `state`, in a savepoint that deploy goes on from.")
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
      if (state != null && state.current != null && seconds == null) {
        String folder = state.current.path(StateKey.ENGINE_SAVEPOINTS).toUri().toString();
        String path =
            cluster.ask(
                "take a savepoint",
                client ->
                    client.stopWithSavepoint(job, false, folder, SavepointFormatType.CANONICAL));
        context.out.println("savepoint: " + path);
      } else {
        cluster.ask("cancel the job", client -> client.cancel(job));
      }
      cluster.ask("end the job", client -> client.requestJobResult(job));
      context.out.println("stopped " + name);
      return 0;
    }
  }
}
