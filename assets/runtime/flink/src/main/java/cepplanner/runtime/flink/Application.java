package cepplanner.runtime.flink;

import cepplanner.runtime.deploy.Deployment;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The cluster that has called the bundle's main method, as one in application mode does. */
final class Application {
  private JobClient started;

  /** Null if the command was started from a shell. */
  static Application calling() {
    return StreamExecutionEnvironment.areExplicitEnvironmentsAllowed() ? null : new Application();
  }

  Configuration configuration(Map<String, String> overrides) {
    var own = StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration();
    Map<String, String> all = new HashMap<>(own.toMap());
    all.putAll(overrides);
    return Configuration.fromMap(all);
  }

  void start(Job job, Dataflow flow, Deployment deployment, JobConfig config) {
    var flink = StreamExecutionEnvironment.getExecutionEnvironment(config.of(job));
    flow.addTo(flink, job, task -> Placement.slot(deployment, task, config.tagged()));
    try {
      started = flink.executeAsync(config.cluster().name);
    } catch (Exception e) {
      throw Cluster.ERRORS.failure(
          "Flink cannot take the job: " + RunFailure.rootCause(e), null, e);
    }
  }

  void cancel() {
    if (started != null) {
      started.cancel().join();
    }
  }
}
