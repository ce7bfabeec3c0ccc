package cepplanner.runtime.handover;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import java.time.Clock;
import java.util.List;

/** The wait for the steps that tasks leave in the store of a plan that is to take over. */
record Steps(StateStore store, Clock clock, long deadline) {
  private static final long POLL_MILLIS = 100;

  static Steps within(long millis, StateStore store, Clock clock) {
    return new Steps(store, clock, clock.millis() + millis);
  }

  void await(String what, List<String> tasks, StateKey step) throws InterruptedException {
    while (true) {
      String failure = store.read(StateKey.HANDOVER_FAILURE, String.class);
      if (failure != null) {
        throw new RunFailure(failure);
      }
      List<String> late = tasks.stream().filter(task -> !store.has(step.of(task))).toList();
      if (late.isEmpty()) {
        return;
      }
      if (clock.millis() > deadline || store.decision() != null) {
        throw failure("waited in vain for " + what + ": no word from " + String.join(", ", late));
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  static RunFailure failure(String what) {
    String help = "see ./run status, or allow more time; all hosts must see a `state` folder alike";
    return new RunFailure("handover", what, null, help);
  }
}
