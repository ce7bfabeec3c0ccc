package cepplanner.runtime.source;

import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.Map;

/** What a reader reads: its sources as one, in the order of the run. */
public interface Input extends AutoCloseable {
  /**
   * Where to begin.
   *
   * @param offsets by source
   * @param stamp unless it is that of reference facts, these have been read, and all before it
   */
  record Start(Map<String, SourceOffset> offsets, long stamp) {
    public static final Start FIRST = new Start(Map.of(), Event.REFERENCE);

    public boolean resumes() {
      return stamp != Event.REFERENCE;
    }
  }

  /** Each source's offset after the last message, or null if that cannot be told just now. */
  Map<String, SourceOffset> offsets();

  /** The next event or watermark, or null if there is none now. */
  Stamped next();

  /** Whether the null that {@link #next} gave was the end. */
  boolean ended();

  /** Stores what a later reader needs to give the same messages. Call it before sending any. */
  default void persist() {}

  /** No reader will go back before this time. */
  default void forgetBefore(long time) {}

  /** Adds how far it is behind, and what it waits for, where it knows that. */
  default void report(TaskMetrics metrics) {}

  @Override
  void close();
}
