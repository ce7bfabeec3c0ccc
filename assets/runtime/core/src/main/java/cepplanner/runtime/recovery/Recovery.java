package cepplanner.runtime.recovery;

import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.session.Session;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.session.SessionFactory;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.List;
import java.util.Map;

/** How a rules task comes by its sessions, and what it does so that they outlive it. */
public interface Recovery {
  /** For a run without state, whose sessions start empty. */
  record None(BatchSender sender) implements Recovery {}

  /** To the sink. */
  BatchSender sender();

  /** The sessions of these contexts; null while the plan waits for the one before it to stop. */
  default List<? extends Session> open(Map<PlannedSession, SessionContext> contexts) {
    return contexts.values().stream().map(SessionFactory::open).toList();
  }

  /** Whether a batch with a seal is to be merged. */
  default boolean admits(Batch batch) {
    return true;
  }

  /** Only stamps below it may be driven just now. */
  default long limit() {
    return Long.MAX_VALUE;
  }

  /** Whether a message whose turn has come is to be driven. */
  default boolean isNew(Stamped message) {
    return true;
  }

  default void drove(Stamped message) {}

  /**
   * Does what is due between messages, and says whether its plan has just taken over.
   *
   * @param reached the limit below which all has been driven, or null
   */
  default boolean maintain(Long reached) {
    return false;
  }

  /** At the end of the input: says whether the task may end. */
  default boolean finish() {
    return true;
  }

  /** Called now and then after the task has ended. */
  default void remind() {}
}
