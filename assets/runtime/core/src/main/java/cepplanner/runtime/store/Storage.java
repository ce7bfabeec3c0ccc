package cepplanner.runtime.store;

import java.io.Serializable;
import java.util.List;

/**
 * Values that all hosts of a run can reach, under keys that are paths. Each appears whole or not at
 * all. Whatever fails throws a {@code RunFailure}.
 */
public interface Storage extends Serializable {
  /** Null if there is none. */
  byte[] read(String key);

  boolean has(String key);

  /** The names directly below a key, in their order. The root is "". */
  List<String> list(String key);

  /** Returns when the value would outlive a crash of the host. */
  void write(String key, byte[] value);

  /** For what is said again if it is lost. */
  void post(String key, byte[] value);

  /** Writes unless the key has a value. Of several that try at once, one gets true. */
  boolean claim(String key, byte[] value);

  /** Does nothing if there is no such value, as when another has just deleted it. */
  void copy(String from, String to);

  void move(String from, String to);

  /** With all below it. */
  void delete(String key);

  /** Waits until its posts and deletions are stored, and what others have written can be read. */
  default void refresh() {}

  /** Ends this process's connections. They come back on use. */
  default void release() {}

  /** For messages. */
  String place(String key);
}
