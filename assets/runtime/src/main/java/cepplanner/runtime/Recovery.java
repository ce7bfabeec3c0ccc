package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Heartbeat;
import cepplanner.runtime.Message.Stamped;
import cepplanner.runtime.Message.Warning;
import cepplanner.runtime.state.Disk;
import cepplanner.runtime.state.Generation;
import cepplanner.runtime.state.RunRecord;
import cepplanner.runtime.state.Seed;
import cepplanner.runtime.state.Snapshots;
import cepplanner.runtime.stats.Counts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Takes and restores one bolt's snapshots. One counts once the sink has stored all before it. */
final class Recovery {
  private static final long FULL_PAUSE_NANOS = 20_000_000;

  private record Head(int format, String plan, long stamp, Intake.Driven driven) {}

  /** To the sink. */
  final Link link;

  private final Job job;
  private final Generation state;
  private final String bolt;
  private final Counts counts;
  private final Outbox outbox;
  private final long reportedBefore;
  private final List<DurableSession> sessions = new ArrayList<>();
  private Snapshots snapshots;
  private Intake intake;
  private Gate gate;

  /** The last that was driven, and the first whose detections are news. */
  private long stamp = Event.REFERENCE;

  private long mutedBefore;
  private long looked;
  private long saved;

  /** The prepared snapshot waits for so many batches to be stored; `heir` gets a copy. */
  private long awaited;

  private Generation heir;
  private boolean changed;
  private boolean warm;

  Recovery(Job job, String bolt, Counts counts, Consumer<byte[]> toSink) {
    this.job = job;
    this.bolt = bolt;
    this.counts = counts;
    state = job.state();
    Receipts.Receipt last = Receipts.Stored.in(state).of(bolt);
    reportedBefore = last.settled();
    outbox = new Outbox(last, toSink);
    link = new Link(bolt, job.flow().batch(), outbox);
  }

  /** The sessions of these seats; null while the plan waits for the one before it to stop. */
  List<DurableSession> open(Map<PlannedSession, Seat> seats) {
    RunRecord run = state.run();
    Seed seed = Seed.of(state);
    if (run.follows() && seed == null) {
      Disk.post(state.step(bolt + Gate.READY), true);
      return null;
    }
    snapshots = new Snapshots(state, bolt);
    if (snapshots.newestFirst().stream().noneMatch(file -> restore(file, seats))) {
      begin(seats, seed);
    }
    mutedBefore = Math.max(reportedBefore, seed == null ? Long.MIN_VALUE : seed.stamp());
    seats.values().forEach(seat -> seat.muting().before(mutedBefore));
    gate = new Gate(state, bolt, seed == null ? null : seed.stamp());
    gate.look(stamp);
    saved = System.nanoTime();
    looked = saved;
    return sessions;
  }

  private boolean restore(Path file, Map<PlannedSession, Seat> seats) {
    try {
      Map<String, byte[]> snapshot = Snapshots.read(file);
      Head head = Json.MAPPER.readValue(snapshot.get(Snapshots.HEAD), Head.class);
      if (head.format() != RunRecord.FORMAT || !job.plan().equals(head.plan())) {
        String what =
            head.format() == RunRecord.FORMAT
                ? "this snapshot is of another plan"
                : "this snapshot has format " + head.format();
        throw new RunFailure(
            "state", what, file.toString(), "run the bundle that wrote it, or use an empty folder");
      }
      for (Map.Entry<PlannedSession, Seat> seat : seats.entrySet()) {
        sessions.add(
            DurableSession.restore(
                seat.getValue(), seat.getKey(), snapshot, seat.getKey().id(), head.stamp()));
      }
      intake = new Intake(state, bolt, head.driven());
      stamp = head.stamp();
      return true;
    } catch (RunFailure e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      sessions.forEach(Session::close);
      sessions.clear();
      String what =
          "this snapshot cannot be read, so the bolt goes further back: " + RunFailure.rootCause(e);
      link.send(
          new Warning(RunFailure.message("warning", "snapshot", what, file.toString(), null)));
      // It must not push out the sound one before it.
      Disk.store(file.resolveSibling("damaged"), Disk.bytes(file));
      Disk.delete(file);
      return false;
    }
  }

