package cepplanner.runtime.task;

import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.job.ViolationMessages;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.recovery.Acknowledgements;
import cepplanner.runtime.status.StatusBoard;
import cepplanner.runtime.status.StatusServer;
import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.Generation;
import cepplanner.runtime.store.HandoverBarrier;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Detection;
import cepplanner.runtime.transport.Message.Progress;
import cepplanner.runtime.transport.Message.Rejected;
import cepplanner.runtime.transport.Message.Violation;
import cepplanner.runtime.transport.Message.Warning;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Gathers what readers and bolts report, and knows when the run is over: all of them have ended, or
 * one has failed. A live run is never over: after a failure, the other bolts' detections still
 * count. Nothing here throws.
 */
public final class SinkTask {
  private static final long SAVE_NANOS = 1_500_000_000L;
  private static final long STORE_BYTES = 8 << 20;

  /** The sink before this one may take that many ticks to free the address. */
  private static final int PATIENCE = 30;

  private final LiveConfig live;
  private final CompletableFuture<RunResult> ending;
  private final StatusBoard board;
  private final Consumer<String> alarms;
  private final ResultFiles results;
  private final ViolationMessages report;
  private final Map<String, Long> expected = new HashMap<>();
  private final RunResult outcome = new RunResult();
  private final int senders;
  private final Set<String> ended = new HashSet<>();

  /** Null in a run without state, as are the receipts. */
  private final Generation state;

  private Acknowledgements receipts;
  private long unstoredBytes;

  /** Whether its plan has yet to take over: the files and the address are still another sink's. */
  private boolean waiting;

  private int triesToServe;

  /** Why something that it was given may not have been written, or null. */
  private String lost;

  private boolean opened;
  private boolean ready;
  private StatusServer server;
  private boolean finished;
  private long saved = System.nanoTime();

  /**
   * Waits for that many readers and bolts.
   *
   * @param alarms is told of each problem, for the engine's own list of errors
   */
  public SinkTask(Job job, int senders, Consumer<String> alarms) {
    this.senders = senders;
    this.alarms = alarms;
    board = job.board();
    report = new ViolationMessages(job.bundle().manifest());
    live = job.live();
    ending = job.outcome();
    state = job.state();
    results = new ResultFiles(job);
  }

  /** Opens the outputs, unless that is done. True if they are ready. */
  public boolean open() {
    guarded(() -> {});
    return ready && !finished;
  }

  /** Takes a reader's or a bolt's batch. */
  public void accept(byte[] bytes) {
    guarded(
        () -> {
          Batch batch = new Batch(bytes);
          if (receipts == null) {
            guarded(() -> batch.checkNumber("the sink", expected));
          } else if (batch.seal != null && !receipts.admits(batch)) {
            return;
          }
          for (Message next; !finished && (next = batch.next()) != null; ) {
            take(next, batch.sender);
          }
          unstoredBytes += bytes.length;
          if (receipts != null && !finished && unstoredBytes > STORE_BYTES) {
            store();
          }
        });
  }

  /** For the reference, which has no links. A failure here is the caller's. */
  public void accept(Message message, String sender) {
    if (!open()) {
      if (message instanceof Progress) {
        return;
      }
      throw new RunFailure(outcome.failure);
    }
    take(message, sender);
  }

  /** Keeps the history and the files up to date. Call it about once a second. */
  public void tick() {
    guarded(board::sample);
    guarded(state == null ? results::flush : this::keepState);
    if (System.nanoTime() - saved >= SAVE_NANOS && !waiting) {
      guarded(() -> results.save(board));
      saved = System.nanoTime();
    }
  }

  private void keepState() {
    store();
    if (state.successors().stream().anyMatch(Generation::isCommitted)) {
      finished = true;
      results.close();
      close();
    } else if (!waiting && server == null && triesToServe <= PATIENCE) {
      serve();
    }
  }

