package cepplanner.runtime.status;

import cepplanner.runtime.json.Json;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.status.Health.Reason;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/** Judges a run by its tasks' latest reports, and by its totals over the last minutes. */
final class HealthMonitor {
  /** The codes of all reasons. */
  static final List<String> CODES =
      List.of(
          "failure",
          "retrying",
          "silent",
          "time-held",
          "backlog",
          "late",
          "rejected",
          "rule-threw",
          "heap");

  private static final long WINDOW_MILLIS = 300_000;
  private static final long PATIENCE_MILLIS = 60_000;
  private static final double FULL_HEAP = 0.9;
  private static final int FEW_RECORDS = 10;
  private static final double FEW_SHARE = 0.01;

  private record Totals(long at, long events, long late, long rejected, Long backlog) {}

  private final Deque<Totals> window = new ArrayDeque<>();

  private Reason lastThrow;
  private long threwAt;
  private Reason lastRetry;
  private long retriedAt;

  void retrying(long now, String warning) {
    lastRetry = new Reason("retrying", warning.lines().findFirst().orElse(""));
    retriedAt = now;
  }

  void threw(long now, String rule) {
    String who = rule == null ? "a rule" : "rule " + Json.quote(rule);
    lastThrow = new Reason("rule-threw", who + " has thrown; see thrown.jsonl");
    threwAt = now;
  }

  /** Call it about once a second. */
  void sample(long now, TaskMetrics read, long rejected) {
    var totals =
        new Totals(
            now,
            TaskMetrics.total(read.events),
            TaskMetrics.total(read.late),
            rejected,
            read.backlog);
    // A restarted reader counts from zero.
    if (window.isEmpty() || totals.events < window.getLast().events) {
      long before = window.isEmpty() ? 0 : window.getLast().rejected;
      window.clear();
      window.add(new Totals(now, 0, 0, before, null));
    }
    window.add(totals);
    while (now - window.getFirst().at > WINDOW_MILLIS) {
      window.remove();
    }
  }

  /** `failure` may be null. */
  Health judge(long now, String failure, Collection<TaskHistory> tasks) {
    List<Reason> reasons = new ArrayList<>();
    if (failure != null) {
      reasons.add(new Reason("failure", failure.lines().findFirst().orElse("")));
    }
    if (lastRetry != null && now - retriedAt <= PATIENCE_MILLIS) {
      reasons.add(lastRetry);
    }
    if (lastThrow != null && now - threwAt <= WINDOW_MILLIS) {
      reasons.add(lastThrow);
    }
    tasks.forEach(task -> judge(task.latest, now - task.reportedAt, reasons));
    if (!window.isEmpty()) {
      Totals first = window.getFirst();
      Totals last = window.getLast();
      long rejected = last.rejected - first.rejected;
      long records = last.events - first.events + rejected;
      many(
          "late", last.late - first.late, records, "see late.jsonl, and raise `lateness`", reasons);
      many("rejected", rejected, records, "see rejected.jsonl", reasons);
      backlog(last, reasons);
    }
    return Health.of(reasons);
  }

  private static void judge(TaskMetrics task, long silentMillis, List<Reason> reasons) {
    if (task.state != TaskMetrics.State.RUNNING) {
      return;
    }
    if (silentMillis > PATIENCE_MILLIS) {
      reasons.add(
          new Reason(
              "silent", "%s has not reported for %s s".formatted(task.name, silentMillis / 1000)));
    } else if (task.heldMillis > PATIENCE_MILLIS) {
      String what = "time has been held back for %s s by %s";
      reasons.add(
          new Reason(
              "time-held", what.formatted(task.heldMillis / 1000, String.join(", ", task.heldBy))));
    }
    if (task.heapShare > FULL_HEAP) {
      reasons.add(
          new Reason(
              "heap",
              "the heap of %s is %s%% full"
                  .formatted(task.name, Math.round(100 * task.heapShare))));
    }
  }

  private static void many(
      String code, long count, long records, String help, List<Reason> reasons) {
    if (count >= FEW_RECORDS && count > FEW_SHARE * records) {
      reasons.add(
          new Reason(
              code, "%s of the last %s records were %s; %s".formatted(count, records, code, help)));
    }
  }

  /** It grows if the last minute has added more than the readers take in ten seconds. */
  private void backlog(Totals last, List<Reason> reasons) {
    Totals before = null;
    for (Totals each : window) {
      before = each.backlog != null && last.at - each.at >= PATIENCE_MILLIS ? each : before;
    }
    if (before != null
        && last.backlog != null
        && last.backlog - before.backlog
            > Math.max(FEW_RECORDS, (last.events - before.events) / 6)) {
      String what = "the backlog has grown from %s to %s records in a minute";
      reasons.add(new Reason("backlog", what.formatted(before.backlog, last.backlog)));
    }
  }
}
