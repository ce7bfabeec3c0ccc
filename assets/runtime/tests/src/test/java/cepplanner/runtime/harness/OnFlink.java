package cepplanner.runtime.harness;

import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.flink.FlinkEngine;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.manifest.Manifest;

/** Runs any job's plan on one MiniCluster, as its generated class would. */
public final class OnFlink implements Engine {
  private Manifest manifest;

  private final FlinkEngine engine =
      new FlinkEngine(
          flow ->
              manifest
                  .edges()
                  .forEach(
                      (bolt, streams) -> {
                        var first =
                            manifest.sessions().stream()
                                .filter(each -> each.bolt().equals(bolt))
                                .findFirst()
                                .orElseThrow();
                        flow.operator(bolt, first.machine(), first.core(), streams);
                      }));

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