  /** For an engine's checkpoint: it throws unless all that it was given would outlive a crash. */
  public void checkpoint() {
    guarded(this::store);
    if (lost != null) {
      throw new RunFailure(lost);
    }
  }

  private void store() {
    unstoredBytes = 0;
    results.store();
    receipts.confirm();
  }

  /** How the run went, or null while it goes on. */
  public RunResult outcome() {
    return finished ? outcome : null;
  }

  private void guarded(Runnable work) {
    try {
      if (!finished) {
        if (!opened) {
          opened = true;
          receipts = state == null ? null : new Acknowledgements(state);
          waiting = state != null && !state.isCommitted();
          if (!waiting) {
            begin(false);
          }
          ready = true;
          results.checkFirstStart();
        }
        if (waiting && state.isCommitted()) {
          waiting = false;
          begin(true);
        }
        work.run();
      }
    } catch (RuntimeException | Error e) {
      lost = RunFailure.describe(e);
      if (receipts != null) {
        receipts.forget();
      }
      fail("the sink", lost);
    }
  }

  private void begin(boolean shared) {
    serve();
    results.open(board, shared);
  }

  /** A local run's command line serves it. */
  private void serve() {
    try {
      if (live != null && live.endpoint() != null) {
        server = StatusServer.start(live.endpoint(), false, board);
      }
    } catch (RunFailure e) {
      if (state == null || triesToServe++ == PATIENCE) {
        warn("the sink", e.getMessage().replaceFirst("^error", "warning"));
      }
    }
  }

  /** For an engine that ends a live run. */
  public void close() {
    if (ready && !finished && !waiting) {
      if (state != null) {
        guarded(this::store);
      }
      board.stop();
      guarded(results::close);
      guarded(() -> results.save(board));
      finished = true;
    }
    if (server != null) {
      server.close();
      server = null;
    }
  }

  private void take(Message message, String sender) {
    if (message instanceof Detection detection) {
      outcome.detections += detection.output() ? 0 : 1;
      outcome.outputs += detection.output() ? 1 : 0;
      board.detected(detection.rule(), detection.machine(), detection.json(), detection.output());
      results.detection(detection);
    } else if (message instanceof Rejected record && !waiting) {
      outcome.reject(record);
      board.rejected(record.stream());
      results.rejected(Json.bytes(record));
    } else if (message instanceof Violation violation) {
      if (outcome.violations.add(violation)) {
        board.violations(Json.MAPPER.valueToTree(outcome.violations));
        if (live != null) {
          // No command line is there to report it at the end.
          boolean crosses = report.crossesSessions(violation);
          take(new Warning(report.describe(violation, crosses ? "error" : "warning")), sender);
        }
      }
    } else if (message instanceof Warning warning) {
      if (warning.text().startsWith("error")) {
        board.failed(warning.text());
      }
      warn(sender, warning.text());
    } else if (message instanceof Progress progress) {
      TaskMetrics counts = progress.counts();
      board.reported(counts);
      if (counts.failure != null) {
        fail(sender, counts.failure);
      } else if (counts.state != TaskMetrics.State.ENDED) {
        ended.remove(counts.name);
      } else if (ended.add(counts.name) && ended.size() == senders) {
        finish();
      }
    }
  }

  private void warn(String from, String problem) {
    if (board.problem(from, problem)) {
      alarms.accept(problem);
      if (problem.startsWith("warning")) {
        outcome.warn(problem);
      }
    }
  }

  private void fail(String from, String failure) {
    if (waiting) {
      AtomicFiles.post(state.step(HandoverBarrier.FAILURE), failure);
    }
    outcome.failure = failure;
    board.failed(failure);
    warn(from, failure);
    if (live == null) {
      finish();
    }
  }

  private void finish() {
    finished = true;
    board.finish();
    outcome.counts = board.read();
    try {
      results.close();
      if (!waiting) {
        results.save(board);
      }
    } catch (RunFailure e) {
      outcome.failure = outcome.failure != null ? outcome.failure : e.getMessage();
    }
    ending.complete(outcome);
  }
}
