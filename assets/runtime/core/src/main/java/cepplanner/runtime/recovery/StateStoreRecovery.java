package cepplanner.runtime.recovery;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.session.Session;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.CheckpointFiles;
import cepplanner.runtime.store.Generation;
import cepplanner.runtime.store.HandoverBarrier;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Warning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Keeps one bolt's snapshots in the state folder, apart from all other bolts. One counts once the
 * sink has stored all before it.
 */
public final class StateStoreRecovery implements Recovery {
  private static final long FULL_PAUSE_NANOS = 20_000_000;

  private final Job job;
  private final Generation state;
  private final String bolt;
  private final TaskMetrics counts;
  private final DurableSessions sessions;
  private final ResendBuffer outbox;
  private final BatchSender link;
  private CheckpointFiles snapshots;
  private SequenceTracker intake;
  private HandoverBarrier gate;

  /** The first time whose detections are news. */
  private long mutedBefore;

  /** From this stamp on the sessions hold all that they inherit. */
  private long wholeFrom = Long.MIN_VALUE;

  private long looked;
  private long saved;

  /** The prepared snapshot waits for so many batches to be stored; `heir` gets a copy. */
  private long awaited;

  private Generation heir;
  private boolean warm;

  public StateStoreRecovery(Job job, String bolt, TaskMetrics counts, Consumer<byte[]> toSink) {
    this.job = job;
    this.bolt = bolt;
    this.counts = counts;
    state = job.state();
    sessions = new DurableSessions(job, counts);
    Acknowledgements.Receipt last = Acknowledgements.Stored.in(state).of(bolt);
    mutedBefore = last.settled();
    outbox = new ResendBuffer(last, () -> sessions.settled, toSink);
    link = new BatchSender(bolt, job.flow().batch(), outbox);
  }

  @Override
  public BatchSender link() {
    return link;
  }

  @Override
  public List<DurableSession> open(Map<PlannedSession, SessionContext> seats) {
    HandoverPoint seed = HandoverPoint.of(state);
    if (seed == null && state.run().follows()) {
      AtomicFiles.post(state.step(bolt + HandoverBarrier.READY), true);
      return null;
    }
    AtomicFiles.delete(HandoverBarrier.failed(state, bolt));
    snapshots = new CheckpointFiles(state, bolt);
    if (snapshots.newestFirst().stream().noneMatch(file -> restore(file, seats))) {
      begin(seats, seed);
    }
    wholeFrom = seed == null ? wholeFrom : seed.stamp();
    mutedBefore = Math.max(mutedBefore, wholeFrom);
    seats.values().forEach(seat -> seat.muting().before(mutedBefore));
    gate = new HandoverBarrier(state, bolt, seed == null ? null : seed.stamp());
    gate.look(Math.max(sessions.stamp, mutedBefore));
    saved = System.nanoTime();
    looked = saved;
    return sessions.list;
  }

  private boolean restore(Path file, Map<PlannedSession, SessionContext> seats) {
    try {
      intake =
          new SequenceTracker(
              state,
              bolt,
              sessions.restore(seats, CheckpointFiles.read(file), file.toString()).driven());
      return true;
    } catch (RunFailure e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      sessions.list.forEach(Session::close);
      sessions.list.clear();
      String what =
          "this snapshot cannot be read, so the bolt goes further back: " + RunFailure.rootCause(e);
      link.send(
          new Warning(RunFailure.message("warning", "snapshot", what, file.toString(), null)));
      // It must not push out the sound one before it.
      AtomicFiles.store(file.resolveSibling("damaged"), AtomicFiles.bytes(file));
      AtomicFiles.delete(file);
      return false;
    }
  }

  private void begin(Map<PlannedSession, SessionContext> seats, HandoverPoint seed) {
    StateMigration inheritance = new StateMigration(job, seed);
    try {
      for (Map.Entry<PlannedSession, SessionContext> seat : seats.entrySet()) {
        sessions.list.add(
            seed == null
                ? DurableSession.empty(seat.getValue(), seat.getKey())
                : inheritance.session(seat.getValue(), seat.getKey()));
      }
    } catch (IOException e) {
      throw RunFailure.io("read the old plan's snapshots in", state.step(""), e);
    }
    intake = new SequenceTracker(state, bolt, new SequenceTracker.Driven());
  }

  @Override
  public boolean admits(Batch batch) {
    return intake.admits(batch);
  }

  @Override
  public boolean isNew(Stamped message) {
    return intake.isNew(message);
  }

  @Override
  public void drove(Stamped message) {
    sessions.drove(message);
  }

  @Override
  public long limit() {
    return outbox.isFull() ? Long.MIN_VALUE : gate.limit();
  }

  @Override
  public boolean keep(Long reached) {
    boolean incoming = gate.isIncoming();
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
      gate.look(Math.max(sessions.stamp, mutedBefore));
    }
    counts.recovering =
        (intake.hasGap() && sessions.stamp != Event.REFERENCE) || sessions.stamp < mutedBefore;
    if (now - saved >= job.snapshotMillis() * 1_000_000) {
      saveIfFree();
    }
    return incoming && !gate.isIncoming();
  }

  private void stopAt(long limit) {
    if (gate.isIncoming() && !warm) {
      warm = true;
      sessions.beat(limit - 1);
      AtomicFiles.post(state.step(bolt + HandoverBarrier.WARM), true);
    } else if (!gate.isIncoming() && !gate.successor().equals(heir)) {
      save(limit - 1);
      heir = gate.successor();
    }
  }

  private void hearSink() {
    outbox.heed(Acknowledgements.Stored.in(state).of(bolt));
    if (snapshots != null && snapshots.isPrepared() && outbox.stored() >= awaited) {
      Path file = snapshots.commit();
      if (heir != null && heir.equals(gate.successor())) {
        AtomicFiles.store(heir.step(bolt + HandoverBarrier.SNAPSHOT), AtomicFiles.bytes(file));
      }
    }
  }

  /** A later batch shows the sink that one is lost. */
  @Override
  public void remind() {
    if (counts.failure != null && !Files.exists(HandoverBarrier.failed(state, bolt))) {
      AtomicFiles.post(HandoverBarrier.failed(state, bolt), counts.failure);
    }
    hearSink();
    if (!outbox.isEmpty()) {
      link.sendBatch();
    }
  }

  @Override
  public boolean finish() {
    saveIfFree();
    return !snapshots.isPrepared();
  }

  /** Sessions that still warm up cannot be saved. */
  private void saveIfFree() {
    if (sessions.changed
        && sessions.stamp != Event.REFERENCE
        && !snapshots.isPrepared()
        && sessions.stamp >= wholeFrom) {
      save(sessions.stamp);
    }
  }

  private void save(long time) {
    sessions.beat(time);
    byte[] packed = sessions.save(new LinkedHashMap<>(), intake.driven);
    long began = System.nanoTime();
    snapshots.prepare(packed);
    link.sendBatch();
    awaited = link.batches();
    saved = System.nanoTime();
    counts.snapshotNanos += saved - began;
  }
}
