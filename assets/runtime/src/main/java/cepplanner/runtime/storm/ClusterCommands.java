package cepplanner.runtime.storm;

import cepplanner.runtime.Job;
import cepplanner.runtime.Json;
import cepplanner.runtime.RunFailure;
import cepplanner.runtime.Site;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.deploy.SettingsFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.ErrorInfo;
import org.apache.storm.generated.ExecutorSummary;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.SubmitOptions;
import org.apache.storm.generated.TopologyInfo;
import org.apache.storm.generated.TopologyInitialStatus;
import org.apache.storm.thrift.TException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** `./run deploy`, `status` and `stop`. */
final class ClusterCommands {
  /** In a topology's configuration: whether it was deployed with pins. */
  private static final String PINNED = "cep.pinned";

  private ClusterCommands() {}

  static List<Object> of(Site site, Function<Job, StormTopology> topology) {
    return List.of(new Deploy(site, topology), new Status(site), new Stop(site));
  }

  private abstract static class OnCluster implements Callable<Integer> {
    final Site site;
    Cluster cluster;
    Deployment deployment;

    @Option(
        names = "--settings",
        paramLabel = "FILE",
        description = "As deploy/example.properties. Default: $CEP_SETTINGS. CEP_* variables win.")
    private Path file;

    OnCluster(Site site) {
      this.site = site;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
      SettingsFile settings = new SettingsFile(file, System.getenv());
      cluster = new Cluster(settings);
      deployment = new Deployment(site, settings);
      settings.rejectUnknown();
      return run();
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
    private static final int PLACEMENT_POLLS = 120;

    private final Function<Job, StormTopology> topology;

    @Option(names = "--unpinned", description = "Let Storm choose the hosts: it needs no settings.")
    private boolean unpinned;

    Deploy(Site site, Function<Job, StormTopology> topology) {
      super(site);
      this.topology = topology;
    }

    @Override
    int run() throws IOException, InterruptedException {
      deployment.requireAll();
      if (System.getProperty("storm.jar") == null) {
        throw new RunFailure(
            "storm", "there is no jar to submit", null, "use ./run or `storm jar`");
      }
      if (cluster.info() != null) {
        String what = "the topology " + Json.quote(cluster.name) + " runs already";
        throw new RunFailure("storm", what, null, "./run stop it, or set another `name`");
      }
      Placement placement = new Placement(deployment, cluster);
      if (!unpinned) {
        String nimbus = cluster.ask(each -> each.getNimbusConf());
        placement.checkPins(Json.MAPPER.readTree(nimbus).path("storm.scheduler").textValue());
      }
      Job job = deployment.job();
      submit(job, placement);
      TopologyInfo info;
      try {
        info = placed(job, placement);
      } catch (RunFailure e) {
        cluster.kill(0);
        throw e;
      }
      cluster.ask(
          nimbus -> {
            nimbus.activate(cluster.name);
            return null;
          });
      site.out.println("deployed " + cluster.name + (unpinned ? ", unpinned:" : ", as planned:"));
      list(placement, info, !unpinned, false);
      deployment.describe(Placement.executors(info, SinkBolt.ID).get(0).get_host());
      return 0;
    }

    /** Inactive, so that a topology in the wrong place fires no rule. */
    private void submit(Job job, Placement placement) {
      StormTopology built = topology.apply(job);
      Config config = Tuning.config(job.flow(), deployment.machines().size());
      placement.request(built, config, job.readers(), !unpinned);
      config.putAll(cluster.overrides);
      config.put(PINNED, !unpinned);
      try {
        SubmitOptions options = new SubmitOptions(TopologyInitialStatus.INACTIVE);
        StormSubmitter.submitTopology(cluster.name, config, built, options);
      } catch (TException | RuntimeException e) {
        String what = "Storm refuses the topology: " + RunFailure.rootCause(e);
        throw new RunFailure("storm", what, null, "CEP_ENGINE_LOG=info shows more");
      }
    }

    private TopologyInfo placed(Job job, Placement placement) throws InterruptedException {
      TopologyInfo info = cluster.running();
      for (int polls = 0; !placement.isComplete(info); polls++) {
        boolean refused = String.valueOf(info.get_sched_status()).startsWith("Not enough");
        if (refused || polls == PLACEMENT_POLLS) {
          throw placement.unplaced(info, job.readers(), !unpinned);
        }
        Thread.sleep(500);
        info = cluster.running();
      }
      if (!unpinned && !placement.mismatches(info).isEmpty()) {
        throw new RunFailure(String.join("\n", placement.mismatches(info)));
      }
      return info;
    }
  }

  @Command(name = "status", description = "Shows where it runs; exit 1 if anything has gone wrong.")
  private static final class Status extends OnCluster {
    Status(Site site) {
      super(site);
    }

    @Override
    int run() throws IOException {
      TopologyInfo info = cluster.running();
      String config = cluster.ask(nimbus -> nimbus.getTopologyConf(info.get_id()));
      boolean pinned = Json.MAPPER.readTree(config).path(PINNED).asBoolean();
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

    Stop(Site site) {
      super(site);
    }

    @Override
    int run() throws InterruptedException {
      cluster.running();
      cluster.kill(Math.max(seconds, 0));
      site.out.println("stopped " + cluster.name);
      return 0;
    }
  }
}
