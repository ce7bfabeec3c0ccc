package cepplanner.runtime.session;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.config.RunConfig;

/** What all the sessions of a run have in common. */
public interface RunContext {
  RunConfig settings();

  /** The first value of every session's clock. */
  long start();

  /** Whether it goes on when a rule throws, as a run on topics must. */
  boolean outlivesThrows();

  /** The class that supplies the globals and channels. */
  Class<? extends ServiceProvider> services();
}
