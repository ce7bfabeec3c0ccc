package cepplanner.runtime.recovery;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Interval;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.session.Session;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.CheckpointFiles;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Warning;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Keeps one task's checkpoints in the state store, apart from all other tasks. One counts once the
 * sink has stored all before it.
 */
public final class StateStoreRecovery implements Recovery {
  private static final long FULL_PAUSE_NANOS = 20_000_000;

  private final Job job;
  private final StateStore store;
  private final String task;
  private final TaskMetrics metrics;
  private final DurableSessions sessions;
  private final ResendBuffer unacknowledged;
  private final BatchSender sender;
  private final Interval polls;
  private final Interval saves;
  private CheckpointFiles checkpoints;
  private SequenceTracker sequences;
  private HandoverBarrier barrier;

  /** The first time whose detections are news. */
  private long mutedBefore;

  /** From this stamp on the sessions hold all that they inherit. */
  private long wholeFrom = Long.MIN_VALUE;

  /** The prepared checkpoint waits for so many batches to be stored; `heir` gets a copy. */
  private long awaited;

  private StateStore heir;
  private boolean warm;

  public StateStoreRecovery(Job job, String task, TaskMetrics metrics, Consumer<byte[]> toSink) {
    this.job = job;
    this.task = task;
    this.metrics = metrics;
    store = job.stateStore();
    polls = new Interval(job.settings().pollMillis());
    saves = new Interval(job.settings().snapshotMillis());
    sessions = new DurableSessions(job.plan(), metrics);
    Acknowledgements.Acknowledgement last = Acknowledgements.Stored.in(store).of(task);
    mutedBefore = last.settled();
    unacknowledged = new ResendBuffer(last, job.clock(), () -> sessions.settled, toSink);
    sender = job.sender(task, unacknowledged);
  }

  @Override
  public BatchSender sender() {
    return sender;
  }

  @Override
  public List<DurableSession> open(Map<PlannedSession, SessionContext> contexts) {
    HandoverPoint point = store.read(StateKey.HANDOVER_POINT, HandoverPoint.class);
    if (point == null && store.metadata().follows()) {
      store.post(StateKey.NEW_TASK_READY.of(task), true);
      return null;
    }
    AtomicFiles.delete(store.path(StateKey.FAILED.of(task)));
    checkpoints = new CheckpointFiles(store, task);
    if (checkpoints.newestFirst().stream().noneMatch(file -> restore(file, contexts))) {
      begin(contexts, point);
    }
    wholeFrom = point == null ? wholeFrom : point.stamp();
    mutedBefore = Math.max(mutedBefore, wholeFrom);
    contexts.values().forEach(context -> context.muting().before(mutedBefore));
    barrier = new HandoverBarrier(store, task, job.clock(), point == null ? null : point.stamp());
    pollBarrier();
    saves.restart(job.clock().millis());
    polls.restart(job.clock().millis());
    return sessions.list;
  }

  /**
   * A task that catches up has reported further than it has driven, and no new plan may repeat
   * that.
   */
  private void pollBarrier() {
    barrier.poll(Math.max(sessions.stamp, mutedBefore));
  }

  private boolean restore(Path file, Map<PlannedSession, SessionContext> contexts) {
    try {
      var head = sessions.restore(contexts, CheckpointFiles.read(file), file.toString());
      sequences = new SequenceTracker(store, task, head.driven());
      return true;
    } catch (RunFailure e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      sessions.list.forEach(Session::close);
      sessions.list.clear();
      String what =
          "this checkpoint cannot be read, so the task goes further back: "
              + RunFailure.rootCause(e);
      sender.send(
          new Warning(RunFailure.message("warning", "snapshot", what, file.toString(), null)));
      checkpoints.setAside(file);
      return false;
    }
  }

  private void begin(Map<PlannedSession, SessionContext> contexts, HandoverPoint point) {
    if (point == null) {
      sessions.startEmpty(contexts);
    } else {
      StateMigration migration = new StateMigration(job.bundle(), store, point);
      contexts.forEach(
          (planned, context) -> sessions.list.add(migration.session(context, planned)));
    }
    sequences = new SequenceTracker(store, task, new SequenceTracker.Driven());
  }

  @Override
  public boolean admits(Batch batch) {
    return sequences.admits(batch, job.clock());
  }

  @Override
  public boolean isNew(Stamped message) {
    return sequences.isNew(message);
  }

  @Override
  public void drove(Stamped message) {
    sessions.drove(message);
  }

  @Override
  public long limit() {
    return unacknowledged.isFull() ? Long.MIN_VALUE : barrier.limit();
  }

  @Override
  public boolean maintain(Long reached) {
    boolean incoming = barrier.isIncoming();
    if (reached != null && reached == barrier.limit() && reached != Long.MIN_VALUE) {
      stopAt(reached);
    }
    if (unacknowledged.isFull()) {
      // Not for long: an engine may pass on what was sent only between calls.
      LockSupport.parkNanos(FULL_PAUSE_NANOS);
    }
    long now = job.clock().millis();
    if (polls.restartIfOver(now)) {
      readAcknowledgement();
      pollBarrier();
    }
    metrics.recovering =
        (sequences.hasGap() && sessions.stamp != Event.REFERENCE) || sessions.stamp < mutedBefore;
    if (saves.isOver(now)) {
      saveIfFree();
    }
    return incoming && !barrier.isIncoming();
  }

  private void stopAt(long limit) {
    if (barrier.isIncoming() && !warm) {
      warm = true;
      sessions.advanceTo(limit - 1);
      store.post(StateKey.NEW_TASK_WARM.of(task), true);
    } else if (!barrier.isIncoming() && !barrier.successor().equals(heir)) {
      save(limit - 1);
      heir = barrier.successor();
    }
  }

  private void readAcknowledgement() {
    unacknowledged.heed(Acknowledgements.Stored.in(store).of(task));
    if (checkpoints != null && checkpoints.isPrepared() && unacknowledged.stored() >= awaited) {
      Path file = checkpoints.commit();
      if (heir != null && heir.equals(barrier.successor())) {
        AtomicFiles.copy(file, heir.path(StateKey.OLD_TASK_CHECKPOINT.of(task)));
      }
    }
  }

  /** A later batch shows the sink that one is lost. */
  @Override
  public void remind() {
    if (metrics.failure != null && !store.has(StateKey.FAILED.of(task))) {
      store.post(StateKey.FAILED.of(task), metrics.failure);
    }
    readAcknowledgement();
    if (!unacknowledged.isEmpty()) {
      sender.sendBatch();
    }
  }

  @Override
  public boolean finish() {
    saveIfFree();
    return !checkpoints.isPrepared();
  }

  /** Sessions that still warm up cannot be saved. */
  private void saveIfFree() {
    if (sessions.changed
        && sessions.stamp != Event.REFERENCE
        && !checkpoints.isPrepared()
        && sessions.stamp >= wholeFrom) {
      save(sessions.stamp);
    }
  }

  private void save(long time) {
    sessions.advanceTo(time);
    byte[] packed = sessions.save(new LinkedHashMap<>(), sequences.driven);
    long began = System.nanoTime();
    checkpoints.prepare(packed);
    sender.sendBatch();
    awaited = sender.batches();
    saves.restart(job.clock().millis());
    metrics.snapshotNanos += System.nanoTime() - began;
  }
}
