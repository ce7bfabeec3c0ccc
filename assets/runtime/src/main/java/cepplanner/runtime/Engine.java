package cepplanner.runtime;

import java.util.List;

/** A cluster engine: carries messages between {@link Reader}s, {@link Core}s and a {@link Sink}. */
public interface Engine {
  /** Runs the plan inside this process, until the sink has an outcome. */
  Outcome runLocally(Job job);

  /** Fails if a local run cannot carry messages in this way. */
  default void check(Flow flow) {}

  /** Frees what it has kept between local runs. */
  default void close() {}

  /** Its commands for a real cluster, for picocli. */
  default List<Object> commands(Site site) {
    return List.of();
  }
}
