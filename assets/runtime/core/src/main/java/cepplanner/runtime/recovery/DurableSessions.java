package cepplanner.runtime.recovery;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.store.CheckpointFiles;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Watermark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A bolt's sessions, which are saved and restored together. */
final class DurableSessions {
  /** `driven` is null where the engine keeps the sources' places. */
  record Head(int format, String plan, long stamp, SequenceTracker.Driven driven) {}

  final List<DurableSession> list = new ArrayList<>();

  /** The last that was driven. */
  long stamp = Event.REFERENCE;

  /** Every session has reported all before this time. */
  long settled = Long.MIN_VALUE;

  /** Since the last snapshot. */
  boolean changed;

  private final Job job;
  private final TaskMetrics counts;

  DurableSessions(Job job, TaskMetrics counts) {
    this.job = job;
    this.counts = counts;
  }

  /** It leaves the seats muted. `where` names the snapshot in messages. */
  Head restore(
      Map<PlannedSession, SessionContext> seats, Map<String, byte[]> snapshot, String where)
      throws IOException {
    Head head = Json.MAPPER.readValue(snapshot.get(CheckpointFiles.HEAD), Head.class);
    if (head.format() != RunMetadata.FORMAT || !job.plan().equals(head.plan())) {
      String what =
          head.format() == RunMetadata.FORMAT
              ? "this snapshot is of another plan"
              : "this snapshot has format " + head.format();
      throw new RunFailure(
          "state", what, where, "run the bundle that wrote it, or use an empty folder");
    }
    for (Map.Entry<PlannedSession, SessionContext> seat : seats.entrySet()) {
      list.add(
          DurableSession.restore(
              seat.getValue(), seat.getKey(), snapshot, seat.getKey().id(), head.stamp()));
    }
    stamp = head.stamp();
    return head;
  }

  void drove(Stamped message) {
    changed |= message.stamp() > stamp || !(message instanceof Watermark);
    stamp = Math.max(stamp, message.stamp());
    if (!(message instanceof Event)) {
      settled = Math.max(settled, message.stamp());
    }
  }

  /** Leaves no timer due, and every session at this time. */
  void beat(long time) {
    if (time != Event.REFERENCE) {
      Watermark heartbeat = new Watermark(time);
      list.forEach(session -> session.accept(heartbeat));
      drove(heartbeat);
    }
  }

  /** Call it after a beat. It adds to the entries, and packs them. */
  byte[] save(Map<String, byte[]> entries, SequenceTracker.Driven driven) {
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
        CheckpointFiles.pack(
            entries, Json.bytes(new Head(RunMetadata.FORMAT, job.plan(), stamp, driven)));
    changed = false;
    counts.snapshots++;
    counts.snapshotBytes = packed.length;
    counts.snapshotNanos += System.nanoTime() - began;
    return packed;
  }
}
