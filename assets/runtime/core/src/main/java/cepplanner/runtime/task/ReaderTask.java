package cepplanner.runtime.task;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Interval;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.metrics.TaskMeter;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.recovery.RewindRequests;
import cepplanner.runtime.source.Input;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.OffsetHistory;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Progress;
import cepplanner.runtime.transport.Message.ReaderOffsets;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Stop;
import cepplanner.runtime.transport.Message.Warning;
import cepplanner.runtime.transport.Message.Watermark;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Reads its share of the sources for the rules tasks, and goes back in them when one asks. */
public final class ReaderTask implements Task {
  /** What a step did. */
  public enum Step {
    READ,
    WAITED,
    ENDED
  }

  private static final long MOST_MILLIS_BETWEEN_OFFSETS = 10_000;

  private final Job job;
  private final int index;
  private final TaskMetrics metrics = new TaskMetrics();
  private final BatchSender sink;
  private final EventDispatcher dispatcher;
  private final LogRetention retention;
  private final Interval flushes;
  private final Interval reports = new Interval(TaskMeter.REPORT_MILLIS);

  /** These are null in a run without state. */
  private final StateStore store;

  private final ReadAhead readAhead;

  /** Null unless the tasks recover by themselves. */
  private final RewindRequests rewinds;

  private final Interval polls;
  private final Interval commits;
  private boolean isTooFarAhead;
  private Broker.Fetching connected;
  private ReaderOffsets start;
  private ReaderInputs inputs;
  private Input input;
  private TaskMeter meter;

  /** While it reads again what has been counted: the counts then, and where that ends. */
  private TaskMetrics counted;

  private long countedEvents;
  private long countedBelow = Event.REFERENCE;

  /**
   * Makes reader number {@code index} of the job's readers.
   *
   * @param streams the streams that each rules task may get
   * @param toRules carries a batch to the named rules task, in order
   * @param toSink carries a batch to the sink, in order
   */
  public ReaderTask(
      Job job,
      int index,
      Map<String, List<String>> streams,
      BiConsumer<String, byte[]> toRules,
      Consumer<byte[]> toSink) {
    this(job, job.stateStore() != null, index, streams, toRules, toSink);
  }

  ReaderTask(
      Job job,
      boolean isRewound,
      int index,
      Map<String, List<String>> streams,
      BiConsumer<String, byte[]> toRules,
      Consumer<byte[]> toSink) {
    this.job = job;
    store = job.stateStore();
    this.index = index;
    metrics.name = "reader " + index;
    sink = job.sender(metrics.name, toSink);

    retention = new LogRetention(job);
    flushes = new Interval(job.transport().delayMillis());
    rewinds = isRewound ? new RewindRequests(store, metrics.name, streams.size()) : null;
    readAhead = store == null || job.readers() == 1 ? null : new ReadAhead(store);
    polls = store == null ? null : new Interval(job.settings().pollMillis());
    long snapshotMillis = store == null ? Long.MAX_VALUE : job.settings().snapshotMillis();
    commits = new Interval(Math.min(MOST_MILLIS_BETWEEN_OFFSETS, snapshotMillis / 2));
    BiConsumer<String, byte[]> afterTheLog =
        (task, batch) -> {
          if (input != null) {
            input.persist();
          }
          toRules.accept(task, batch);
        };
    dispatcher = new EventDispatcher(job, metrics, rewinds, streams, afterTheLog);
  }

  /** Reads the next event or watermark, and sends what is due. A failure goes to the sink. */
  public Step step() {
    try {
      if (inputs == null && metrics.failure == null) {
        prepare();
      }
      if (store != null && metrics.failure == null && polls.restartIfOver(job.clock().millis())) {
        poll();
      }
      if (metrics.state == TaskMetrics.State.ENDED) {
        return Step.ENDED;
      }
      metrics.state = TaskMetrics.State.RUNNING;
      if (input == null) {
        return Step.WAITED;
      }
      Stamped next = isTooFarAhead ? null : input.next();
      if (next == null && !isTooFarAhead && input.ended()) {
        end();
        return Step.ENDED;
      }
      if (next != null) {
        dispatcher.dispatch(next);
        stopRepeatingIfPast();
      }
      sendWhatIsDue();
      return next == null ? Step.WAITED : Step.READ;
    } catch (RuntimeException | Error e) {
      fail(e);
      return Step.ENDED;
    }
  }

  /** Before the first step: where its records come from, and its offsets if it has any. */
  void begin(Broker.Fetching records, ReaderOffsets from) {
    connected = records;
    start = from;
  }

  /** Sends all that waits, and gives its offsets; null while it has none. */
  ReaderOffsets flush() {
    dispatcher.flush();
    sink.flush();
    long stamp = Math.max(dispatcher.stamp(), start == null ? job.start() : start.stamp());
    return input == null ? null : offsets(stamp);
  }

  private ReaderOffsets offsets(long stamp) {
    Map<String, SourceOffset> all = input.offsets();
    return all == null ? null : new ReaderOffsets(stamp, metrics.name, dispatcher.events(), all);
  }

  /** Why it has stopped, or null. */
  String failure() {
    return metrics.failure;
  }

  /** For an engine whose process outlives the run. */
  @Override
  public void close() {
    if (input != null && metrics.state != TaskMetrics.State.ENDED) {
      metrics.state = TaskMetrics.State.ENDED;
      input.close();
    }
  }

