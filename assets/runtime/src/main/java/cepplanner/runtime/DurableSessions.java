package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Heartbeat;
import cepplanner.runtime.Message.Stamped;
import cepplanner.runtime.state.RunRecord;
import cepplanner.runtime.state.Snapshots;
import cepplanner.runtime.stats.Counts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A bolt's sessions, which are saved and restored together. */
final class DurableSessions {
  /** `driven` is null where the engine keeps the sources' places. */
  record Head(int format, String plan, long stamp, Intake.Driven driven) {}

  final List<DurableSession> list = new ArrayList<>();

  /** The last that was driven. */
  long stamp = Event.REFERENCE;

  /** Every session has reported all before this time. */
  long settled = Long.MIN_VALUE;

  /** Since the last snapshot. */
  boolean changed;

  private final Job job;
  private final Counts counts;

  DurableSessions(Job job, Counts counts) {
    this.job = job;
    this.counts = counts;
  }

  /** It leaves the seats muted. `where` names the snapshot in messages. */
  Head restore(Map<PlannedSession, Seat> seats, Map<String, byte[]> snapshot, String where)
      throws IOException {
    Head head = Json.MAPPER.readValue(snapshot.get(Snapshots.HEAD), Head.class);
    if (head.format() != RunRecord.FORMAT || !job.plan().equals(head.plan())) {
      String what =
          head.format() == RunRecord.FORMAT
              ? "this snapshot is of another plan"
              : "this snapshot has format " + head.format();
      throw new RunFailure(
          "state", what, where, "run the bundle that wrote it, or use an empty folder");
    }
    for (Map.Entry<PlannedSession, Seat> seat : seats.entrySet()) {
      list.add(
          DurableSession.restore(
              seat.getValue(), seat.getKey(), snapshot, seat.getKey().id(), head.stamp()));
    }
    stamp = head.stamp();
    return head;
  }

  void drove(Stamped message) {
    changed |= message.stamp() > stamp || !(message instanceof Heartbeat);
    stamp = Math.max(stamp, message.stamp());
    if (!(message instanceof Event)) {
      settled = Math.max(settled, message.stamp());
    }
  }

  /** Leaves no timer due, and every session at this time. */
  void beat(long time) {
    if (time != Event.REFERENCE) {
      Heartbeat heartbeat = new Heartbeat(time);
      list.forEach(session -> session.accept(heartbeat));
      drove(heartbeat);
    }
  }

  /** Call it after a beat. It adds to the entries, and packs them. */
  byte[] save(Map<String, byte[]> entries, Intake.Driven driven) {
    long began = System.nanoTime();
    try {
      for (DurableSession session : list) {
        entries.putAll(session.save());
      }
    } catch (IOException | RuntimeException | StackOverflowError e) {
      String what = "a session cannot be saved: " + Json.shorten(e.toString(), 600);
      throw new RunFailure(
          "snapshot",
          what,
          counts.name,
          "mark the fields of facts that hold services, lambdas or threads `transient`");
    }
    byte[] packed =
        Snapshots.pack(entries, Json.bytes(new Head(RunRecord.FORMAT, job.plan(), stamp, driven)));
    changed = false;
    counts.snapshots++;
    counts.snapshotBytes = packed.length;
    counts.snapshotNanos += System.nanoTime() - began;
    return packed;
  }
}
