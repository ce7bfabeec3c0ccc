package cepplanner.runtime.cli;

import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import java.util.List;

/**
 * A cluster engine: carries messages between {@code ReaderTask}s, {@code RulesTask}s and a {@code
 * SinkTask}.
 */
public interface Engine {
  /** Runs the plan inside this process, until the sink has a result. */
  RunResult runLocally(Job job);

  /** Fails if a local run cannot carry messages in this way. */
  default void check(TransportConfig transport) {}

  /** Frees what it has kept between local runs. */
  default void close() {}

  /** Its commands for a real cluster, for picocli. */
  default List<Object> commands(CommandContext context) {
    return List.of();
  }

  /**
   * Whether the command line has been called within a process of the engine's, which must go on.
   */
  default boolean ownsProcess() {
    return false;
  }
}
