package cepplanner.runtime.drools.conditions;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.drools.base.base.ValueResolver;
import org.drools.base.reteoo.BaseTuple;
import org.kie.api.runtime.KieRuntime;

/** Decides whether a session goes on when a part of a rule throws. */
public interface ThrowHandler {
  /** Its key in a session's environment. */
  String KEY = "cepplanner.thrown";

  /**
   * If so, a test is false and a consequence has ended.
   *
   * @param test the same object for each throw of one test; null for a consequence
   */
  boolean goesOn(Object test, Throwable thrown, List<Object> facts);

  /** Asks the session's handler, if it has one. `tuple` and `fact` may be null. */
  static boolean ask(
      ValueResolver session, Object test, Throwable thrown, BaseTuple tuple, Object fact) {
    if (!(session instanceof KieRuntime runtime)
        || !(runtime.getEnvironment().get(KEY) instanceof ThrowHandler handler)) {
      return false;
    }
    List<Object> facts =
        new ArrayList<>(tuple == null ? List.of() : Arrays.asList(tuple.toObjects(false)));
    facts.add(fact);
    return handler.goesOn(test, thrown, facts);
  }
}
