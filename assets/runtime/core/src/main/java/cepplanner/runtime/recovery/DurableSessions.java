package cepplanner.runtime.recovery;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.store.Checkpoints;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Watermark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOSupplier;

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

  /** `migration` is null unless the plan began by a handover. */
  void begin(Map<PlannedSession, SessionContext> contexts, StateMigration migration) {
    contexts.forEach(
        (planned, context) ->
            list.add(
                migration == null
                    ? DurableSession.empty(context, planned)
                    : migration.session(context, planned)));
  }

  /** What cannot be read now never will be. */
  static <T> T orFail(String where, IOSupplier<T> restoring) {
    try {
      return restoring.get();
    } catch (RunFailure e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      String what = "this checkpoint cannot be restored: " + RunFailure.rootCause(e);
      String help = "it has been kept; run the bundle that wrote it, or start afresh";
      throw new RunFailure("snapshot", what, where, help, e);
    }
  }

  /** It leaves the contexts muted. `where` names the checkpoint in messages. */
  Head restore(
      Map<PlannedSession, SessionContext> contexts,
      StateMigration migration,
      Map<String, byte[]> checkpoint,
      String where)
      throws IOException {
    Head head = Json.MAPPER.readValue(checkpoint.get(Checkpoints.HEAD), Head.class);
    if (head.format() != RunMetadata.FORMAT || !plan.equals(head.plan())) {
      String what =
          head.format() == RunMetadata.FORMAT
              ? "this checkpoint is of another plan"
              : "this checkpoint has format " + head.format();
      throw new RunFailure("state", what, where, "run the bundle that wrote it, or start afresh");
    }
    for (PlannedSession planned : contexts.keySet()) {
      SessionContext context = contexts.get(planned);
      if (migration == null || !migration.isAhead(planned, head.stamp())) {
        list.add(DurableSession.restore(context, planned, checkpoint, planned.id(), head.stamp()));
      } else {
        // An engine takes checkpoints while a plan warms up. It has had only reference facts.
        DurableSession waiting = migration.session(context, planned);
        list.add(waiting);
        if (!migration.keeps(planned)) {
          DurableSession.events(checkpoint, planned.id()).forEach(waiting::accept);
        }
      }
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

  /**
   * Call it after {@link #advanceTo}. It adds to the entries, and gives their packing, which any
   * thread may do.
   */
  Supplier<byte[]> save(Map<String, byte[]> entries, SequenceTracker.Driven driven) {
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
    byte[] head = Json.bytes(new Head(RunMetadata.FORMAT, plan, stamp, driven));
    changed = false;
    metrics.snapshots++;
    metrics.snapshotNanos += System.nanoTime() - began;
    return () -> Checkpoints.pack(entries, head);
  }
}
