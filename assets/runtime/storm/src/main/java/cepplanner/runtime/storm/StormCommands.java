package cepplanner.runtime.storm;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.RunOptions;
import cepplanner.runtime.deploy.ClusterCommands;
import cepplanner.runtime.deploy.ClusterErrors;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.deploy.SettingsFile;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.handover.Handover;
import cepplanner.runtime.job.Job;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.storm.generated.ErrorInfo;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.TopologyInfo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** `./run deploy`, `handover`, `status` and `stop` on Storm. */
final class StormCommands extends ClusterCommands implements Handover.Cluster {
  private final Function<Job, StormTopology> topology;
  private Cluster cluster;

  StormCommands(CommandContext context, Function<Job, StormTopology> topology) {
    super(context, Cluster.ERRORS);
    this.topology = topology;
  }

  List<Object> all() {
    return with(new HandOver(), new Stop());
  }

  @Override
  protected void configure(SettingsFile settings) {
    cluster = new Cluster(settings);
  }

  /** A plan that has taken over has a number after its name. */
  @Override
  protected String deployedName() {
    boolean known = state != null && state.run != null && state.run.topology() != null;
    return known ? state.run.topology() : name;
  }

  @Override
  protected boolean isRunning() {
    return cluster.info(deployedName()) != null;
  }

  @Override
  protected Deployment.Starter<List<PlacedTask>> submission(boolean tagged) {
    Submission submission = new Submission(cluster, deployment, deployedName(), tagged);
    return job -> submission.start(job, topology);
  }

  @Override
  protected Status status() {
    TopologyInfo info = cluster.running(deployedName());
    boolean tagged = cluster.isTagged(info);
    Placement placement = new Placement(deployment, cluster);
    List<PlacedTask> tasks = placement.tasks(info, true);
    List<String> problems = new ArrayList<>(tagged ? placement.mismatches(tasks) : List.of());
    if (!info.get_status().equals("ACTIVE")) {
      String what = "the topology is not active, so it reads nothing";
      problems.add(RunFailure.message("error", "storm", what, null, "stop and deploy again"));
    }
    for (String component : placement.missing(tasks)) {
      String help = "its host may be down, or this is not the bundle that was deployed";
      problems.add(ClusterErrors.placement(component + " runs nowhere", help));
    }
    for (Map.Entry<String, List<ErrorInfo>> errors : info.get_errors().entrySet()) {
      for (ErrorInfo error : errors.getValue()) {
        Instant at = Instant.ofEpochSecond(error.get_error_time_secs());
        problems.add(
            error.get_error().strip() + "\n  reported by " + errors.getKey() + " at " + at);
      }
    }
    return new Status(info.get_status(), info.get_uptime_secs(), tagged, tasks, problems);
  }

  @Override
  public void start(Job job, String called) throws InterruptedException {
    boolean tagged = cluster.isTagged(cluster.running(deployedName()));
    List<PlacedTask> tasks =
        new Submission(cluster, deployment, called, tagged).start(job, topology);
    context.out.println("started " + called + ":");
    list(tasks, tagged);
  }

  @Override
  public void remove(String called) throws InterruptedException {
    if (cluster.info(called) != null) {
      cluster.kill(called, 0);
    }
  }

  @Command(
      name = "handover",
      description = "Lets this bundle's plan take over from the running one.")
  private final class HandOver extends OnCluster {
    @Option(names = "--check", description = "Only say what would become of each session.")
    private boolean check;

    @Option(
        names = "--accept-state-loss",
        description = "Start sessions empty that cannot be rebuilt.")
    private boolean acceptsLoss;

    @Option(
        names = "--timeout",
        paramLabel = "DURATION",
        defaultValue = "5m",
        converter = RunOptions.Duration.class,
        description = "For the new plan to start, and again to warm up. Default: ${DEFAULT-VALUE}.")
    private long millis;

    @Override
    protected int run() throws InterruptedException {
      deployment.requireAll();
      deployment.requireRun(state);
      cluster.running(deployedName());
      Handover handover =
          new Handover(context.out, context.err, state, deployment.successor(state.run), name);
      handover.check(acceptsLoss);
      if (!check) {
        handover.run(StormCommands.this, millis);
      }
      return 0;
    }
  }

  @Command(name = "stop", description = "Stops reading, lets the bolts finish, and removes it.")
  private final class Stop extends OnCluster {
    @Option(
        names = "--wait",
        paramLabel = "SECONDS",
        description = "How long the bolts get. Default: ${DEFAULT-VALUE}.")
    private int seconds = 15;

    @Override
    protected int run() throws InterruptedException {
      cluster.running(deployedName());
      cluster.kill(deployedName(), Math.max(seconds, 0));
      if (state != null && state.current != null) {
        Handover.removeOthers(StormCommands.this, state, name, state.current);
      }
      context.out.println("stopped " + deployedName());
      return 0;
    }
  }
}
