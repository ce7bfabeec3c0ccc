package cepplanner.runtime.flink;

import cepplanner.runtime.deploy.ClusterCommands;
import cepplanner.runtime.job.Job;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** The configuration of a deployed job, in a session cluster and in an application's own. */
record JobConfig(Cluster cluster, CheckpointStorage storage, boolean tagged, PrintWriter notes) {
  private static final String RESTORED = "execution.state-recovery.path";

  Configuration of(Job job) {
    Map<String, String> settings = new HashMap<>();
    settings.put(
        "pipeline.global-job-parameters", "{" + ClusterCommands.TAGGED + ": '" + tagged + "'}");
    // Without checkpoints, a restart would come back with empty windows.
    settings.put("restart-strategy.type", job.stateStore() == null ? "none" : "exponential-delay");
    if (job.stateStore() != null) {
      settings.put("restart-strategy.exponential-delay.max-backoff", "30s");
      settings.put("restart-strategy.exponential-delay.reset-backoff-threshold", "5min");
      long millis = Math.max(job.settings().snapshotMillis(), 10);
      settings.put("execution.checkpointing.interval", millis + "ms");
      settings.put("execution.checkpointing.min-pause", millis / 2 + "ms");
      settings.put("execution.checkpointing.storage", "filesystem");
      settings.put("execution.checkpointing.dir", storage.checkpoints(job.stateStore()));
      settings.put("execution.checkpointing.num-retained", "2");
      settings.put(
          "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
      String latest = CheckpointStorage.latest(job.stateStore());
      if (latest != null && !cluster.overrides.containsKey(RESTORED)) {
        settings.put(RESTORED, latest);
        // Flink deletes it once later checkpoints have taken its place.
        settings.put("execution.state-recovery.claim-mode", "CLAIM");
        notes.println("note: restoring " + latest);
      }
    }
    settings.putAll(cluster.overrides);
    // These are the client's, and hold passwords.
    settings.keySet().removeIf(key -> key.startsWith("security.ssl."));
    // The readers' offsets and the sessions must be of one moment.
    settings.put("execution.checkpointing.mode", "EXACTLY_ONCE");
    settings.put("execution.checkpointing.unaligned.enabled", "false");
    settings.put("pipeline.name", cluster.name);
    return Configuration.fromMap(settings);
  }
}
