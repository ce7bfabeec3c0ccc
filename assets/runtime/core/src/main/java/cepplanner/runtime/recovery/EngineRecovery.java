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
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A bolt's part in an engine's checkpoints: its sessions, and what waits in its merge. */
public final class EngineRecovery implements Recovery {
  private static final String WAITING = "waiting-";

  private final TaskMetrics counts;
  private final OrderedMerge merge;
  private final DurableSessions sessions;
  private final BatchSender link;
  private final long reportedBefore;
  private final Map<String, Long> expected = new HashMap<>();
  private byte[] restored;

  public EngineRecovery(
      Job job, String bolt, TaskMetrics counts, OrderedMerge merge, Consumer<byte[]> toSink) {
    this.counts = counts;
    this.merge = merge;
    sessions = new DurableSessions(job, counts);
    Acknowledgements.Receipt last = Acknowledgements.Stored.in(job.state()).of(bolt);
    reportedBefore = last.settled();
    long turn = last.nextTurn();
    // The engine loses no batch without restarting both ends, so none is kept.
    link =
        new BatchSender(
            bolt,
            job.flow().batch(),
            batch -> toSink.accept(new Batch.Seal(turn, 0, sessions.settled).around(batch)));
  }

  public void restore(byte[] checkpoint) {
    restored = checkpoint;
  }

  @Override
  public BatchSender link() {
    return link;
  }

  @Override
  public List<DurableSession> open(Map<PlannedSession, SessionContext> seats) {
    try {
      if (restored == null) {
        for (Map.Entry<PlannedSession, SessionContext> seat : seats.entrySet()) {
          sessions.list.add(DurableSession.empty(seat.getValue(), seat.getKey()));
        }
      } else {
        restore(seats, CheckpointFiles.unpack(restored));
        restored = null;
      }
    } catch (IOException e) {
      throw RunFailure.io("read", "the checkpoint of " + counts.name, e);
    }
    seats.values().forEach(seat -> seat.muting().before(reportedBefore));
    return sessions.list;
  }

  private void restore(Map<PlannedSession, SessionContext> seats, Map<String, byte[]> entries)
      throws IOException {
    sessions.restore(seats, entries, counts.name);
    entries.forEach(
        (name, bytes) -> {
          if (name.startsWith(WAITING)) {
            merge.add(new Batch(bytes));
          }
        });
  }

  @Override
  public boolean admits(Batch batch) {
    batch.checkNumber(counts.name, expected);
    return true;
  }

  @Override
  public void drove(Stamped message) {
    sessions.drove(message);
    counts.recovering = sessions.stamp < reportedBefore;
  }

  /** What it detects on the way is sent, so call it before the checkpoint's barrier is. */
  public byte[] save() {
    sessions.beat(sessions.stamp);
    link.flush();
    Map<String, byte[]> entries = new LinkedHashMap<>();
    merge.waiting().forEach(batch -> entries.put(WAITING + entries.size(), batch));
    return sessions.save(entries, null);
  }
}
