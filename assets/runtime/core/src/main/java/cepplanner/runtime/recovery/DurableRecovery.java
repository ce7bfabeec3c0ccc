package cepplanner.runtime.recovery;

import cepplanner.runtime.job.Interval;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.recovery.Acknowledgements.Acknowledgement;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.List;
import java.util.Map;

/** What a rules task with state does whoever keeps its checkpoints: muting, and handovers. */
abstract class DurableRecovery implements Recovery {
  final Job job;
  final StateStore store;
  final String task;
  final TaskMetrics metrics;
  final DurableSessions sessions;

  /** What the sink has said of this task's earlier starts. */
  final Acknowledgement earlier;

  /** The first time whose detections are news. */
  long mutedBefore;

  /** From this stamp on the sessions hold all that they inherit. */
  long wholeFrom = Long.MIN_VALUE;

  private final Interval polls;
  private HandoverBarrier barrier;

  /** The plan for which it has saved its sessions, or null. */
  private StateStore heir;

  private boolean warm;

  DurableRecovery(Job job, String task, TaskMetrics metrics) {
    this.job = job;
    this.task = task;
    this.metrics = metrics;
    store = job.stateStore();
    store.storage().refresh();
    polls = new Interval(job.settings().pollMillis());
    sessions = new DurableSessions(job.plan(), metrics);
    earlier = Acknowledgements.Stored.in(store).of(task);
    mutedBefore = earlier.settled();
  }

  /** Fills `sessions`. `migration` is null unless the plan began by a handover. */
  abstract void restore(Map<PlannedSession, SessionContext> contexts, StateMigration migration);

  /** Saves the sessions as of this time, to be left to the {@link #heir} once the sink has all. */
  abstract void saveForHeir(long time);

  abstract void heed(Acknowledgement acknowledgement);

  @Override
  public List<DurableSession> open(Map<PlannedSession, SessionContext> contexts) {
    HandoverPoint point = store.read(StateKey.HANDOVER_POINT, HandoverPoint.class);
    if (point == null && store.metadata().follows()) {
      store.post(StateKey.NEW_TASK_READY.of(task), true);
      return null;
    }
    store.delete(StateKey.FAILED.of(task));
    restore(contexts, point == null ? null : new StateMigration(job.bundle(), store, point));
    wholeFrom = point == null ? wholeFrom : point.stamp();
    mutedBefore = Math.max(mutedBefore, wholeFrom);
    contexts.values().forEach(context -> context.muting().before(mutedBefore));
    barrier = new HandoverBarrier(store, task, job.clock(), point == null ? null : point.stamp());
    pollBarrier();
    polls.restart(job.clock().millis());
    return sessions.list;
  }

  /**
   * A task that catches up has reported further than it has driven, and no new plan may repeat
   * that.
   */
  private void pollBarrier() {
    barrier.poll(Math.max(sessions.stamp, mutedBefore));
  }

  /** The plan that waits for what it has saved, or null. */
  StateStore heir() {
    return heir != null && heir.equals(barrier.successor()) ? heir : null;
  }

  @Override
  public void drove(Stamped message) {
    sessions.drove(message);
  }

  @Override
  public long limit() {
    return barrier.limit();
  }

  @Override
  public boolean maintain(Long reached) {
    boolean incoming = barrier.isIncoming();
    if (reached != null && reached == barrier.limit() && reached != Long.MIN_VALUE) {
      stopAt(reached);
    }
    if (polls.restartIfOver(job.clock().millis())) {
      heed(Acknowledgements.Stored.in(store).of(task));
      pollBarrier();
    }
    metrics.recovering = sessions.stamp < mutedBefore;
    return incoming && !barrier.isIncoming();
  }

  private void stopAt(long limit) {
    if (barrier.isIncoming() && !warm) {
      warm = true;
      sessions.advanceTo(limit - 1);
      store.write(StateKey.NEW_TASK_WARM.of(task), true);
    } else if (!barrier.isIncoming() && !barrier.successor().equals(heir)) {
      saveForHeir(limit - 1);
      heir = barrier.successor();
    }
  }

  @Override
  public void remind() {
    if (metrics.failure != null && !store.has(StateKey.FAILED.of(task))) {
      store.post(StateKey.FAILED.of(task), metrics.failure);
    }
  }
}