  /** Takes the sources to have no more. */
  public void end() {
    dispatcher.dispatch(new Watermark(job.start()));
    stopRepeating();
    if (store != null) {
      commitOffsets();
    }
    stop(TaskMetrics.State.ENDED);
    input.close();
  }

  /** Sends all that waits, since no step may follow for a while, or ever. */
  public void pause() {
    if (metrics.state == TaskMetrics.State.RUNNING && input != null) {
      stop(TaskMetrics.State.PAUSED);
    }
  }

  private void prepare() {
    SourceContext context = job.sourceContext(metrics, this::tellOnce);
    context = job.live() == null ? context : context.reporting(this::tellOnce);
    inputs =
        new ReaderInputs(
            job, index, context, text -> sink.send(new Warning(text)), dispatcher::furthest);
    dispatcher.prepare(job.bundle(), context.types());
    if (store == null) {
      open(Input.Start.FIRST);
    } else if (rewinds == null) {
      openAt(start);
    }
  }

  private void tellOnce(Message record) {
    if (counted == null) {
      sink.send(record);
    }
  }

  private void poll() {
    if (rewinds != null) {
      rewindIfAsked(job.clock().millis());
    }
    isTooFarAhead = readAhead != null && readAhead.isTooFar(metrics.bytes, dispatcher.stamp());
  }

  private void rewindIfAsked(long now) {
    RewindRequests.Request request = rewinds.next(now);
    if (request != null) {
      rewind(request.offsets());
    } else if (input == null) {
      dispatcher.probe();
    } else if (metrics.state == TaskMetrics.State.ENDED) {
      stop(TaskMetrics.State.ENDED);
    }
  }

  private void rewind(ReaderOffsets to) {
    countedEvents = Math.max(countedEvents, dispatcher.events());
    dispatcher.rewind(to);
    if (input != null) {
      input.close();
      input = null;
    }
    metrics.state = TaskMetrics.State.RUNNING;
    openAt(to);
  }

  /** With null, at the beginning of the plan. */
  private void openAt(ReaderOffsets offsets) {
    store.storage().refresh();
    HandoverPoint point = store.read(StateKey.HANDOVER_POINT, HandoverPoint.class);
    if (counted == null) {
      counted = new TaskMetrics();
      counted.setRead(metrics);
    }
    countedBelow = point == null ? countedBelow : point.stamp();
    stopRepeatingIfPast();
    Map<String, SourceOffset> first = point == null ? Map.of() : point.offsets();
    open(
        offsets == null
            ? new Input.Start(first, Event.REFERENCE)
            : new Input.Start(offsets.offsets(), offsets.stamp()));
    commits.restart(job.clock().millis());
  }

  private void stopRepeatingIfPast() {
    if (counted != null
        && dispatcher.events() >= countedEvents
        && dispatcher.stamp() >= countedBelow) {
      stopRepeating();
    }
  }

  private void stopRepeating() {
    if (counted != null) {
      metrics.setRead(counted);
      counted = null;
    }
  }

  /** Tells the rules tasks where they can ask to go back to, and keeps that for a handover. */
  private void commitOffsets() {
    ReaderOffsets now = dispatcher.stamp() == Event.REFERENCE ? null : offsets(dispatcher.stamp());
    if (now != null) {
      commits.restart(job.clock().millis());
      input.persist();
      if (rewinds != null) {
        dispatcher.broadcast(now);
      }
      now.offsets().forEach((source, offset) -> new OffsetHistory(store, source).add(offset));
    }
  }

  private void open(Input.Start from) {
    input = inputs.open(from, connected);
    meter = meter == null ? new TaskMeter() : meter;
    flushes.restart(job.clock().millis());
    report();
  }

  private void sendWhatIsDue() {
    long now = job.clock().millis();
    if (store != null && commits.isOver(now)) {
      commitOffsets();
    }
    if (reports.isOver(now)) {
      dispatcher.probe();
      retention.tick(input, now, dispatcher.stamp());
      report();
    }
    if (flushes.restartIfOver(now)) {
      dispatcher.sendWatermarks();
      dispatcher.flush();
      sink.flush();
    }
  }

  private void stop(TaskMetrics.State state) {
    // Even one that repeats the last: an event since then may have set a timer for this stamp.
    if (dispatcher.stamp() != Event.REFERENCE) {
      dispatcher.broadcast(new Watermark(dispatcher.stamp()));
    }
    dispatcher.broadcast(new Stop(state == TaskMetrics.State.ENDED));
    dispatcher.flush();
    metrics.state = state;
    report();
  }

  private void fail(Throwable failure) {
    if (job.retries(failure)) {
      sink.send(new Warning(Backoff.warning(failure)));
      sink.flush();
      throw (RunFailure) failure;
    }
    // The events before the fault are sound.
    dispatcher.flush();
    metrics.state = TaskMetrics.State.ENDED;
    metrics.failure = RunFailure.describe(failure);
    report();
    if (input != null) {
      input.close();
    }
  }

  private void report() {
    if (counted != null) {
      metrics.setRead(counted);
    }
    if (meter != null && metrics.failure == null) {
      meter.read(metrics);
      input.report(metrics);
    }
    reports.restart(job.clock().millis());
    sink.send(new Progress(metrics));
    sink.flush();
  }
}
