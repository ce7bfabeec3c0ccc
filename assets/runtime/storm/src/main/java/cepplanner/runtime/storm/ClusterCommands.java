package cepplanner.runtime.storm;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.RunOptions;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.deploy.SettingsFile;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.handover.Handover;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.recovery.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.storm.generated.ErrorInfo;
import org.apache.storm.generated.ExecutorSummary;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.TopologyInfo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** `./run deploy`, `handover`, `status` and `stop`. */
final class ClusterCommands {
  private ClusterCommands() {}

  static List<Object> of(CommandContext site, Function<Job, StormTopology> topology) {
    return List.of(
        new Deploy(site, topology), new HandOver(site, topology), new Status(site), new Stop(site));
  }

  private abstract static class OnCluster implements Callable<Integer>, Handover.Remover {
    final CommandContext site;
    Cluster cluster;
    Deployment deployment;

    /** Null without that setting. */
    StateFolder state;

    /** As the settings give it. A plan that has taken over has a number after it. */
    String name;

    @Option(
        names = "--settings",
        paramLabel = "FILE",
        description = "As deploy/example.properties. Default: $CEP_SETTINGS. CEP_* variables win.")
    private Path file;

    OnCluster(CommandContext site) {
      this.site = site;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
      SettingsFile settings = new SettingsFile(file, System.getenv());
      cluster = new Cluster(settings);
      deployment = new Deployment(site, settings);
      settings.rejectUnknown();
      name = cluster.name;
      state = deployment.state();
      if (state != null && state.run != null && state.run.topology() != null) {
        cluster = cluster.named(state.run.topology());
      }
      return run();
    }

    @Override
    public void remove(String topology) throws InterruptedException {
      if (cluster.named(topology).info() != null) {
        cluster.named(topology).kill(0);
      }
    }

    abstract int run() throws IOException, InterruptedException;

    void list(Placement placement, TopologyInfo info, boolean pinned, boolean withUptime) {
      placement
          .components()
          .forEach(
              (component, machine) -> {
                String of = pinned ? " (" + Json.quote(machine.name()) + ")" : "";
                for (ExecutorSummary each : Placement.executors(info, component)) {
                  int uptime = each.get_uptime_secs();
                  String up = uptime > 0 ? ", up for " + uptime + " s" : ", has not reported yet";
                  site.out.println(
                      "  "
                          + component
                          + of
                          + " on "
                          + each.get_host()
                          + ":"
                          + each.get_port()
                          + (withUptime ? up : ""));
                }
              });
    }
  }

  @Command(name = "deploy", description = "Starts the topology on a Storm cluster, fed by Kafka.")
  private static final class Deploy extends OnCluster {
    private final Function<Job, StormTopology> topology;

    @Option(names = "--unpinned", description = "Let Storm choose the hosts: it needs no settings.")
    private boolean unpinned;

    Deploy(CommandContext site, Function<Job, StormTopology> topology) {
      super(site);
      this.topology = topology;
    }

    @Override
    int run() throws IOException, InterruptedException {
      deployment.requireAll();
      if (cluster.info() != null) {
        String what = "the topology " + Json.quote(cluster.name) + " runs already";
        throw new RunFailure("storm", what, null, "./run stop it, or set another `name`");
      }
      Submission submission = new Submission(cluster, deployment, !unpinned);
      TopologyInfo info =
          deployment.launch(state, cluster.name, job -> submission.start(job, topology));
      site.out.println("deployed " + cluster.name + (unpinned ? ", unpinned:" : ", as planned:"));
      list(submission.placement, info, !unpinned, false);
      deployment.describe(Placement.executors(info, SinkBolt.ID).get(0).get_host());
      return 0;
    }
  }

  @Command(
      name = "handover",
      description = "Lets this bundle's plan take over from the running one.")
  private static final class HandOver extends OnCluster implements Handover.Cluster {
    private final Function<Job, StormTopology> topology;
    private boolean pinned;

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

    HandOver(CommandContext site, Function<Job, StormTopology> topology) {
      super(site);
      this.topology = topology;
    }

    @Override
    int run() throws InterruptedException {
      deployment.requireAll();
      deployment.requireState();
      pinned = Submission.isPinned(cluster, cluster.running());
      Handover handover =
          new Handover(site.out, site.err, state, deployment.successor(state.run), name);
      handover.check(acceptsLoss);
      if (!check) {
        handover.run(this, millis);
      }
      return 0;
    }

    @Override
    public void start(Job job, String called) throws InterruptedException {
      Submission submission = new Submission(cluster.named(called), deployment, pinned);
      TopologyInfo info = submission.start(job, topology);
      site.out.println("started " + called + ":");
      list(submission.placement, info, pinned, false);
    }
  }

  @Command(name = "status", description = "Shows where it runs; exit 1 if anything has gone wrong.")
  private static final class Status extends OnCluster {
    Status(CommandContext site) {
      super(site);
    }

    @Override
    int run() {
      TopologyInfo info = cluster.running();
      boolean pinned = Submission.isPinned(cluster, info);
      Placement placement = new Placement(deployment, cluster);
      site.out.printf(
          "%s is %s, deployed %s s ago:%n",
          cluster.name, info.get_status(), info.get_uptime_secs());
      list(placement, info, pinned, true);
      List<String> problems = new ArrayList<>(pinned ? placement.mismatches(info) : List.of());
      if (!info.get_status().equals("ACTIVE")) {
        String what = "the topology is not active, so it reads nothing";
        problems.add(RunFailure.message("error", "storm", what, null, "stop and deploy again"));
      }
      for (String component : placement.components().keySet()) {
        if (Placement.executors(info, component).isEmpty()) {
          String help = "its host may be down, or this is not the bundle that was deployed";
          problems.add(
              RunFailure.message("error", "placement", component + " runs nowhere", null, help));
        }
      }
      for (Map.Entry<String, List<ErrorInfo>> errors : info.get_errors().entrySet()) {
        for (ErrorInfo error : errors.getValue()) {
          Instant at = Instant.ofEpochSecond(error.get_error_time_secs());
          problems.add(
              error.get_error().strip() + "\n  reported by " + errors.getKey() + " at " + at);
        }
      }
      problems.forEach(site.err::println);
      return problems.stream().allMatch(problem -> problem.startsWith("warning")) ? 0 : 1;
    }
  }

  @Command(name = "stop", description = "Stops reading, lets the bolts finish, and removes it.")
  private static final class Stop extends OnCluster {
    @Option(
        names = "--wait",
        paramLabel = "SECONDS",
        description = "How long the bolts get. Default: ${DEFAULT-VALUE}.")
    private int seconds = 15;

    Stop(CommandContext site) {
      super(site);
    }

    @Override
    int run() throws InterruptedException {
      cluster.running();
      cluster.kill(Math.max(seconds, 0));
      if (state != null && state.current != null) {
        Handover.removeOthers(this, state, name, state.current);
      }
      site.out.println("stopped " + cluster.name);
      return 0;
    }
  }
}
