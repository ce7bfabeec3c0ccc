package cepplanner.runtime;

import org.kie.api.runtime.Channel;

/** Supplies globals and channels. Each session makes one with the constructor without arguments. */
public interface ServiceProvider {
  /** The value of a global in this session, or null for the default. */
  default Object global(String name) {
    return null;
  }

  /** A channel of this session, or null for one that logs what it is sent. */
  default Channel channel(String name) {
    return null;
  }
}
