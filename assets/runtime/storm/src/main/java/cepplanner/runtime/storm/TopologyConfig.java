package cepplanner.runtime.storm;

import cepplanner.runtime.config.TransportConfig;
import org.apache.storm.Config;

/** The topology's configuration, the same in a local run and on a cluster. */
final class TopologyConfig {
  /** Storm's queues count tuples, so the larger the batches, the shorter they must be. */
  private static final int EVENTS_QUEUED = 32_768;

  private static final int IDLE_SLEEP_MILLIS = 4;

  private TopologyConfig() {}

  static Config config(TransportConfig transport, int workers) {
    Config config = new Config();
    config.setNumWorkers(workers);
    // Only a spout's greeting is acked. Storm's replay would repeat events to healthy bolts, so
    // numbered messages show a loss instead.
    config.setNumAckers(1);
    config.setNumEventLoggers(0);
    config.put(Config.TOPOLOGY_TESTING_ALWAYS_TRY_SERIALIZE, transport.serialise());
    int tuples = Math.max(64, Integer.highestOneBit(EVENTS_QUEUED / transport.batch()));
    config.put(Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE, tuples);
    config.put(Config.TOPOLOGY_TRANSFER_BUFFER_SIZE, Math.min(tuples, 1024));
    // Waiting executors would spin on the cores that the busy ones need.
    config.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 0);
    config.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL3_SLEEP_MILLIS, IDLE_SLEEP_MILLIS);
    config.put(Config.TOPOLOGY_SPOUT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 0);
    config.put(Config.TOPOLOGY_SPOUT_WAIT_PROGRESSIVE_LEVEL3_SLEEP_MILLIS, IDLE_SLEEP_MILLIS);
    config.put(Config.TOPOLOGY_BACKPRESSURE_WAIT_PROGRESSIVE_LEVEL2_COUNT, 0);
    config.put(
        Config.TOPOLOGY_BACKPRESSURE_WAIT_PROGRESSIVE_LEVEL3_SLEEP_MILLIS, IDLE_SLEEP_MILLIS);
    return config;
  }
}
