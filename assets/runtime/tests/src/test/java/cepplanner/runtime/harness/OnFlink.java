package cepplanner.runtime.harness;

import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.flink.Dataflow;
import cepplanner.runtime.flink.FlinkEngine;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.manifest.Manifest;

/** Runs any job's plan on one MiniCluster, as its generated class would. */
public final class OnFlink implements Engine {
  private Manifest manifest;

  private final FlinkEngine engine = new FlinkEngine(this::build);

  private void build(Dataflow dataflow) {
    for (var edge : manifest.edges().entrySet()) {
      var first = DirectEngine.firstSession(manifest, edge.getKey());
      dataflow.operator(edge.getKey(), first.machine(), first.core(), edge.getValue());
    }
  }

  @Override
  public RunResult runLocally(Job job) {
    manifest = job.bundle().manifest();
    return engine.runLocally(job);
  }

  @Override
  public void close() {
    engine.close();
  }
}
