package cepplanner.runtime.task;

import cepplanner.runtime.binding.Decoding;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Interval;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMeter;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.recovery.EngineRecovery;
import cepplanner.runtime.recovery.Recovery;
import cepplanner.runtime.recovery.StateStoreRecovery;
import cepplanner.runtime.session.Muting;
import cepplanner.runtime.session.Session;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Progress;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Warning;
import cepplanner.runtime.transport.OrderedMerge;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.kie.api.runtime.KieSession;

/**
 * The task of one core of a machine: merges the readers' messages and drives its sessions.
 *
 * <p>A restart would fail on the same event again. So a failure goes to the sink, and later
 * messages are dropped.
 */
public final class RulesTask implements Task {
  /** An engine keeps what one call sends in memory, however slow the sink is. */
  public static final int MOST_SENT_AT_ONCE = 16 << 20;

  private static final int SLICE = 1024;

  private final Job job;
  private final Bundle bundle;
  private final String id;
  private final BatchSender sink;
  private final DetectionPublisher publisher;
  private final OrderedMerge merge;
  private final TaskMetrics metrics = new TaskMetrics();
  private final List<Session> sessions = new ArrayList<>();

  private final Map<String, Long> expected = new HashMap<>();
  private final Recovery recovery;
  private final Interval reports = new Interval(TaskMeter.REPORT_MILLIS);

  /** Null until the rules are compiled. */
  private Map<PlannedSession, SessionContext> contexts;

  /** By their indexes in the manifest. */
  private Session[] indexed;

  /** Null until the sessions are ready. */
  private TaskMeter meter;

  /** Whether the merge may hold messages whose turn has come. */
  private boolean behind;

  /** Runs the sessions that the manifest gives to {@code id}. */
  public RulesTask(Job job, String id, String machine, int core, Consumer<byte[]> toSink) {
    this(job, job.bundle().on(machine), id, machine, core, toSink, null);
  }

  /**
   * @param restored null unless the engine keeps the checkpoints and restarts all tasks together;
   *     then the one to go on from, or none
   */
  public RulesTask(
      Job job,
      Bundle bundle,
      String id,
      String machine,
      int core,
      Consumer<byte[]> toSink,
      Iterable<byte[]> restored) {
    this.job = job;
    this.bundle = bundle;
    this.id = id;
    metrics.name = "bolt " + id + " (core " + core + " of " + Json.quote(machine) + ")";
    metrics.machine = machine;
    merge = new OrderedMerge(job.readers());
    publisher = new DetectionPublisher(job.live(), job.clock(), toSink);
    if (job.stateStore() == null) {
      recovery = new Recovery.None(job.sender(metrics.name, publisher));
    } else if (restored == null) {
      recovery = new StateStoreRecovery(job, id, metrics, publisher);
    } else {
      recovery = new EngineRecovery(job, id, metrics, merge, restored, publisher);
    }
    sink = recovery.sender();
  }

  /**
   * Compiles the rules and starts the sessions, unless that is done. True if it can take batches.
   */
  public boolean open() {
    return open(
        planned -> bundle.ruleBase(planned.base()).part(planned, job.settings().off()),
        (planned, session) -> {});
  }

  /** For a profile, which chooses each session's rules and sees the session before its facts. */
  public boolean open(
      Function<PlannedSession, CompiledRules> rules,
      BiConsumer<PlannedSession, KieSession> watcher) {
    try {
      if (meter == null && !ended()) {
        contexts = contexts == null ? bundle.call(() -> contexts(rules, watcher)) : contexts;
        bundle.run(this::startSessions);
      }
    } catch (RuntimeException | Error e) {
      end(e);
    }
    return metrics.failure == null;
  }

  private Map<PlannedSession, SessionContext> contexts(
      Function<PlannedSession, CompiledRules> rules,
      BiConsumer<PlannedSession, KieSession> watcher) {
    Manifest manifest = job.bundle().manifest();
    manifest.zone().requireOfJvm();
    Map<PlannedSession, SessionContext> own = new LinkedHashMap<>();
    for (PlannedSession planned : manifest.sessions()) {
      if (planned.bolt().equals(id)) {
        own.put(
            planned,
            new SessionContext(
                job,
                bundle.ruleBase(planned.base()),
                rules.apply(planned),
                planned.streams(),
                planned.hooks().stream().map(manifest.hooks()::get).toList(),
                manifest.routing().shards().get(planned.id()),
                new Muting(job.settings()),
                metrics,
                sink::send,
                session -> watcher.accept(planned, session)));
      }
    }
    if (own.isEmpty()) {
      String what = "the manifest has no session for the task " + id;
      throw new RunFailure("plan", what, "PlanTopology.java", "write the bundle again");
    }
    return own;
  }

  private void startSessions() {
    List<? extends Session> started = recovery.open(contexts);
    if (started != null) {
      sessions.addAll(started);
      Iterator<Session> own = sessions.iterator();
      indexed =
          job.bundle().manifest().sessions().stream()
              .map(each -> each.bolt().equals(id) ? own.next() : null)
              .toArray(Session[]::new);
      meter = new TaskMeter();
      report();
    }
  }

