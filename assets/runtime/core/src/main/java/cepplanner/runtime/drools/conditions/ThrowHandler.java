package cepplanner.runtime.drools.conditions;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.drools.base.reteoo.BaseTuple;

/** Decides whether a session goes on when a part of a rule throws. */
public interface ThrowHandler {
  /** That of the session which this thread drives, or null. An index does not know its session. */
  ThreadLocal<ThrowHandler> CURRENT = new ThreadLocal<>();

  /**
   * If so, a test is false and a consequence has ended.
   *
   * @param test the same object for each throw of one test; null for a consequence
   */
  boolean goesOn(Object test, Throwable thrown, List<Object> facts);

  /** Asks the session's handler, if it has one. `tuple` and `fact` may be null. */
  static boolean ask(Object test, Throwable thrown, BaseTuple tuple, Object fact) {
    ThrowHandler handler = CURRENT.get();
    if (handler == null) {
      return false;
    }
    List<Object> facts =
        new ArrayList<>(tuple == null ? List.of() : Arrays.asList(tuple.toObjects(false)));
    facts.add(fact);
    return handler.goesOn(test, thrown, facts);
  }
}
