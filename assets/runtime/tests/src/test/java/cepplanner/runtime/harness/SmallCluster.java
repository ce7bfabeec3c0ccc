package cepplanner.runtime.harness;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.cli.Launcher;
import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.deploy.Launch;
import cepplanner.runtime.deploy.SettingsFile;
import cepplanner.runtime.flink.Dataflow;
import cepplanner.runtime.flink.FlinkEngine;
import cepplanner.runtime.handover.Handover;
import cepplanner.runtime.job.Job;
import java.io.PrintWriter;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/**
 * Deploys the Flink bundle on its class path twice in this process, and runs until it is killed: by
 * the bundle's own command on a MiniCluster, with the first file of settings; and with the second
 * as on Storm, where the runtime keeps the state, but with plain calls in Storm's place.
 */
public final class SmallCluster {
  private SmallCluster() {}

  public static void main(String[] args) {
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    try {
      var services = Class.forName("cepplanner.app.Services").asSubclass(ServiceProvider.class);
      PrintWriter err = Launcher.standardError();
      CommandContext context = new CommandContext(() -> new Bundle(null), services, err, err);
      onFlink(context, args[0]);
      Deployment deployment = new Deployment(context, new SettingsFile(Path.of(args[1]), Map.of()));
      deployment.requireRights();
      Handover.Cluster calls =
          new Handover.Cluster() {
            @Override
            public void start(Job job, String topology) {
              CrashingEngine engine = new CrashingEngine(0, 1, 0);
              for (engine.start(job); engine.result() == null; ) {
                if (!engine.step()) {
                  LockSupport.parkNanos(2_000_000);
                }
              }
            }

            @Override
            public void remove(String topology) {}
          };
      new Launch(context, deployment, calls, "cep", false, 0).start(false, false);
    } catch (Exception e) {
      e.printStackTrace();
    }
    System.exit(1);
  }

  private static void onFlink(CommandContext context, String settings) throws Exception {
    Map<String, String> options =
        Map.of(
            "rest.bind-address",
            "localhost",
            "rest.bind-port",
            "8081",
            "heartbeat.timeout",
            "1d",
            "execution.checkpointing.dir",
            Path.of(settings).resolveSibling("checkpoints").toUri().toString());
    new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(options))
                .setNumSlotsPerTaskManager(8)
                .build())
        .start();
    Method build =
        Class.forName("cepplanner.app.PlanTopology").getDeclaredMethod("build", Dataflow.class);
    build.setAccessible(true);
    Engine flink =
        new FlinkEngine(
            flow -> {
              try {
                build.invoke(null, flow);
              } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
              }
            });
    if (new Launcher(context, flink).execute("deploy", "--unpinned", "--settings", settings) != 0) {
      throw new IllegalStateException("the job was not deployed");
    }
  }
}
