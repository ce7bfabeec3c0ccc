package cepplanner.runtime.handover;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.recovery.StateDependencies;
import cepplanner.runtime.recovery.StateFolder;
import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.StateStore.Decision;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Switches a run to another plan at one stamp. Nothing of the old plan changes before one file
 * decides, so a handover that fails at any step leaves it running. {@code HandoverBarrier} has the
 * rules tasks' part.
 */
public final class Handover {
  private static final long POLL_MILLIS = 100;

  /** Puts plans on an engine, and takes them off. */
  public interface Cluster {
    void start(Job job, String topology) throws InterruptedException;

    /** Does nothing if there is no such topology. */
    void remove(String topology) throws InterruptedException;
  }

  private final PrintWriter out;
  private final PrintWriter err;
  private final StateFolder state;
  private final Job job;
  private final String name;
  private final StateAssignment assignment;
  private StateStore next;
  private long deadline;

  /** `job` must have the start of the running one. Its topology is called after `name`. */
  public Handover(PrintWriter out, PrintWriter err, StateFolder state, Job job, String name) {
    this.out = out;
    this.err = err;
    this.state = state;
    this.job = job;
    this.name = name;
    state.requireSameOrder(job);
    assignment = new StateAssignment(job, state, oldestOffsets(job.live()));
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
          "some sessions cannot be rebuilt, so their rules would miss detections; the old plan runs on",
          null,
          "keep those sessions' rules as they are, or start them empty with --accept-state-loss");
    }
  }

  /** The new plan gets `millis` to start, and as long again to warm up. Gives the stamp. */
  public long run(Cluster cluster, long millis) throws InterruptedException {
    for (StateStore other : state.current.successors()) {
      Long until = other.read(StateKey.HANDOVER_DEADLINE, Long.class);
      if ((until != null && until > job.clock().millis())
          || other.decide(Decision.ABORTED) == Decision.COMMITTED) {
        String help = "wait for its end or its --timeout";
        throw new RunFailure(
            "handover", "another handover is under way", other.folder().toString(), help);
      }
    }
    removeOthers(cluster, state, name, state.current);
    next = StateStore.create(state.root);
    RunMetadata run = StateDependencies.describe(job, topology(name, next), true);
    long stamp;
    try {
      next.describe(run);

      deadline = job.clock().millis() + millis;
      cluster.start(job.with(next, run.plan()), run.topology());
      await("the new plan to compile its rules", run.tasks(), StateKey.NEW_TASK_READY);
      deadline = job.clock().millis() + millis;
      stamp = stopOld();
      // The offsets first: the logs then hold every move of the clock before them.
      HandoverPoint point = assignment.handoverPoint(next, stamp);
      state.current.copyClockLogs(next);
      next.write(StateKey.HANDOVER_POINT, point);
      await("the new plan to warm up", run.tasks(), StateKey.NEW_TASK_WARM);
      if (next.decide(Decision.COMMITTED) != Decision.COMMITTED) {
        throw failure("the old plan has given up waiting");
      }
    } catch (RuntimeException | InterruptedException e) {
      if (next.decide(Decision.ABORTED) == Decision.ABORTED) {
        err.println("note: the handover has failed, and the old plan runs on");
        cluster.remove(run.topology());
      }
      throw e;
    }
    out.println("handed over at " + TimeParser.show(stamp) + " to " + run.topology());
    removeOthers(cluster, state, name, next);
    return stamp;
  }

  private static String topology(String name, StateStore plan) {
    return name + "-" + plan.number();
  }

  /**
   * Removes what earlier handovers have left running. The folder of the last one that failed stays
   * until a later plan runs, so that its number is not given out again.
   */
  public static void removeOthers(Cluster cluster, StateFolder state, String name, StateStore kept)
      throws InterruptedException {
    for (StateStore other : StateStore.all(state.root)) {
      if (!other.equals(kept)) {
        cluster.remove(other.isCommitted() ? other.metadata().topology() : topology(name, other));
      }
      // An old worker that outlives its topology must still find its plan replaced.
      if (other.number() < kept.number() && !other.equals(state.current)) {
        AtomicFiles.delete(other.folder());
      }
    }
  }

  private long stopOld() throws InterruptedException {
    List<String> tasks = assignment.oldTasks();
    next.write(StateKey.HANDOVER_DEADLINE, deadline);
    await("the old plan's tasks to answer", tasks, StateKey.OLD_TASK_STAMP);
    long last =
        tasks.stream()
            .mapToLong(task -> next.read(StateKey.OLD_TASK_STAMP.of(task), Long.class))
            .reduce(tasks.isEmpty() ? assignment.readUpTo() : job.start(), Math::max);
    long stamp = last + 1;
    next.write(StateKey.HANDOVER_STAMP, stamp);
    String what = "the old plan to reach the time " + TimeParser.show(stamp);
    await(what, tasks, StateKey.OLD_TASK_CHECKPOINT);
    return stamp;
  }

  private void await(String what, List<String> tasks, StateKey step) throws InterruptedException {
    while (true) {
      String failure = next.read(StateKey.HANDOVER_FAILURE, String.class);
      if (failure != null) {
        throw new RunFailure(failure);
      }
      List<String> late = tasks.stream().filter(task -> !next.has(step.of(task))).toList();
      if (late.isEmpty()) {
        return;
      }
      if (job.clock().millis() > deadline || next.decision() != null) {
        throw failure("waited in vain for " + what + ": no word from " + String.join(", ", late));
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private static RunFailure failure(String what) {
    String help =
        "every host must see the same `state` folder; see ./run status, or raise --timeout";
    return new RunFailure("handover", what, null, help);
  }
}
