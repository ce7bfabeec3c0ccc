package cepplanner.runtime;

/** A cluster engine: carries messages between {@link Reader}s, {@link Core}s and a {@link Sink}. */
public interface Engine {
  /** Runs the plan inside this process, until the sink has an outcome. */
  Outcome runLocally(Job job);
}
