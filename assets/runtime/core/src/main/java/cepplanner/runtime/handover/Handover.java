package cepplanner.runtime.handover;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.recovery.StateDependencies;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.StateStore.Decision;
import cepplanner.runtime.store.WallClockLog;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.Map;

/**
 * Switches a run to another plan at one stamp. Nothing of the old plan changes before one file
 * decides, so a handover that fails at any step leaves it running. {@code HandoverBarrier} has the
 * rules tasks' part.
 */
public final class Handover {
  /** Puts plans on an engine, and takes them off. */
  public interface Cluster {
    void start(Job job, String topology) throws InterruptedException;

    /** Does nothing if there is no such topology. */
    void remove(String topology) throws InterruptedException;

    /** Deletes what the engine keeps of a plan whose state is about to be deleted. */
    default void discard(StateStore plan) {}
  }

  private final PrintWriter out;
  private final PrintWriter err;
  private final StoredState state;
  private final Job job;
  private final String name;
  private final StateAssignment assignment;

  /** For a run that is going on. `job` must have its start. Its topology is called after `name`. */
  public Handover(PrintWriter out, PrintWriter err, StoredState state, Job job, String name) {
    this(out, err, state, job, name, true);
  }

  /** Unless `hasCheckpoints`, the run has ended without a {@link StopPoint}. */
  public Handover(
      PrintWriter out,
      PrintWriter err,
      StoredState state,
      Job job,
      String name,
      boolean hasCheckpoints) {
    this.out = out;
    this.err = err;
    this.state = state;
    this.job = job;
    this.name = name;
    state.requireSameOrder(job);
    assignment = new StateAssignment(job, state, oldestOffsets(job.live()), hasCheckpoints);
  }

  /** By source, the first offset that the broker still has. */
  private static Map<String, Long> oldestOffsets(LiveConfig live) {
    Map<String, Long> oldest = new HashMap<>();
    if (live != null) {
      try (Broker.Reading broker = live.broker().read()) {
        broker
            .beginnings(live.ofEvents().stream().map(Span::partition).toList())
            .forEach((partition, offset) -> oldest.put(partition.name(), offset));
      }
    }
    return oldest;
  }

  /**
   * Says what becomes of each session, and fails if state would be lost against the user's will.
   */
  public void check(boolean acceptsLoss) {
    assignment.print(out);
    if (assignment.losesState() && !acceptsLoss) {
      throw new RunFailure(
          "state-loss",
          "some sessions cannot be rebuilt, so their rules would miss detections; nothing has been changed",
          null,
          "keep those sessions' rules as they are, or start them empty with --accept-state-loss");
    }
  }

  /** The new plan gets `millis` to start, and as long again to warm up. Gives the stamp. */
  public long run(Cluster cluster, long millis) throws InterruptedException {
    StopPoint.abortOthers(state, job.clock());
    removeOthers(cluster, state, name, state.current);
    StateStore next = StateStore.create(state.storage);
    RunMetadata run = StateDependencies.describe(job, topology(name, next), true);
    return takeOver(
        cluster,
        next,
        run,
        "the old plan runs on",
        () -> {
          Steps starting = Steps.within(millis, next, job.clock());
          cluster.start(job.with(next, run.plan()), run.topology());
          starting.await("the new plan to compile its rules", run.tasks(), StateKey.NEW_TASK_READY);
          Steps steps = Steps.within(millis, next, job.clock());
          long stamp = StopPoint.reach(state, assignment.oldTasks(), steps).stamp();
          pass(next, stamp);
          steps.await("the new plan to warm up", run.tasks(), StateKey.NEW_TASK_WARM);
          return stamp;
        });
  }

  /**
   * The same for a run that has ended, at `point` unless that is null. The new plan's topology has
   * the very name that this was made with.
   */
  public long resume(Cluster cluster, StopPoint point, long millis) throws InterruptedException {
    StateStore next = StateStore.create(state.storage);
    RunMetadata run = StateDependencies.describe(job, name, true);
    return takeOver(
        cluster,
        next,
        run,
        "the old plan's state is as it was, so its bundle can be deployed again",
        () -> {
          for (String task : assignment.oldTasks()) {
            StateKey key = StateKey.OLD_TASK_CHECKPOINT.of(task);
            point.store().copy(key, next, key);
          }
          long stamp = point == null ? assignment.reportedUpTo() : point.stamp();
          pass(next, stamp);
          next.write(StateKey.OLD_PLAN_ENDED, true);
          cluster.start(job.with(next, run.plan()), name);
          Steps.within(millis, next, job.clock())
              .await("the new plan to warm up", run.tasks(), StateKey.NEW_TASK_WARM);
          return stamp;
        });
  }

  /** Brings the new plan up to the stamp that it gives. */
  private interface WarmUp {
    long run() throws InterruptedException;
  }

  private long takeOver(
      Cluster cluster, StateStore next, RunMetadata run, String otherwise, WarmUp warmUp)
      throws InterruptedException {
    long stamp;
    try {
      next.describe(run);
      stamp = warmUp.run();
      if (next.decide(Decision.COMMITTED) != Decision.COMMITTED) {
        throw Steps.failure("the old plan has given up waiting");
      }
    } catch (RuntimeException | InterruptedException e) {
      if (next.decide(Decision.ABORTED) == Decision.ABORTED) {
        err.println("note: the handover has failed, and " + otherwise);
        cluster.remove(run.topology());
      }
      throw e;
    }
    out.println("handed over at " + TimeParser.show(stamp) + " to " + run.topology());
    removeOthers(cluster, state, name, next);
    return stamp;
  }

  private void pass(StateStore next, long stamp) {
    // The offsets first: the logs then hold every move of the clock before them.
    state.storage.refresh();
    HandoverPoint point = assignment.handoverPoint(next, stamp, span -> offsetAt(span, stamp));
    WallClockLog.copy(state.current, next);
    next.write(StateKey.HANDOVER_POINT, point);
  }

  /** A record's time is at most `ahead` after Kafka's timestamp. */
  private long offsetAt(Span span, long stamp) {
    try (Broker.Reading broker = job.live().broker().read()) {
      return broker.offsetAt(span.partition(), stamp - job.live().aheadMillis());
    }
  }

  private static String topology(String name, StateStore plan) {
    return name + "-" + plan.number();
  }

  /**
   * Removes what earlier handovers have left running. The store of the last one that failed stays
   * until a later plan runs, so that its number is not given out again.
   */
  public static void removeOthers(Cluster cluster, StoredState state, String name, StateStore kept)
      throws InterruptedException {
    for (StateStore other : StateStore.all(state.storage)) {
      String topology = other.isCommitted() ? other.metadata().topology() : topology(name, other);
      if (!other.equals(kept) && !kept.metadata().topology().equals(topology)) {
        cluster.remove(topology);
      }
      // An old worker that outlives its topology must still find its plan replaced.
      if (other.number() < kept.number() && !other.equals(state.current)) {
        cluster.discard(other);
        other.deleteAll();
      }
    }
    state.storage.refresh();
  }
}
