package cepplanner.runtime.handover;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.store.OffsetHistory;
import cepplanner.runtime.store.RunMetadata.SessionInfo;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.StateStore.Decision;
import java.time.Clock;
import java.util.List;

/**
 * One stamp at which all tasks of a plan have paused, with their checkpoints, from which another
 * plan can begin. It lies in the store of a successor, and holds for as long as that is undecided:
 * a task gives it up before it goes on.
 */
public record StopPoint(StateStore store, long stamp) {
  /** The tasks of a run that is being stopped wait for so long to be ended. */
  private static final long ENDING_MILLIS = 300_000;

  /** The old sessions whose tasks have not failed. */
  static List<SessionInfo> sound(StoredState state) {
    return state.run.sessions().stream()
        .filter(session -> !state.current.has(StateKey.FAILED.of(session.bolt())))
        .toList();
  }

  static List<String> tasks(List<SessionInfo> sessions) {
    return sessions.stream().map(SessionInfo::bolt).distinct().toList();
  }

  /** Fails if another command is doing the same. */
  static void abortOthers(StoredState state, Clock clock) {
    for (StateStore other : state.current.successors()) {
      Long until = other.read(StateKey.HANDOVER_DEADLINE, Long.class);
      if ((until != null && until > clock.millis())
          || other.decide(Decision.ABORTED) == Decision.COMMITTED) {
        String help = "wait for its end or its --timeout";
        throw new RunFailure("handover", "another handover is under way", other.place(), help);
      }
    }
  }

  /** Pauses these tasks of the running plan, until the deadline. */
  static StopPoint reach(StoredState state, List<String> tasks, Steps steps)
      throws InterruptedException {
    StateStore next = steps.store();
    next.write(StateKey.HANDOVER_DEADLINE, steps.deadline());
    steps.await("the old plan's tasks to answer", tasks, StateKey.OLD_TASK_STAMP);
    long last =
        tasks.stream()
            .mapToLong(task -> next.read(StateKey.OLD_TASK_STAMP.of(task), Long.class))
            .reduce(tasks.isEmpty() ? readUpTo(state) : state.run.start(), Math::max);
    long stamp = last + 1;
    next.write(StateKey.HANDOVER_STAMP, stamp);
    String what = "the old plan to reach the time " + TimeParser.show(stamp);
    steps.await(what, tasks, StateKey.OLD_TASK_CHECKPOINT);
    return new StopPoint(next, stamp);
  }

  /** About where the plan's readers are. */
  private static long readUpTo(StoredState state) {
    return OffsetHistory.sources(state.current).stream()
        .flatMap(source -> new OffsetHistory(state.current, source).stamps().stream())
        .reduce(state.run.start(), Math::max);
  }

  /** For a run that is about to be ended. If it fails, the run goes on. */
  public static StopPoint before(StoredState state, Clock clock, long millis)
      throws InterruptedException {
    abortOthers(state, clock);
    StateStore next = StateStore.create(state.storage);
    try {
      StopPoint point = reach(state, tasks(sound(state)), Steps.within(millis, next, clock));
      next.write(StateKey.HANDOVER_DEADLINE, clock.millis() + ENDING_MILLIS);
      return point;
    } catch (RuntimeException | InterruptedException e) {
      next.decide(Decision.ABORTED);
      throw e;
    }
  }

  /** Lets the tasks go on. */
  public void giveUp() {
    store.decide(Decision.ABORTED);
  }

  /** That of a run which has ended, or null. */
  public static StopPoint of(StoredState state) {
    List<String> tasks = tasks(sound(state));
    for (StateStore each : state.current.successors()) {
      Long stamp = each.read(StateKey.HANDOVER_STAMP, Long.class);
      if (stamp != null
          && tasks.stream().allMatch(task -> each.has(StateKey.OLD_TASK_CHECKPOINT.of(task)))) {
        return new StopPoint(each, stamp);
      }
    }
    return null;
  }
}
