package cepplanner.runtime.task;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMeter;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.recovery.EngineRecovery;
import cepplanner.runtime.recovery.NoRecovery;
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
import cepplanner.runtime.transport.OrderedMerge;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.kie.api.runtime.KieSession;

/**
 * What one core of a machine runs: merges the readers' messages and drives its sessions.
 *
 * <p>Nothing here throws: an engine would restart the worker, and that would fail on the same event
 * again. A failure goes to the sink, and later messages are dropped.
 */
public final class RulesTask {
  /** An engine keeps what one call sends in memory, however slow the sink is. */
  public static final int MOST_SENT_AT_ONCE = 16 << 20;

  private static final int SLICE = 1024;

  private final Job job;
  private final Bundle bundle;
  private final String bolt;
  private final BatchSender sink;
  private final OrderedMerge merge;
  private final TaskMetrics counts = new TaskMetrics();
  private final List<Session> sessions = new ArrayList<>();

  private final Recovery keeper;

  /** Null until the rules are compiled. */
  private Map<PlannedSession, SessionContext> seats;

  /** By their indexes in the manifest. */
  private Session[] indexed;

  /** Null until the sessions are ready. */
  private TaskMeter meter;

  /** Whether the merge may hold messages whose turn has come. */
  private boolean behind;

  /** Runs the sessions that the manifest gives to {@code bolt}. */
  public RulesTask(Job job, String bolt, String machine, int core, Consumer<byte[]> toSink) {
    this(job, job.bundle().on(machine), bolt, machine, core, toSink);
  }

