package cepplanner.runtime.handover;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.recovery.StateDependencies;
import cepplanner.runtime.recovery.StateFolder;
import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.Generation;
import cepplanner.runtime.store.Generation.Decision;
import cepplanner.runtime.store.HandoverBarrier;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.WallClockLog;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.util.List;

/**
 * Switches a run to another plan at one stamp. Nothing of the old plan changes before one file
 * decides, so a handover that fails at any step leaves it running. {@link HandoverBarrier} has the
 * bolts' part.
 */
public final class Handover {
  private static final long LOOK_MILLIS = 100;

  /** Takes plans off an engine. */
  public interface Remover {
    /** Does nothing if there is no such topology. */
    void remove(String topology) throws InterruptedException;
  }

  /** Also puts them on. */
  public interface Cluster extends Remover {
    void start(Job job, String topology) throws InterruptedException;
  }

  private final PrintWriter out;
  private final PrintWriter err;
  private final StateFolder state;
  private final Job job;
  private final String name;
  private final StateAssignment succession;
  private Generation next;
  private long deadline;

  /** `job` must have the start of the running one. Its topology is called after `name`. */
  public Handover(PrintWriter out, PrintWriter err, StateFolder state, Job job, String name) {
    this.out = out;
    this.err = err;
    this.state = state;
    this.job = job;
    this.name = name;
    state.requireSameOrder(job);
    succession =
        new StateAssignment(
            job, state.current, state.run, StateDependencies.describe(job, name, true));
  }

  /**
   * Says what becomes of each session, and fails if state would be lost against the user's will.
   */
  public void check(boolean acceptsLoss) {
    succession.print(out);
    if (succession.losesState() && !acceptsLoss) {
      throw new RunFailure(
          "state-loss",
          "some sessions cannot be rebuilt, so their rules would miss detections; the old plan runs on",
          null,
          "keep those sessions' rules as they are, or start them empty with --accept-state-loss");
    }
  }

  /** The new plan gets `millis` to start, and as long again to warm up. Gives the stamp. */
  public long run(Cluster cluster, long millis) throws InterruptedException {
    for (Generation other : state.current.successors()) {
      Long until = AtomicFiles.read(other.step(HandoverBarrier.REQUEST), Long.class);
      if ((until != null && until > System.currentTimeMillis())
          || other.decide(Decision.ABORTED) == Decision.COMMITTED) {
        throw new RunFailure(
            "handover",
            "another handover is under way",
            other.folder().toString(),
            "wait for its end or its --timeout");
      }
    }
    removeOthers(cluster, state, name, state.current);
    next = Generation.create(state.root);
    RunMetadata run = StateDependencies.describe(job, topology(name, next), true);
    long stamp;
    try {
      next.describe(run);
      job.keepIn(next, run);
      deadline = System.currentTimeMillis() + millis;
      cluster.start(job, run.topology());
      await("the new plan to compile its rules", run.bolts(), HandoverBarrier.READY);
      deadline = System.currentTimeMillis() + millis;
      stamp = stopOld();
      AtomicFiles.store(next.step(HandoverPoint.FILE), Json.bytes(seed(stamp)));
      await("the new plan to warm up", run.bolts(), HandoverBarrier.WARM);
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

  private static String topology(String name, Generation plan) {
    return name + "-" + plan.number();
  }

  /**
   * Removes what earlier handovers have left running. The folder of the last one that failed stays
   * until a later plan runs, so that its number is not given out again.
   */
  public static void removeOthers(Remover cluster, StateFolder state, String name, Generation kept)
      throws InterruptedException {
    for (Generation other : Generation.all(state.root)) {
      if (!other.equals(kept)) {
        cluster.remove(other.isCommitted() ? other.run().topology() : topology(name, other));
      }
      // An old worker that outlives its topology must still find its plan replaced.
      if (other.number() < kept.number() && !other.equals(state.current)) {
        AtomicFiles.delete(other.folder());
      }
    }
  }

  private long stopOld() throws InterruptedException {
    List<String> bolts = succession.bolts();
    AtomicFiles.store(next.step(HandoverBarrier.REQUEST), Json.bytes(deadline));
    await("the old plan's bolts to answer", bolts, HandoverBarrier.AT);
    long stamp =
        1
            + bolts.stream()
                .mapToLong(
                    bolt -> AtomicFiles.read(next.step(bolt + HandoverBarrier.AT), Long.class))
                .reduce(bolts.isEmpty() ? succession.readUpTo() : job.start(), Math::max);
    AtomicFiles.store(next.step(HandoverBarrier.STAMP), Json.bytes(stamp));
    await(
        "the old plan to reach the time " + TimeParser.show(stamp),
        bolts,
        HandoverBarrier.SNAPSHOT);
    return stamp;
  }

  /** The places first: the logs then hold every move of the clock before them. */
  private HandoverPoint seed(long stamp) {
    HandoverPoint seed = succession.seed(next, stamp);
    AtomicFiles.list(state.current.folder(), WallClockLog.FILES)
        .forEach(
            log ->
                AtomicFiles.store(next.file(log.getFileName().toString()), AtomicFiles.bytes(log)));
    return seed;
  }

  private void await(String what, List<String> bolts, String sign) throws InterruptedException {
    while (true) {
      String failure = AtomicFiles.read(next.step(HandoverBarrier.FAILURE), String.class);
      if (failure != null) {
        throw new RunFailure(failure);
      }
      List<String> late =
          bolts.stream().filter(bolt -> !Files.exists(next.step(bolt + sign))).toList();
      if (late.isEmpty()) {
        return;
      }
      if (System.currentTimeMillis() > deadline || next.decision() != null) {
        throw failure("waited in vain for " + what + ": no word from " + String.join(", ", late));
      }
      Thread.sleep(LOOK_MILLIS);
    }
  }

  private static RunFailure failure(String what) {
    return new RunFailure(
        "handover",
        what,
        null,
        "every host must see the same `state` folder; see ./run status, or raise --timeout");
  }
}
