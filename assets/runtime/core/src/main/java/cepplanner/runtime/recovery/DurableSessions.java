package cepplanner.runtime.recovery;

import cepplanner.runtime.errors.RunFailure;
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

/** A task's sessions, which are saved and restored together. */
final class DurableSessions {
  /** `driven` is null where the engine keeps the sources' offsets. */
  record Head(int format, String plan, long stamp, SequenceTracker.Driven driven) {}

  final List<DurableSession> list = new ArrayList<>();

  /** The last that was driven. */
  long stamp = Event.REFERENCE;

  /** Every session has reported all before this time. */
  long settled = Long.MIN_VALUE;

  /** Since the last checkpoint. */
  boolean changed;

  /** The fingerprint that its checkpoints carry. */
  private final String plan;

  private final TaskMetrics metrics;

  DurableSessions(String plan, TaskMetrics metrics) {
    this.plan = plan;
    this.metrics = metrics;
  }

  void startEmpty(Map<PlannedSession, SessionContext> contexts) {
    contexts.forEach((planned, context) -> list.add(DurableSession.empty(context, planned)));
  }

  /** It leaves the contexts muted. `where` names the checkpoint in messages. */
  Head restore(
      Map<PlannedSession, SessionContext> contexts, Map<String, byte[]> checkpoint, String where)
      throws IOException {
    Head head = Json.MAPPER.readValue(checkpoint.get(CheckpointFiles.HEAD), Head.class);
    if (head.format() != RunMetadata.FORMAT || !plan.equals(head.plan())) {
      String what =
          head.format() == RunMetadata.FORMAT
              ? "this checkpoint is of another plan"
              : "this checkpoint has format " + head.format();
      throw new RunFailure(
          "state", what, where, "run the bundle that wrote it, or use an empty folder");
    }
    for (PlannedSession planned : contexts.keySet()) {
      list.add(
          DurableSession.restore(
              contexts.get(planned), planned, checkpoint, planned.id(), head.stamp()));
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
  void advanceTo(long time) {
    if (time != Event.REFERENCE) {
      Watermark watermark = new Watermark(time);
      list.forEach(session -> session.accept(watermark));
      drove(watermark);
    }
  }

  /** Call it after {@link #advanceTo}. It adds to the entries, and packs them. */
  byte[] save(Map<String, byte[]> entries, SequenceTracker.Driven driven) {
    long began = System.nanoTime();
    try {
      for (DurableSession session : list) {
        entries.putAll(session.save());
      }
    } catch (IOException | RuntimeException | StackOverflowError e) {
      String what = "a session cannot be saved: " + Json.shorten(e.toString(), 600);
      String help = "mark the fields of facts that hold services, lambdas or threads `transient`";
      throw new RunFailure("snapshot", what, metrics.name, help, e);
    }
    Head head = new Head(RunMetadata.FORMAT, plan, stamp, driven);
    byte[] packed = CheckpointFiles.pack(entries, Json.bytes(head));
    changed = false;
    metrics.snapshots++;
    metrics.snapshotBytes = packed.length;
    metrics.snapshotNanos += System.nanoTime() - began;
    return packed;
  }
}
