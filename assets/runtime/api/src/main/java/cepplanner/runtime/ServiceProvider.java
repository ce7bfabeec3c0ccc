package cepplanner.runtime;

import org.kie.api.runtime.Channel;
import org.kie.api.runtime.KieSession;

/** Supplies globals and channels. Each session makes one with the constructor without arguments. */
public interface ServiceProvider {
  /** The value of a global in this session, or null for the default. */
  default Object global(String name) {
    return null;
  }

  /** A channel of this session, or null. What rules send goes to outputs.jsonl either way. */
  default Channel channel(String name) {
    return null;
  }

  /**
   * Is given each Drools session before its first fact, for a service that inserts. List the types
   * under that global's "inserts" in data.json.
   */
  default void opened(KieSession session) {}
}