  private void begin(Map<PlannedSession, Seat> seats, Seed seed) {
    Inheritance inheritance = new Inheritance(job, seed);
    try {
      for (Map.Entry<PlannedSession, Seat> seat : seats.entrySet()) {
        sessions.add(
            seed == null
                ? DurableSession.empty(seat.getValue(), seat.getKey())
                : inheritance.session(seat.getValue(), seat.getKey()));
      }
    } catch (IOException e) {
      throw RunFailure.io("read the old plan's snapshots in", state.step(""), e);
    }
    intake = new Intake(state, bolt, new Intake.Driven());
  }

  boolean admits(Batch batch) {
    return intake.admits(batch);
  }

  /** Says whether the message is to be driven. Call {@link #drove} after that. */
  boolean isNew(Stamped message) {
    return intake.isNew(message);
  }

  void drove(Stamped message) {
    changed |= message.stamp() > stamp || !(message instanceof Heartbeat);
    stamp = Math.max(stamp, message.stamp());
    if (!(message instanceof Event)) {
      outbox.settle(stamp);
    }
  }

  /** Only stamps below it may be driven just now. */
  long limit() {
    return outbox.isFull() ? Long.MIN_VALUE : gate.limit();
  }

  /** Whether its plan has yet to take over from another. */
  boolean isIncoming() {
    return gate == null || gate.isIncoming();
  }

  /**
   * Does what is due between messages.
   *
   * @param reached the limit below which all has been driven, or null
   */
  void keep(Long reached) {
    if (reached != null && reached == gate.limit() && reached != Long.MIN_VALUE) {
      stopAt(reached);
    }
    if (outbox.isFull()) {
      // Not for long: an engine may pass on what was sent only between calls.
      LockSupport.parkNanos(FULL_PAUSE_NANOS);
    }
    long now = System.nanoTime();
    if (now - looked >= job.settings().lookNanos()) {
      looked = now;
      hearSink();
      gate.look(stamp);
    }
    counts.recovering = intake.hasGap() && stamp != Event.REFERENCE || stamp < mutedBefore;
    if (now - saved >= job.settings().snapshotMillis() * 1_000_000) {
      saveIfFree();
    }
  }

  private void stopAt(long limit) {
    if (gate.isIncoming() && !warm) {
      warm = true;
      beat(limit - 1);
      Disk.post(state.step(bolt + Gate.WARM), true);
    } else if (!gate.isIncoming() && !gate.successor().equals(heir)) {
      beat(limit - 1);
      save();
      heir = gate.successor();
    }
  }

  /** Also for a bolt that has ended, whose last messages may be lost. */
  void hearSink() {
    outbox.heed(Receipts.Stored.in(state).of(bolt));
    if (snapshots != null && snapshots.isPrepared() && outbox.stored() >= awaited) {
      Path file = snapshots.commit();
      if (heir != null && heir.equals(gate.successor())) {
        Disk.store(heir.step(bolt + Gate.SNAPSHOT), Disk.bytes(file));
      }
    }
  }

  /** A later batch shows the sink that one is lost. */
  void remind() {
    hearSink();
    if (!outbox.isEmpty()) {
      link.sendBatch();
    }
  }

  /** At the end of the input: says whether all is in a snapshot that counts. */
  boolean finish() {
    saveIfFree();
    return !snapshots.isPrepared();
  }

  private void saveIfFree() {
    if (changed && stamp != Event.REFERENCE && !snapshots.isPrepared() && !gate.isIncoming()) {
      beat(stamp);
      save();
    }
  }

  /** Leaves no timer due, and every session at one time. */
  private void beat(long time) {
    Heartbeat heartbeat = new Heartbeat(time);
    sessions.forEach(session -> session.accept(heartbeat));
    drove(heartbeat);
  }

  private void save() {
    long began = System.nanoTime();
    Map<String, byte[]> entries = new LinkedHashMap<>();
    try {
      for (DurableSession session : sessions) {
        session.save(entries);
      }
    } catch (IOException | RuntimeException | StackOverflowError e) {
      String what = "a session cannot be saved: " + Json.shorten(e.toString(), 600);
      throw new RunFailure(
          "snapshot",
          what,
          counts.name,
          "mark the fields of facts that hold services, lambdas or threads `transient`");
    }
    counts.snapshotBytes =
        snapshots.prepare(
            entries, Json.bytes(new Head(RunRecord.FORMAT, job.plan(), stamp, intake.driven)));
    link.sendBatch();
    awaited = link.batches();
    changed = false;
    saved = System.nanoTime();
    counts.snapshots++;
    counts.snapshotNanos += saved - began;
  }
}
