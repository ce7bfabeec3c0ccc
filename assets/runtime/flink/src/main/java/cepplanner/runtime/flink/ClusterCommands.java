package cepplanner.runtime.flink;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.deploy.SettingsFile;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.flink.Placement.Task;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.recovery.StateFolder;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.SavepointFormatType;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.Unmatched;

/** `./run deploy`, `status` and `stop`. */
final class ClusterCommands {
  private ClusterCommands() {}

  static List<Object> of(CommandContext site, Supplier<Dataflow> plan) {
    return List.of(new Deploy(site, plan), new HandOver(), new Status(site), new Stop(site));
  }

  private abstract static class OnCluster implements Callable<Integer> {
    final CommandContext site;
    Cluster cluster;
    Deployment deployment;

    /** Null without that setting. */
    StateFolder state;

    @Option(
        names = "--settings",
        paramLabel = "FILE",
        description = "As deploy/example.properties. Default: $CEP_SETTINGS. CEP_* variables win.")
    private Path file;

    OnCluster(CommandContext site) {
      this.site = site;
    }

    @Override
    public Integer call() throws InterruptedException {
      SettingsFile settings = new SettingsFile(file, System.getenv());
      cluster = new Cluster(settings);
      deployment = new Deployment(site, settings);
      settings.rejectUnknown();
      state = deployment.state();
      return run();
    }

    abstract int run() throws InterruptedException;

    void list(List<Task> tasks, boolean pinned) {
      for (Task task : tasks) {
        String of = pinned ? " (" + Json.quote(task.machine().name()) + ")" : "";
        site.out.println(
            "  " + task.operator() + of + " on " + task.manager() + ", " + task.state());
      }
    }
  }

  @Command(name = "deploy", description = "Starts the job on a Flink cluster, fed by Kafka.")
  private static final class Deploy extends OnCluster {
    private final Supplier<Dataflow> plan;

    @Option(names = "--unpinned", description = "Let Flink choose the hosts: it needs no settings.")
    private boolean unpinned;

    Deploy(CommandContext site, Supplier<Dataflow> plan) {
      super(site);
      this.plan = plan;
    }

    @Override
    int run() throws InterruptedException {
      deployment.requireAll();
      if (cluster.job(false) != null) {
        String what = "the job " + Json.quote(cluster.name) + " runs already";
        throw new RunFailure("flink", what, null, "./run stop it, or set another `name`");
      }
      Submission submission =
          new Submission(cluster, new Placement(deployment, cluster), !unpinned);
      List<Task> tasks =
          deployment.launch(
              state, cluster.name, (Job job) -> submission.start(job, plan.get(), site));
      site.out.println("deployed " + cluster.name + (unpinned ? ", unpinned:" : ", as planned:"));
      list(tasks, !unpinned);
      deployment.describe(sink(tasks).host());
      return 0;
    }
  }

  private static Task sink(List<Task> tasks) {
    return tasks.stream()
        .filter(task -> task.operator().equals(Dataflow.SINK))
        .findFirst()
        .orElseThrow();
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

  @Command(name = "status", description = "Shows where it runs; exit 1 if anything has gone wrong.")
  private static final class Status extends OnCluster {
    Status(CommandContext site) {
      super(site);
    }

    @Override
    int run() throws InterruptedException {
      String id = cluster.require(true);
      JsonNode job = cluster.get("/jobs/" + id);
      String phase = job.path("state").asText();
      site.out.printf(
          "%s is %s, deployed %s s ago:%n",
          cluster.name, phase, (job.path("now").asLong() - job.path("start-time").asLong()) / 1000);
      Placement placement = new Placement(deployment, cluster);
      List<Task> tasks = placement.tasks(id);
      boolean pinned = Submission.isPinned(cluster, id);
      list(tasks, pinned);
      List<String> problems = new ArrayList<>(pinned ? placement.mismatches(tasks) : List.of());
      if (!tasks.stream().allMatch(task -> task.state().equals("RUNNING"))) {
        problems.add(RunFailure.message("error", "flink", "not every operator runs", null, null));
      }
      for (JsonNode failure :
          cluster
              .get("/jobs/" + id + "/exceptions?maxExceptions=3")
              .at("/exceptionHistory/entries")) {
        String first = failure.path("stacktrace").asText().split("\n\tat ")[0];
        problems.add(
            RunFailure.message(
                "warning", "flink", "the job has failed before: " + first, null, null));
      }
      for (JsonNode each :
          cluster
              .get("/jobs/" + id + "/vertices/" + sink(tasks).vertex() + "/accumulators")
              .path("user-accumulators")) {
        if (each.path("name").asText().equals(SinkOperator.PROBLEMS)) {
          Arrays.stream(each.path("value").asText().split("^\\[\n?|\n, \n|\n?]$"))
              .filter(text -> !text.isEmpty())
              .forEach(problems::add);
        }
      }
      problems.forEach(site.err::println);
      return problems.stream().allMatch(problem -> problem.startsWith("warning")) ? 0 : 1;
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
  private static final class Stop extends OnCluster {
    @Option(
        names = "--wait",
        paramLabel = "0",
        converter = Zero.class,
        description = "Cancel at once, without a savepoint.")
    private Integer seconds;

    Stop(CommandContext site) {
      super(site);
    }

    @Override
    int run() throws InterruptedException {
      String id = cluster.require(false);
      JobID job = JobID.fromHexString(id);
      if (state != null && state.current != null && seconds == null) {
        String folder = Submission.savepoints(state.current).toUri().toString();
        String path =
            cluster.ask(
                "take a savepoint",
                client ->
                    client.stopWithSavepoint(job, false, folder, SavepointFormatType.CANONICAL));
        site.out.println("savepoint: " + path);
      } else {
        cluster.ask("cancel the job", client -> client.cancel(job));
      }
      cluster.ask("end the job", client -> client.requestJobResult(job));
      site.out.println("stopped " + cluster.name);
      return 0;
    }
  }
}
