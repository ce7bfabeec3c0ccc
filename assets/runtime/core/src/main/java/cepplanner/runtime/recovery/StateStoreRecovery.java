package cepplanner.runtime.recovery;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Interval;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.recovery.Acknowledgements.Acknowledgement;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.store.Checkpoints;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Warning;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Keeps one task's checkpoints in the state store, apart from all other tasks. One counts once the
 * sink has stored all before it.
 */
public final class StateStoreRecovery extends DurableRecovery {
  private static final long FULL_PAUSE_NANOS = 20_000_000;

  /** A checkpoint of more bytes is packed and written on a thread of its own. */
  private static final long LARGE_BYTES = 1 << 20;

  /** A task works at least so many times as long as its last snapshot held it up. */
  private static final long WORK_PER_PAUSE = 9;

  private final ResendBuffer unacknowledged;
  private final BatchSender sender;
  private Interval saves;
  private Checkpoints checkpoints;
  private SequenceTracker sequences;

  /** The writing of a checkpoint that does not count yet, which gives its size; or null. */
  private CompletableFuture<Integer> prepared;

  /** That checkpoint waits for so many batches to be stored. */
  private long awaited;

  public StateStoreRecovery(Job job, String task, TaskMetrics metrics, Consumer<byte[]> toSink) {
    super(job, task, metrics);
    unacknowledged = new ResendBuffer(earlier, job.clock(), () -> sessions.settled, toSink);
    sender = job.sender(task, unacknowledged);
  }

  @Override
  public BatchSender sender() {
    return sender;
  }

  @Override
  void restore(Map<PlannedSession, SessionContext> contexts, StateMigration migration) {
    checkpoints = new Checkpoints(store, task);
    SequenceTracker.Driven driven = null;
    for (StateKey key : checkpoints.newestFirst()) {
      Map<String, byte[]> entries = unlessDamaged(key);
      if (entries != null) {
        String where = store.place(key);
        driven =
            DurableSessions.orFail(
                    where, () -> sessions.restore(contexts, migration, entries, where))
                .driven();
        break;
      }
    }
    if (driven == null) {
      sessions.begin(contexts, migration);
    }
    sequences =
        new SequenceTracker(store, task, driven == null ? new SequenceTracker.Driven() : driven);
    restartSaves(0);
  }

  private Map<String, byte[]> unlessDamaged(StateKey key) {
    try {
      return Checkpoints.read(store, key);
    } catch (IOException | IllegalArgumentException e) {
      String what = "this checkpoint is damaged, so the task goes further back: " + e;
      sender.send(
          new Warning(RunFailure.message("warning", "snapshot", what, store.place(key), null)));
      checkpoints.setAside(key);
      return null;
    }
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
  public long limit() {
    return unacknowledged.isFull() ? Long.MIN_VALUE : super.limit();
  }

  @Override
  public boolean maintain(Long reached) {
    if (unacknowledged.isFull()) {
      // Not for long: an engine may pass on what was sent only between calls.
      LockSupport.parkNanos(FULL_PAUSE_NANOS);
    }
    boolean hasTakenOver = super.maintain(reached);
    metrics.recovering |= sequences.hasGap() && sessions.stamp != Event.REFERENCE;
    if (saves.isOver(job.clock().millis())) {
      saveIfFree();
    }
    return hasTakenOver;
  }

  @Override
  void heed(Acknowledgement acknowledgement) {
    unacknowledged.heed(acknowledgement);
    if (prepared != null && prepared.isDone() && unacknowledged.stored() >= awaited) {
      awaitPrepared();
      StateKey key = checkpoints.commit();
      if (heir() != null) {
        store.copy(key, heir(), StateKey.OLD_TASK_CHECKPOINT.of(task));
      }
    }
  }

  private void awaitPrepared() {
    CompletableFuture<Integer> writing = prepared;
    prepared = null;
    try {
      metrics.snapshotBytes = writing.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RunFailure failure ? failure : e;
    }
  }

  /** A later batch shows the sink that one is lost. */
  @Override
  public void remind() {
    super.remind();
    heed(Acknowledgements.Stored.in(store).of(task));
    if (!unacknowledged.isEmpty()) {
      sender.sendBatch();
    }
  }

  @Override
  public boolean finish() {
    saveIfFree();
    return prepared == null;
  }

  /** Sessions that still warm up are not saved. */
  private void saveIfFree() {
    if (sessions.changed
        && sessions.stamp != Event.REFERENCE
        && prepared == null
        && sessions.stamp >= wholeFrom) {
      save(sessions.stamp);
    }
  }

  @Override
  void saveForHeir(long time) {
    if (prepared != null) {
      awaitPrepared();
    }
    save(time);
  }

  private void save(long time) {
    long began = job.clock().millis();
    sessions.advanceTo(time);
    Map<String, byte[]> entries = new LinkedHashMap<>();
    Supplier<byte[]> packing = sessions.save(entries, sequences.driven);
    boolean isLarge = entries.values().stream().mapToLong(each -> each.length).sum() > LARGE_BYTES;
    long saved = System.nanoTime();
    prepared =
        CompletableFuture.supplyAsync(
            () -> {
              byte[] packed = packing.get();
              checkpoints.prepare(packed);
              return packed.length;
            },
            isLarge ? work -> new Thread(work, "cep-checkpoint").start() : Runnable::run);
    sender.sendBatch();
    awaited = sender.batches();
    metrics.snapshotNanos += System.nanoTime() - saved;
    restartSaves(isLarge ? job.clock().millis() - began : 0);
  }

  private void restartSaves(long pauseMillis) {
    saves = new Interval(Math.max(job.settings().snapshotMillis(), WORK_PER_PAUSE * pauseMillis));
    saves.restart(job.clock().millis());
  }
}
