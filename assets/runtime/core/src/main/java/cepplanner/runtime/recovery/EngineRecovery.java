package cepplanner.runtime.recovery;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.store.CheckpointFiles;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.OrderedMerge;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A task's part in an engine's checkpoints: its sessions, and what waits in its merge. */
public final class EngineRecovery implements Recovery {
  private static final String WAITING = "waiting-";

  private final TaskMetrics metrics;
  private final OrderedMerge merge;
  private final DurableSessions sessions;
  private final BatchSender sender;
  private final long reportedBefore;

  /** Null once it is restored, and at the first start. */
  private byte[] restored;

  public EngineRecovery(
      Job job,
      String task,
      TaskMetrics metrics,
      OrderedMerge merge,
      Iterable<byte[]> checkpoints,
      Consumer<byte[]> toSink) {
    checkpoints.forEach(checkpoint -> restored = checkpoint);
    this.metrics = metrics;
    this.merge = merge;
    sessions = new DurableSessions(job.plan(), metrics);
    Acknowledgements.Acknowledgement last = Acknowledgements.Stored.in(job.stateStore()).of(task);
    reportedBefore = last.settled();
    long turn = last.nextTurn(job.clock());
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
  public List<DurableSession> open(Map<PlannedSession, SessionContext> contexts) {
    if (restored == null) {
      sessions.startEmpty(contexts);
    } else {
      RunFailure.tryRun("read", "the checkpoint of " + metrics.name, () -> restore(contexts));
    }
    contexts.values().forEach(context -> context.muting().before(reportedBefore));
    return sessions.list;
  }

  private void restore(Map<PlannedSession, SessionContext> contexts) throws IOException {
    Map<String, byte[]> entries = CheckpointFiles.unpack(restored);
    restored = null;
    sessions.restore(contexts, entries, metrics.name);
    entries.keySet().stream()
        .filter(name -> name.startsWith(WAITING))
        .forEach(name -> merge.add(new Batch(entries.get(name))));
  }

  @Override
  public void drove(Stamped message) {
    sessions.drove(message);
    metrics.recovering = sessions.stamp < reportedBefore;
  }

  /** What it detects on the way is sent, so call it before the checkpoint's barrier is. */
  public byte[] save() {
    sessions.advanceTo(sessions.stamp);
    sender.flush();
    Map<String, byte[]> entries = new LinkedHashMap<>();
    merge.waiting().forEach(batch -> entries.put(WAITING + entries.size(), batch));
    return sessions.save(entries, null);
  }
}
