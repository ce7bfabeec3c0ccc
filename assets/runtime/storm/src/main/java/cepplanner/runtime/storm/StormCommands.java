package cepplanner.runtime.storm;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.deploy.ClusterCommands;
import cepplanner.runtime.deploy.ClusterErrors;
import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.deploy.SettingsFile;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.handover.Handover;
import cepplanner.runtime.handover.StopPoint;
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
final class StormCommands extends ClusterCommands {
  /** A quiet run's time moves on only after `idle` and the lateness. */
  private static final long PAUSING_MILLIS = 15_000;

  private final Function<Job, StormTopology> topology;
  private Cluster cluster;

  StormCommands(CommandContext context, Function<Job, StormTopology> topology) {
    super(context, Cluster.ERRORS);
    this.topology = topology;
  }

  List<Object> all() {
    return with(new Stop());
  }

  @Override
  protected void configure(SettingsFile settings) {
    cluster = new Cluster(settings);
  }

  /** A plan that has taken over has a number after its name. */
  @Override
  protected String deployedName() {
    boolean known = state != null && state.run != null && state.run.topology() != null;
    return known ? state.run.topology() : cluster.runningAs(name);
  }

  @Override
  protected boolean isRunning() {
    return cluster.info(deployedName()) != null;
  }

  @Override
  protected Starter submission(boolean tagged) {
    Submission submission = new Submission(cluster, deployment, name, tagged);
    return (job, called) -> submission.start(job, called, topology);
  }

  @Override
  protected Status status() {
    TopologyInfo info = cluster.running(deployedName());
    boolean tagged = cluster.isTagged(info);
    Placement placement = new Placement(deployment, cluster);
    List<String> components =
        placement.components(cluster.ask(nimbus -> nimbus.getUserTopology(info.get_id())));
    List<PlacedTask> tasks = placement.tasks(components, info, true);
    List<String> problems = new ArrayList<>();
    if (tagged) {
      placement
          .mismatches(tasks)
          .forEach(text -> problems.add(text.replaceFirst("^error", "warning")));
    }
    if (!info.get_status().equals("ACTIVE")) {
      String what = "the topology is not active, so it reads nothing";
      problems.add(RunFailure.message("error", "storm", what, null, "stop and deploy again"));
    }
    for (String component : Placement.missing(components, tasks)) {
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
  protected void remove(String called) throws InterruptedException {
    if (cluster.info(called) != null) {
      cluster.kill(called, 0);
    }
  }

  @Override
  protected void takeOver(Handover handover, long millis) throws InterruptedException {
    boolean tagged = cluster.isTagged(cluster.running(deployedName()));
    handover.run(new Placing(submission(tagged), tagged), millis);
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
      findState();
      String running = cluster.running(deployedName()).get_name();
      StopPoint point = seconds > 0 ? pause(1000L * seconds + PAUSING_MILLIS) : null;
      try {
        cluster.kill(running, point == null ? Math.max(seconds, 0) : 1);
      } catch (RunFailure e) {
        if (point != null) {
          point.giveUp();
        }
        throw e;
      }
      if (state != null && state.current != null) {
        Handover.removeOthers(new Placing(null, false), state, name, state.current);
      }
      context.out.println("stopped " + running);
      return 0;
    }
  }
}
