package cepplanner.runtime.recovery;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.recovery.Acknowledgements.Acknowledgement;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.store.Checkpoints;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.OrderedMerge;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A task's part in an engine's checkpoints: its sessions, and what waits in its merge. */
public final class EngineRecovery extends DurableRecovery {
  private static final String WAITING = "waiting-";

  private final OrderedMerge merge;
  private final BatchSender sender;
  private final long turn;

  /** Null once it is restored, and at the first start. */
  private byte[] restored;

  /** What it leaves to a plan that takes over, once so many batches are stored; or null. */
  private byte[] inheritance;

  private long awaited;

  public EngineRecovery(
      Job job,
      String task,
      TaskMetrics metrics,
      OrderedMerge merge,
      Iterable<byte[]> checkpoints,
      Consumer<byte[]> toSink) {
    super(job, task, metrics);
    checkpoints.forEach(checkpoint -> restored = checkpoint);
    this.merge = merge;
    turn = earlier.nextTurn(job.clock());
    // The engine loses no batch without restarting both ends, so none is kept. A seal
    // claims none to be stored, so that the sink admits nothing after one that it failed to write.
    sender =
        job.sender(
            task, batch -> toSink.accept(new Batch.Seal(turn, 0, sessions.settled).around(batch)));
  }

  @Override
  public BatchSender sender() {
    return sender;
  }

  @Override
  void restore(Map<PlannedSession, SessionContext> contexts, StateMigration migration) {
    if (restored == null) {
      sessions.begin(contexts, migration);
      return;
    }
    Map<String, byte[]> entries =
        DurableSessions.orFail(metrics.name, () -> Checkpoints.unpack(restored));
    restored = null;
    DurableSessions.orFail(
        metrics.name, () -> sessions.restore(contexts, migration, entries, metrics.name));
    entries.keySet().stream()
        .filter(name -> name.startsWith(WAITING))
        .forEach(name -> merge.add(new Batch(entries.get(name))));
  }

  /** What it detects on the way is sent, so call it before the checkpoint's barrier is. */
  public byte[] save() {
    sessions.advanceTo(sessions.stamp);
    sender.flush();
    Map<String, byte[]> entries = new LinkedHashMap<>();
    merge.waiting().forEach(batch -> entries.put(WAITING + entries.size(), batch));
    Supplier<byte[]> packing = sessions.save(entries, null);
    long began = System.nanoTime();
    byte[] packed = packing.get();
    metrics.snapshotNanos += System.nanoTime() - began;
    metrics.snapshotBytes = packed.length;
    return packed;
  }

  @Override
  void saveForHeir(long time) {
    sessions.advanceTo(time);
    inheritance = sessions.save(new LinkedHashMap<>(), null).get();
    sender.sendBatch();
    awaited = sender.batches();
  }

  @Override
  void heed(Acknowledgement acknowledgement) {
    if (inheritance != null
        && acknowledgement.turn() == turn
        && acknowledgement.next() >= awaited) {
      if (heir() != null) {
        store.storage().write(heir().key(StateKey.OLD_TASK_CHECKPOINT.of(task)), inheritance);
      }
      inheritance = null;
    }
  }
}
