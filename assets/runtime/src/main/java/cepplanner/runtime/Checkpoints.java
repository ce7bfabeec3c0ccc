package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import cepplanner.runtime.Message.Stamped;
import cepplanner.runtime.state.Snapshots;
import cepplanner.runtime.stats.Counts;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A bolt's part in an engine's checkpoints: its sessions, and what waits in its merge. */
final class Checkpoints implements Keeper {
  private static final String WAITING = "waiting-";

  private final Counts counts;
  private final Merge merge;
  private final DurableSessions sessions;
  private final Link link;
  private final long reportedBefore;
  private final Map<String, Long> expected = new HashMap<>();
  private byte[] restored;

  Checkpoints(Job job, String bolt, Counts counts, Merge merge, Consumer<byte[]> toSink) {
    this.counts = counts;
    this.merge = merge;
    sessions = new DurableSessions(job, counts);
    Receipts.Receipt last = Receipts.Stored.in(job.state()).of(bolt);
    reportedBefore = last.settled();
    long turn = last.nextTurn();
    // The engine loses no batch without restarting both ends, so none is kept.
    link =
        new Link(
            bolt,
            job.flow().batch(),
            batch -> toSink.accept(new Batch.Seal(turn, 0, sessions.settled).around(batch)));
  }

  void restore(byte[] checkpoint) {
    restored = checkpoint;
  }

  @Override
  public Link link() {
    return link;
  }

  @Override
  public List<DurableSession> open(Map<PlannedSession, Seat> seats) {
    try {
      if (restored == null) {
        for (Map.Entry<PlannedSession, Seat> seat : seats.entrySet()) {
          sessions.list.add(DurableSession.empty(seat.getValue(), seat.getKey()));
        }
      } else {
        restore(seats, Snapshots.unpack(restored));
        restored = null;
      }
    } catch (IOException e) {
      throw RunFailure.io("read", "the checkpoint of " + counts.name, e);
    }
    seats.values().forEach(seat -> seat.muting().before(reportedBefore));
    return sessions.list;
  }

  private void restore(Map<PlannedSession, Seat> seats, Map<String, byte[]> entries)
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
  byte[] save() {
    sessions.beat(sessions.stamp);
    link.flush();
    Map<String, byte[]> entries = new LinkedHashMap<>();
    merge.waiting().forEach(batch -> entries.put(WAITING + entries.size(), batch));
    return sessions.save(entries, null);
  }
}
