package cepplanner.runtime.recovery;

import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.StateStore.Decision;
import java.time.Clock;

/**
 * A rules task's part in a handover, whose steps are in the new plan's store. An old task pauses
 * and says where it is, goes on up to the agreed stamp, and leaves a checkpoint. A new one warms up
 * to that stamp and says so. Both then wait for the decision.
 */
final class HandoverBarrier {

  private final StateStore store;
  private final String task;
  private final Clock clock;
  private Long takesOverAt;
  private StateStore successor;
  private long limit = Long.MIN_VALUE;

  /** `takesOverAt` is null unless the plan began by a handover. */
  HandoverBarrier(StateStore store, String task, Clock clock, Long takesOverAt) {
    this.clock = clock;
    this.store = store;
    this.task = task;
    this.takesOverAt = store.isCommitted() ? null : takesOverAt;
  }

  /** Only stamps below it may be driven. */
  long limit() {
    return limit;
  }

  /** Whether its own plan has yet to take over. */
  boolean isIncoming() {
    return takesOverAt != null;
  }

  /** The plan that wants to take over, or null. */
  StateStore successor() {
    return successor;
  }

  /** `stamp` is the last that the task has driven or reported. */
  void poll(long stamp) {
    if (takesOverAt != null && !store.isCommitted() && !commits()) {
      limit = takesOverAt;
      return;
    }
    takesOverAt = null;
    successor = store.successors().stream().filter(this::isAsking).findFirst().orElse(null);
    if (successor == null) {
      limit = Long.MAX_VALUE;
      return;
    }
    Long agreed = successor.read(StateKey.HANDOVER_STAMP, Long.class);
    limit = agreed == null ? Long.MIN_VALUE : agreed;
    if (!successor.has(StateKey.OLD_TASK_STAMP.of(task))) {
      successor.write(StateKey.OLD_TASK_STAMP.of(task), stamp);
    }
  }

  /** If no other plan runs, this one takes over even though the command has died. */
  private boolean commits() {
    return store.has(StateKey.OLD_PLAN_ENDED)
        && store.has(StateKey.NEW_TASK_WARM.of(task))
        && store.metadata().tasks().stream()
            .allMatch(each -> store.has(StateKey.NEW_TASK_WARM.of(each)))
        && store.decide(Decision.COMMITTED) == Decision.COMMITTED;
  }

  /** The command that asked may have died. */
  private boolean isAsking(StateStore next) {
    Long deadline = next.read(StateKey.HANDOVER_DEADLINE, Long.class);
    return deadline != null
        && (clock.millis() < deadline || next.decide(Decision.ABORTED) == Decision.COMMITTED);
  }
}