  public RulesTask(
      Job job, Bundle bundle, String bolt, String machine, int core, Consumer<byte[]> toSink) {
    this.job = job;
    this.bundle = bundle;
    this.bolt = bolt;
    counts.name = "bolt " + bolt + " (core " + core + " of " + Json.quote(machine) + ")";
    counts.machine = machine;
    merge = new OrderedMerge(job.readers());
    if (job.state() == null) {
      keeper =
          new NoRecovery(counts.name, new BatchSender(counts.name, job.flow().batch(), toSink));
    } else {
      keeper =
          job.isCheckpointed()
              ? new EngineRecovery(job, bolt, counts, merge, toSink)
              : new StateStoreRecovery(job, bolt, counts, toSink);
    }
    sink = keeper.link();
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
        seats = seats == null ? bundle.call(() -> seats(rules, watcher)) : seats;
        bundle.run(this::startSessions);
      }
    } catch (RuntimeException | Error e) {
      end(e);
    }
    return counts.failure == null;
  }

  private Map<PlannedSession, SessionContext> seats(
      Function<PlannedSession, CompiledRules> rules,
      BiConsumer<PlannedSession, KieSession> watcher) {
    Manifest manifest = job.bundle().manifest();
    manifest.zone().requireOfJvm();
    Map<PlannedSession, SessionContext> own = new LinkedHashMap<>();
    for (PlannedSession planned : manifest.sessions()) {
      if (planned.bolt().equals(bolt)) {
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
                counts,
                sink::send,
                session -> watcher.accept(planned, session)));
      }
    }
    if (own.isEmpty()) {
      String what = "the manifest has no session for the bolt " + bolt;
      throw new RunFailure("plan", what, "PlanTopology.java", "write the bundle again");
    }
    return own;
  }

  private void startSessions() {
    List<? extends Session> started = keeper.open(seats);
    if (started != null) {
      sessions.addAll(started);
      Iterator<Session> own = sessions.iterator();
      indexed =
          job.bundle().manifest().sessions().stream()
              .map(each -> each.bolt().equals(bolt) ? own.next() : null)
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
      if (open() && meter != null && keeper.admits(batch)) {
        execute(batch);
      }
    } catch (RuntimeException | Error e) {
      end(e);
    }
  }

  private void execute(Batch batch) {
    long began = System.nanoTime();
    counts.tuples++;
    counts.bytes += batch.bytes.length;
    merge.add(batch);
    counts.busyNanos += System.nanoTime() - began;
    catchUp();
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
    long most = job.flow().batch() + (long) SLICE;
    long driven = 0;
    long limit = keeper.limit();
    for (Stamped next; driven < most && (next = merge.poll(limit)) != null; driven++) {
      if (keeper.isNew(next)) {
        drive(next);
        keeper.drove(next);
      }
    }
    behind = driven == most;
    if (driven > 0) {
      counts.lagMillis = Math.max(0, System.currentTimeMillis() - merge.sentAt());
    }
    counts.sessionNanos += System.nanoTime() - began;
    sink.flush();
    long now = System.nanoTime();
    counts.busyNanos += now - began;
    if (keeper.keep(merge.reached() ? limit : null)) {
      countAnew();
    }
    if (merge.finished() && keeper.finish()) {
      end(null);
    } else if (meter.due(now)) {
      report();
    }
  }

  /** The statistics of a plan start when it takes over. */
  private void countAnew() {
    counts.setRead(new TaskMetrics());
    counts.tuples = 0;
    counts.bytes = 0;
    counts.busyNanos = 0;
    counts.sessionNanos = 0;
    meter = new TaskMeter();
  }

  private void drive(Stamped next) {
    if (next.stamp() != Event.REFERENCE) {
      counts.saw(next.stamp());
    }
    if (next instanceof Event event) {
      count(event, counts);
      for (int index : event.sessions()) {
        indexed[index].accept(event);
      }
    } else {
      for (Session session : sessions) {
        session.accept(next);
      }
    }
  }

  public static void count(Event event, TaskMetrics counts) {
    TaskMetrics.increment(counts.events, event.stream());
    if (event.late()) {
      TaskMetrics.increment(counts.late, event.stream());
    }
  }

  /** Lets a bolt that is sent nothing catch up and report. Call it about once a second. */
  public void tick() {
    try {
      if (ended()) {
        keeper.remind();
      } else if (meter != null) {
        catchUp();
      } else if (seats != null) {
        open();
      }
    } catch (RuntimeException | Error e) {
      end(e);
    }
  }

  /** In a job that leaves its state to the engine: call it before {@link #open}. */
  public void restore(byte[] checkpoint) {
    ((EngineRecovery) keeper).restore(checkpoint);
  }

  /** In such a job, its state. It may send, so call it before the checkpoint's barrier is sent. */
  public byte[] checkpoint() {
    try {
      if (!ended()) {
        return ((EngineRecovery) keeper).save();
      }
    } catch (RuntimeException | Error e) {
      end(e);
    }
    // It has missed events since, so the last checkpoint must stay the one to come back to.
    throw new RunFailure(counts.failure);
  }

  /** For an engine whose process outlives the run. */
  public void close() {
    sessions.forEach(Session::close);
    sessions.clear();
    merge.close();
  }

  /** Whether a reader may start. A bolt that has failed on the way holds up no others. */
  public boolean letsReadersStart() {
    return open() || meter != null;
  }

  /** Why it has stopped, or null. */
  public String failure() {
    return counts.failure;
  }

  private boolean ended() {
    return counts.state == TaskMetrics.State.ENDED;
  }

  private void report() {
    if (!ended()) {
      countFacts();
    }
    if (meter != null) {
      meter.read(counts);
    }
    sink.send(new Progress(counts));
    sink.flush();
  }

  private void countFacts() {
    counts.facts = sessions.stream().mapToLong(Session::facts).sum();
  }

  private void end(Throwable failure) {
    if (failure == null) {
      countFacts();
    }
    counts.state = TaskMetrics.State.ENDED;
    counts.recovering = false;
    behind = false;
    // The sessions go first: if memory has run out, the report needs theirs.
    indexed = null;
    close();
    counts.failure = failure == null ? null : RunFailure.describe(failure);
    report();
  }
}
