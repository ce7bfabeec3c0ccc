package cepplanner.runtime;

import cepplanner.runtime.Message.Stamped;

/** What a reader reads: its sources as one, in the order of the run. */
interface Input extends AutoCloseable {
  /** The next event or heartbeat, or null if there is none now. */
  Stamped next();

  /** Whether the null that {@link #next} gave was the end. */
  boolean ended();

  /** How many records are still to be fetched, or null if that is not known. */
  default Long backlog() {
    return null;
  }

  @Override
  void close();
}
