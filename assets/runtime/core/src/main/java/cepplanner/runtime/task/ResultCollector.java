package cepplanner.runtime.task;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.job.ViolationMessages;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.status.StatusBoard;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Detection;
import cepplanner.runtime.transport.Message.Progress;
import cepplanner.runtime.transport.Message.Rejected;
import cepplanner.runtime.transport.Message.Violation;
import cepplanner.runtime.transport.Message.Warning;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes the messages that reach the sink to the files, the status board and the run's result, and
 * knows when the run is over: all tasks have ended, or one has failed. A live run is never over:
 * after a failure, the other tasks' detections still count.
 */
final class ResultCollector {
  final RunResult result = new RunResult();
  final ResultFiles files;

  /** Whether its plan has yet to take over: the files and the address are still another sink's. */
  boolean standby;

  boolean finished;

  private final Job job;
  private final StatusBoard board;
  private final ViolationMessages violations;
  private final Consumer<String> alarms;
  private final int senders;
  private final Set<String> ended = new HashSet<>();

  ResultCollector(Job job, int senders, Consumer<String> alarms) {
    this.job = job;
    this.senders = senders;
    this.alarms = alarms;
    board = job.board();
    files = new ResultFiles(job);
    violations = new ViolationMessages(job.bundle().manifest());
  }

  void take(Message message, String sender) {
    if (message instanceof Detection detection) {
      count(detection);
      files.detection(detection);
    } else if (message instanceof Message.Published published) {
      result.detections += published.moreDetections();
      result.outputs += published.moreOutputs();
      board.passedOver(published.moreDetections(), published.moreOutputs());
      published.shown().forEach(this::count);
    } else if (message instanceof Rejected record && !standby) {
      result.reject(record);
      board.rejected(record.stream());
      files.rejected(Json.bytes(record));
    } else if (message instanceof Message.Late event && !standby) {
      files.late(Json.bytes(event));
    } else if (message instanceof Message.Thrown thrown && !standby) {
      board.threw(thrown.rule());
      files.thrown(Json.bytes(thrown));
    } else if (message instanceof Violation violation) {
      if (result.violations.add(violation)) {
        board.violations(Json.MAPPER.valueToTree(result.violations));
        if (job.live() != null) {
          // No command line is there to report it at the end.
          boolean crosses = violations.crossesSessions(violation);
          take(new Warning(violations.describe(violation, crosses ? "error" : "warning")), sender);
        }
      }
    } else if (message instanceof Warning warning) {
      if (warning.text().startsWith("error")) {
        board.failed(warning.text());
      } else if (warning.text().startsWith(Backoff.WARNING)) {
        board.retrying(warning.text());
      }
      warn(sender, warning.text());
    } else if (message instanceof Progress progress) {
      TaskMetrics metrics = progress.counts();
      board.reported(metrics);
      if (metrics.failure != null) {
        fail(sender, metrics.failure);
      } else if (metrics.state != TaskMetrics.State.ENDED) {
        ended.remove(metrics.name);
      } else if (ended.add(metrics.name) && ended.size() == senders) {
        finish();
      }
    }
  }

  private void count(Detection detection) {
    result.detections += detection.output() ? 0 : 1;
    result.outputs += detection.output() ? 1 : 0;
    board.detected(detection.rule(), detection.machine(), detection.json(), detection.output());
  }

  void warn(String from, String problem) {
    if (board.problem(from, problem)) {
      alarms.accept(problem);
      if (problem.startsWith("warning")) {
        result.warn(problem);
      }
    }
  }

  void fail(String from, String failure) {
    if (standby) {
      job.stateStore().post(StateKey.HANDOVER_FAILURE, failure);
    }
    result.failure = failure;
    board.failed(failure);
    warn(from, failure);
    if (job.live() == null) {
      finish();
    }
  }

  private void finish() {
    finished = true;
    board.finish();
    result.counts = board.read();
    try {
      files.close();
      if (!standby) {
        files.save(board);
      }
    } catch (RunFailure e) {
      result.failure = result.failure != null ? result.failure : e.getMessage();
    }
    job.result().complete(result);
  }
}
