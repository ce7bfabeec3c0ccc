package cepplanner.runtime.flink;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.flink.api.common.operators.SlotSharingGroup;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs a plan on Flink's in-process cluster, which is kept for later runs that fit it. */
public final class FlinkEngine implements Engine {
  private static final int LEAST_SIZE = 32;

  private final Consumer<Dataflow> plan;
  private MiniCluster cluster;
  private int size;

  public FlinkEngine(Consumer<Dataflow> plan) {
    this.plan = plan;
  }

  @Override
  public void check(TransportConfig transport) {
    if (transport.workers() > 1) {
      throw Cluster.ERRORS.failure("a local run on Flink has one TaskManager", "drop --workers");
    }
  }

  @Override
  public RunResult runLocally(Job job) {
    Dataflow flow = new Dataflow(plan);
    var flink =
        new StreamExecutionEnvironment(
            Configuration.fromMap(Map.of("restart-strategy.type", "none")));
    SlotSharingGroup shared = SlotSharingGroup.newBuilder("cep").build();
    flow.addTo(flink, job, task -> shared);
    JobGraph graph = flink.getStreamGraph().getJobGraph();
    try {
      start(job.readers() * (flow.size() + 1));
      cluster.submitJob(graph).join();
      CompletableFuture<JobResult> result = cluster.requestJobResult(graph.getJobID());
      CompletableFuture.anyOf(job.result(), result).join();
      if (!job.result().isDone()) {
        throw result.join().getSerializedThrowable().orElseThrow();
      }
      cluster.cancelJob(graph.getJobID());
      result.join();
      return job.result().join();
    } catch (Exception e) {
      throw new IllegalStateException("Flink's local cluster failed", e);
    }
  }

  /** Each link needs network buffers. */
  private void start(int links) throws Exception {
    if (links <= size) {
      return;
    }
    if (cluster != null) {
      cluster.close();
    }
    size = Math.max(LEAST_SIZE, links);
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "rest.bind-address", "localhost",
                "rest.bind-port", "0",
                "jobmanager.bind-host", "localhost",
                "taskmanager.bind-host", "localhost",
                "taskmanager.memory.network.min", size + "m",
                "taskmanager.memory.network.max", size + "m",
                "taskmanager.memory.managed.size", "0m",
                // A busy machine must not look like a dead TaskManager.
                "heartbeat.timeout", "1d"));
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(size)
                .build());
    cluster.start();
  }

  @Override
  public void close() {
    try {
      if (cluster != null) {
        cluster.close();
      }
    } catch (Exception e) {
      throw new IllegalStateException("Flink's local cluster does not end", e);
    }
  }

  @Override
  public boolean ownsProcess() {
    return Application.calling() != null;
  }

  @Override
  public List<Object> commands(CommandContext context) {
    return new FlinkCommands(context, plan).all();
  }
}
