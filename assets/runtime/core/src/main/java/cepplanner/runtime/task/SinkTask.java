package cepplanner.runtime.task;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Interval;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.metrics.TaskMeter;
import cepplanner.runtime.recovery.Acknowledgements;
import cepplanner.runtime.status.StatusBoard;
import cepplanner.runtime.status.StatusServer;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Progress;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Takes the other tasks' batches, stores and acknowledges them, and serves the status. After a
 * fault that may pass it opens its outputs anew, and asks for what it has not stored.
 */
public final class SinkTask implements Task {
  private static final String NAME = "the sink";
  private static final long SAVE_MILLIS = 1500;
  private static final long STORE_BYTES = 8 << 20;

  /** The sink before this one may take that many ticks to free the address. */
  private static final int PATIENCE = 30;

  private final Job job;
  private final StatusBoard board;
  private final ResultCollector collector;
  private final ResultFiles files;
  private final Map<String, Long> expected = new HashMap<>();
  private final Interval saves = new Interval(SAVE_MILLIS);
  private final HealthAnnouncer announcer;

  /** Null in a run without state, as are the acknowledgements. */
  private final StateStore store;

  private Acknowledgements acknowledgements;
  private long unstoredBytes;
  private int triesToServe;

  /** Why something that it was given may not have been written, or null. */
  private String lost;

  private final Backoff backoff = new Backoff();
  private boolean opened;
  private boolean ready;
  private StatusServer server;

  /** Null until the first detections are written, which loads classes. */
  private TaskMeter meter;

  /**
   * Waits for that many readers and rules tasks.
   *
   * @param alarms is told of each problem, for the engine's own list of errors
   */
  public SinkTask(Job job, int senders, Consumer<String> alarms) {
    this.job = job;
    board = job.board();
    store = job.stateStore();
    collector = new ResultCollector(job, senders, alarms);
    announcer = new HealthAnnouncer(job, alarms);
    files = collector.files;
    saves.restart(job.clock().millis());
  }

  /** Opens the outputs, unless that is done. True if they are ready. */
  public boolean open() {
    guarded(() -> {});
    return ready && !collector.finished;
  }

  /** Takes another task's batch. */
  public void accept(byte[] bytes) {
    guarded(
        () -> {
          if (meter != null) {
            board.sinkTook(meter.cpuNanos());
          }
          Batch batch = new Batch(bytes);
          if (acknowledgements == null) {
            guarded(() -> batch.checkNumber(NAME, expected));
          } else if (batch.seal != null && !acknowledgements.admits(batch)) {
            return;
          }
          for (Message next; !collector.finished && (next = batch.next()) != null; ) {
            if (collector.standby
                && (next instanceof Message.Detection || next instanceof Message.Published)) {
              // Its sender has seen the decision first.
              store.storage().refresh();
              leaveStandby();
            }
            collector.take(next, batch.sender);
          }
          if (meter == null && collector.result.detections > 0) {
            meter = new TaskMeter();
          }
          unstoredBytes += bytes.length;
          if (acknowledgements != null && !collector.finished && unstoredBytes > STORE_BYTES) {
            persist();
          }
        });
  }

  /** For the reference, which has no links. A failure here is the caller's. */
  public void accept(Message message, String sender) {
    if (!open()) {
      if (message instanceof Progress) {
        return;
      }
      throw new RunFailure(collector.result.failure);
    }
    collector.take(message, sender);
  }

  /** Keeps the history and the files up to date. Call it about once a second. */
  public void tick() {
    guarded(board::sample);
    guarded(store == null ? files::flush : this::keepState);
    if (saves.isOver(job.clock().millis()) && !collector.standby) {
      guarded(announcer::tick);
      guarded(() -> files.save(board));
      saves.restart(job.clock().millis());
    }
  }

  private void keepState() {
    persist();
    if (store.successors().stream().anyMatch(StateStore::isCommitted)) {
      collector.finished = true;
      files.close();
      close();
    } else if (!collector.standby && server == null && triesToServe <= PATIENCE) {
      serve();
    }
  }

  /** For an engine's checkpoint: it throws unless all that it was given would outlive a crash. */
  public void checkpoint() {
    guarded(this::persist);
    if (lost != null) {
      throw new RunFailure(lost);
    }
  }

  private void persist() {
    unstoredBytes = 0;
    files.store();
    acknowledgements.confirm();
  }

  /** How the run went, or null while it goes on. */
  public RunResult result() {
    return collector.finished ? collector.result : null;
  }

  private void guarded(Runnable work) {
    try {
      if (!collector.finished && backoff.isOver(job.clock().millis())) {
        if (!opened) {
          opened = true;
          if (store != null) {
            store.storage().refresh();
          }
          acknowledgements = store == null ? null : new Acknowledgements(store);
          collector.standby = store != null && !store.isCommitted();
          if (!collector.standby) {
            begin(false);
          }
          ready = true;
          files.checkFirstStart();
        }
        leaveStandby();
        work.run();
      }
    } catch (RuntimeException | Error e) {
      lost = RunFailure.describe(e);
      if (acknowledgements != null) {
        acknowledgements.forget();
      }
      if (job.retries(e)) {
        retryLater(e);
      } else {
        collector.fail(NAME, lost);
      }
      if (!collector.standby) {
        files.overwriteStatus(board);
      }
    }
  }

  private void leaveStandby() {
    if (collector.standby && store.isCommitted()) {
      collector.standby = false;
      begin(true);
    }
  }

  private void retryLater(Throwable fault) {
    backoff.failed(job.clock().millis());
    opened = false;
    ready = false;
    files.abandon();
    board.retrying(Backoff.warning(fault));
    collector.warn(NAME, Backoff.warning(fault));
  }

  private void begin(boolean shared) {
    serve();
    files.open(board, shared);
  }

  /** A local run's command line serves it. */
  private void serve() {
    try {
      if (server == null && job.live() != null && job.live().endpoint() != null) {
        server = StatusServer.start(job.live().endpoint(), false, board);
      }
    } catch (RunFailure e) {
      if (store == null || triesToServe++ == PATIENCE) {
        collector.warn(NAME, RunFailure.asWarning(e));
      }
    }
  }

  /** For an engine that ends a live run. */
  @Override
  public void close() {
    if (ready && !collector.finished && !collector.standby) {
      if (store != null) {
        guarded(this::persist);
      }
      board.stop();
      guarded(files::close);
      guarded(() -> files.save(board));
      collector.finished = true;
    }
    if (server != null) {
      server.close();
      server = null;
    }
  }
}