  /** Takes a reader's batch. What the rules detect in it leaves at once. */
  public void accept(byte[] bytes) {
    if (ended()) {
      return;
    }
    try {
      Batch batch = new Batch(bytes);
      if (open() && meter != null && admits(batch)) {
        long began = System.nanoTime();
        metrics.tuples++;
        metrics.bytes += bytes.length;
        merge.add(batch);
        metrics.busyNanos += System.nanoTime() - began;
        catchUp();
      }
    } catch (RuntimeException | Error e) {
      end(e);
    }
  }

  /** A reader that seals no batches cannot go back, so a lost or repeated one is the end. */
  private boolean admits(Batch batch) {
    if (batch.seal == null) {
      batch.checkNumber(metrics.name, expected);
    }
    return batch.seal == null || recovery.admits(batch);
  }

  /** One batch can release all that other readers have sent ahead. The rest waits for a call. */
  private void catchUp() {
    long limit = sink.bytes() + MOST_SENT_AT_ONCE;
    do {
      bundle.run(this::driveSlice);
    } while (behind && sink.bytes() < limit);
  }

  /** A slice is longer than a batch, so the merge never grows for want of calls. */
  private void driveSlice() {
    long began = System.nanoTime();
    long most = job.transport().batch() + (long) SLICE;
    long driven = 0;
    long limit = recovery.limit();
    for (Stamped next; driven < most && (next = merge.poll(limit)) != null; driven++) {
      if (recovery.isNew(next)) {
        drive(next);
        recovery.drove(next);
      }
    }
    behind = driven == most;
    if (driven > 0) {
      metrics.lagMillis = Math.max(0, job.clock().millis() - merge.sentAt());
    }
    metrics.sessionNanos += System.nanoTime() - began;
    sink.flush();
    publisher.release();
    metrics.busyNanos += System.nanoTime() - began;
    if (recovery.maintain(merge.reached() ? limit : null)) {
      countAnew();
    }
    if (merge.finished() && recovery.finish()) {
      end(null);
    } else if (reports.isOver(job.clock().millis())) {
      report();
    }
  }

  /** The statistics of a plan start when it takes over. */
  private void countAnew() {
    metrics.setRead(new TaskMetrics());
    metrics.tuples = 0;
    metrics.bytes = 0;
    metrics.busyNanos = 0;
    metrics.sessionNanos = 0;
    reports.restart(job.clock().millis());
    meter = new TaskMeter();
  }

  private void drive(Stamped next) {
    if (next.stamp() != Event.REFERENCE) {
      metrics.saw(next.stamp());
    }
    if (next instanceof Event event) {
      count(event, metrics);
      Event shared = event.sessions().length > 1 ? event.with(new Decoding()) : event;
      for (int index : event.sessions()) {
        indexed[index].accept(shared);
      }
    } else {
      for (Session session : sessions) {
        session.accept(next);
      }
    }
  }

  public static void count(Event event, TaskMetrics metrics) {
    TaskMetrics.increment(metrics.events, event.stream());
    if (event.late()) {
      TaskMetrics.increment(metrics.late, event.stream());
    }
  }

  /** Lets a task that is sent nothing catch up and report. Call it about once a second. */
  public void tick() {
    try {
      if (ended()) {
        recovery.remind();
        publisher.drain();
      } else if (meter != null) {
        catchUp();
      } else if (contexts != null) {
        open();
      }
    } catch (RuntimeException | Error e) {
      end(e);
    }
  }

  /**
   * For an engine that keeps it. It may send, so call it before the checkpoint's barrier is sent.
   */
  public byte[] checkpoint() {
    try {
      if (!ended()) {
        byte[] saved = ((EngineRecovery) recovery).save();
        publisher.drain();
        return saved;
      }
    } catch (RuntimeException | Error e) {
      end(e);
    }
    // It has missed events since, so the last checkpoint must stay the one to come back to.
    throw new RunFailure(metrics.failure);
  }

  /** For an engine whose process outlives the run. */
  @Override
  public void close() {
    closeSessions();
    publisher.close();
  }

  private void closeSessions() {
    sessions.forEach(Session::close);
    sessions.clear();
    merge.close();
  }

  /** Whether a reader may start. A task that has failed on the way holds up no others. */
  public boolean letsReadersStart() {
    return open() || meter != null;
  }

  public TaskMetrics metrics() {
    return metrics;
  }

  /** Why it has stopped, or null. */
  public String failure() {
    return metrics.failure;
  }

  private boolean ended() {
    return metrics.state == TaskMetrics.State.ENDED;
  }

  private void report() {
    if (!ended()) {
      countFacts();
    }
    if (meter != null) {
      meter.read(metrics);
    }
    reports.restart(job.clock().millis());
    sink.send(new Progress(metrics));
    sink.flush();
  }

  private void countFacts() {
    metrics.facts = sessions.stream().mapToLong(Session::facts).sum();
  }

  private void end(Throwable failure) {
    if (job.retries(failure)) {
      sink.send(new Warning(Backoff.warning(failure)));
      sink.flush();
      publisher.drain();
      throw (RunFailure) failure;
    }
    if (failure == null) {
      countFacts();
    }
    metrics.state = TaskMetrics.State.ENDED;
    metrics.recovering = false;
    behind = false;
    // The sessions go first: if memory has run out, the report needs theirs.
    indexed = null;
    closeSessions();
    metrics.failure = failure == null ? null : RunFailure.describe(failure);
    report();
    publisher.drain();
  }
}
