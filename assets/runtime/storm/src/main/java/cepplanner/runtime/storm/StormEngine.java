package cepplanner.runtime.storm;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.storm.Config;
import org.apache.storm.DaemonConfig;
import org.apache.storm.LocalCluster;
import org.apache.storm.generated.StormTopology;

/** Runs a plan's topology on Storm's in-process cluster. */
public final class StormEngine implements Engine {
  private static final int MOST_WORKERS = 256;

  private final Function<Job, StormTopology> topology;

  public StormEngine(Function<Job, StormTopology> topology) {
    this.topology = topology;
  }

  @Override
  public void check(TransportConfig transport) {
    if (transport.workers() > MOST_WORKERS) {
      String what = "a local run on Storm has at most " + MOST_WORKERS + " workers";
      throw Cluster.ERRORS.failure(what, "lower --workers");
    }
  }

  @Override
  public RunResult runLocally(Job job) {
    if (System.getenv("CEP_ENGINE_LOG") == null) {
      // This one says why Storm ends the process.
      Configurator.setLevel("org.apache.storm.utils.Utils", Level.ERROR);
    }
    int workers = job.transport().workers();
    try (LoopbackZooKeeper zooKeeper = new LoopbackZooKeeper()) {
      LocalCluster cluster =
          new LocalCluster.Builder()
              .withSupervisors(1)
              .withPortsPerSupervisor(workers)
              .withDaemonConf(daemonConfig(zooKeeper))
              // Sockets: Storm's own links between local workers crash under back-pressure.
              .withDaemonConf(Config.STORM_LOCAL_MODE_ZMQ, workers > 1)
              .build();
      try {
        cluster.submitTopology(
            "cep", TopologyConfig.config(job.transport(), workers), topology.apply(job));
        return job.result().join();
      } finally {
        cluster.close();
      }
    } catch (Exception e) {
      throw new IllegalStateException("Storm's local cluster failed", e);
    }
  }

  @Override
  public List<Object> commands(CommandContext context) {
    return new StormCommands(context, topology).all();
  }

  private static Map<String, Object> daemonConfig(LoopbackZooKeeper zooKeeper) {
    return Map.of(
        Config.STORM_ZOOKEEPER_SERVERS, List.of(zooKeeper.host()),
        Config.STORM_ZOOKEEPER_PORT, zooKeeper.port(),
        Config.STORM_LOCAL_HOSTNAME, "localhost",
        DaemonConfig.NIMBUS_MONITOR_FREQ_SECS, 1,
        DaemonConfig.SUPERVISOR_MONITOR_FREQUENCY_SECS, 1,
        // A busy machine must not look like a dead worker: a restart would lose the sessions.
        DaemonConfig.NIMBUS_TASK_TIMEOUT_SECS, 86_400,
        DaemonConfig.NIMBUS_TASK_LAUNCH_SECS, 86_400,
        Config.SUPERVISOR_WORKER_TIMEOUT_SECS, 86_400,
        Config.STORM_ZOOKEEPER_SESSION_TIMEOUT, 600_000,
        Config.SUPERVISOR_WORKER_SHUTDOWN_SLEEP_SECS, 0);
  }
}
