package cepplanner.runtime;

import cepplanner.runtime.Message.Detection;
import cepplanner.runtime.Message.Progress;
import cepplanner.runtime.Message.Rejected;
import cepplanner.runtime.Message.Violation;
import cepplanner.runtime.Message.Warning;
import cepplanner.runtime.stats.Counts;
import cepplanner.runtime.status.Board;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Gathers what readers and bolts report, and knows when the run is over: all of them have ended, or
 * one has failed. Nothing here throws.
 */
public final class Sink {
  private static final int REJECTED_SHOWN = 3;
  private static final long SAVE_NANOS = 2_000_000_000L;

  private final Board board;
  private final Consumer<String> alarms;
  private final Results results;
  private final Map<String, Long> expected = new HashMap<>();
  private final Outcome outcome = new Outcome();
  private int senders;
  private boolean opened;
  private boolean finished;
  private long saved = System.nanoTime();

  /**
   * Waits for that many readers and bolts.
   *
   * @param alarms is told of each problem, for the engine's own list of errors
   */
  public Sink(Job job, int senders, Consumer<String> alarms) {
    this.senders = senders;
    this.alarms = alarms;
    board = job.board();
    results = new Results(job.out());
  }

  /** Opens the outputs, unless that is done. True if they are ready. */
  public boolean open() {
    guarded(() -> {});
    return !finished;
  }

  /** Takes a reader's or a bolt's batch. */
  public void accept(byte[] bytes) {
    guarded(
        () -> {
          Batch batch = new Batch(bytes);
          batch.checkNumber("the sink", expected);
          for (Message next; !finished && (next = batch.next()) != null; ) {
            take(next, batch.sender);
          }
        });
  }

  /** For the reference, which has no links. A failure here is the caller's. */
  void accept(Message message) {
    if (!open()) {
      if (message instanceof Progress) {
        return;
      }
      throw new RunFailure(outcome.failure);
    }
    take(message, Reference.MACHINE);
  }

  /** Keeps the history and the files up to date. Call it about once a second. */
  public void tick() {
    guarded(
        () -> {
          board.sample();
          results.flush();
          if (System.nanoTime() - saved >= SAVE_NANOS) {
            results.save(board);
            saved = System.nanoTime();
          }
        });
  }

  /** How the run went, or null while it goes on. */
  public Outcome outcome() {
    return finished ? outcome : null;
  }

  private void guarded(Runnable work) {
    try {
      if (!finished) {
        if (!opened) {
          opened = true;
          results.open(board);
        }
        work.run();
      }
    } catch (RuntimeException | Error e) {
      fail("the sink", RunFailure.describe(e));
    }
  }

  private void take(Message message, String sender) {
    if (message instanceof Detection detection) {
      outcome.detections++;
      board.detected(detection.rule(), detection.machine(), detection.json());
      results.detection(detection.json());
    } else if (message instanceof Rejected record) {
      if (outcome.rejected++ < REJECTED_SHOWN) {
        outcome.firstRejected.add(record);
      }
      board.rejected(record.stream());
      results.rejected(Json.bytes(record));
    } else if (message instanceof Violation violation) {
      if (outcome.violations.add(violation)) {
        board.violations(Json.MAPPER.valueToTree(outcome.violations));
      }
    } else if (message instanceof Warning warning) {
      warn(sender, warning.text());
    } else if (message instanceof Progress progress) {
      Counts counts = progress.counts();
      board.reported(counts);
      if (counts.failure != null) {
        fail(sender, counts.failure);
      } else if (counts.state == Counts.State.ENDED && --senders == 0) {
        finish();
      }
    }
  }

  private void warn(String from, String problem) {
    if (board.problem(from, problem)) {
      alarms.accept(problem);
    }
  }

  private void fail(String from, String failure) {
    outcome.failure = failure;
    board.failed(failure);
    warn(from, failure);
    finish();
  }

  private void finish() {
    finished = true;
    board.finish();
    outcome.counts = board.read();
    try {
      results.close();
      results.save(board);
    } catch (RunFailure e) {
      outcome.failure = outcome.failure != null ? outcome.failure : e.getMessage();
    }
  }
}
