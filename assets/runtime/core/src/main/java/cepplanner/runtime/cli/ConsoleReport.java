package cepplanner.runtime.cli;

import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.job.ViolationMessages;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.transport.Message.Rejected;
import cepplanner.runtime.transport.Message.Violation;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.StreamSupport;

/** Tells the user how a run went: results on standard output, messages on standard error. */
public final class ConsoleReport {
  private static final int VIOLATIONS_SHOWN = 20;

  private final PrintWriter out;
  private final PrintWriter err;
  private final ViolationMessages messages;

  public ConsoleReport(Manifest manifest, PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
    messages = new ViolationMessages(manifest);
  }

  /** Prints the failure or the figures, and says whether the run reached its end. */
  boolean result(String run, RunResult outcome) {
    outcome.firstWarnings.forEach(err::println);
    if (outcome.failure != null) {
      err.println(outcome.failure);
      return false;
    }
    out.println(
        "%s: %d events (%d late, %d rejected), %d detections"
                .formatted(
                    run,
                    TaskMetrics.total(outcome.counts.events),
                    TaskMetrics.total(outcome.counts.late),
                    outcome.rejected,
                    outcome.detections)
            + (outcome.outputs == 0 ? "" : ", " + outcome.outputs + " outputs")
            + (outcome.counts.skipped == 0
                ? ""
                : "; decoders passed over " + outcome.counts.skipped + " records"));
    return true;
  }

  /** Prints the handlers that a profile found to cost most. */
  void profile(JsonNode stats, Path file) {
    out.println("%10s %10s %10s  handler".formatted("% of core", "own facts", "events"));
    StreamSupport.stream(stats.get("handlers").spliterator(), false)
        .sorted(Comparator.comparingDouble(handler -> -handler.get("cpu").asDouble()))
        .limit(10)
        .forEach(
            handler ->
                out.printf(
                    Locale.ROOT,
                    "%10.3g %10d %10d  %s%n",
                    100 * handler.get("cpu").asDouble(),
                    handler.get("facts").asLong(),
                    handler.get("events").asLong(),
                    handler.get("name")));
    out.println("wrote " + file.normalize() + "; give it to `cep-planner plan --stats`");
  }

  /** Prints what was wrong with the input, and says whether no stream was wholly rejected. */
  boolean input(RunResult outcome, Job job, String rejectedFile) {
    outcome.counts.assumed.forEach(note -> err.println("note: " + note));
    outcome.counts.warnings.forEach(err::println);
    boolean usable = outcome.rejected == 0 || TaskMetrics.total(outcome.counts.events) > 0;
    String severity = usable ? "warning" : "error";
    for (Rejected record : outcome.firstRejected) {
      String where = record.source() + ":" + record.line();
      err.println(RunFailure.message(severity, "rejected", record.reason(), where, null));
    }
    if (outcome.rejected > 0) {
      String how = usable ? outcome.rejected + " rejected" : "every record was rejected";
      err.println(severity + ": " + how + "; " + rejectedFile);
    }
    if (!usable || outcome.failure != null) {
      return usable;
    }
    warnOfTimes(outcome.counts, job.settings().notation());
    return rejectedStreams(outcome, job);
  }

  /** Prints the streams that had records, all of them rejected, and says whether there is none. */
  private boolean rejectedStreams(RunResult outcome, Job job) {
    Map<String, Rejected> lost = new TreeMap<>(outcome.firstOfStream);
    if (!outcome.firstOfSource.isEmpty()) {
      StreamTypes types = job.bundle().call(() -> new StreamTypes(job.bundle()));
      for (EventFile file : job.files()) {
        if (file.stream(types) != null && outcome.firstOfSource.containsKey(file.name())) {
          lost.putIfAbsent(file.stream(types).name(), outcome.firstOfSource.get(file.name()));
        }
      }
    }
    lost.keySet().removeAll(outcome.counts.events.keySet());
    lost.forEach(
        (stream, first) ->
            err.println(
                RunFailure.message(
                    "error",
                    "stream-rejected",
                    "every record of the stream %s was rejected: %s"
                        .formatted(Json.quote(stream), first.reason()),
                    first.source() + ":" + first.line(),
                    "mend the records or the stream's type, or leave them out")));
    return lost.isEmpty();
  }

  private void warnOfTimes(TaskMetrics counts, Notation stated) {
    if (counts.events.isEmpty()) {
      warn("no-events", "the files hold no event", null);
    }
    if (counts.untimed > 0) {
      warn(
          "untimed",
          counts.untimed + " events have no time, and took that of the one before",
          "name the stream's \"time\" field in data.json, or give each record \"@time\"");
    }
    if (!counts.late.isEmpty()) {
      warn(
          "late",
          TaskMetrics.total(counts.late)
              + " events are older than one before them, and met a later clock",
          "--lateness puts them in order; stats.json counts them by stream");
    }
    if (stated.timeUnit() == null && TimeParser.mayBeSeconds(counts.lastStamp)) {
      warn(
          "assumed-time",
          "numbers are read as milliseconds, so the last time is "
              + TimeParser.show(counts.lastStamp),
          "say what they count with --time-unit s or --time-unit ms");
    }
  }

  /** Two runs that share state outside need not agree. */
  void warnOfExternals(Manifest manifest) {
    manifest.globals().stream()
        .filter(Manifest.Global::isExternal)
        .forEach(
            global ->
                warn(
                    "external",
                    "both runs use the state behind `"
                        + global.name()
                        + "`, and the second sees what the first did",
                    "give each its own: cepplanner.runtime.Run.isReplaying() is true in the first"));
  }

  private void warn(String code, String what, String help) {
    err.println(RunFailure.message("warning", code, what, null, help));
  }

  public boolean crossesSessions(Violation violation) {
    return messages.crossesSessions(violation);
  }

  /** Prints the guards' findings, those that fail the run first, and says whether none does. */
  boolean violations(Collection<Violation> violations, Predicate<Violation> fails) {
    violations.stream()
        .sorted((a, b) -> Boolean.compare(fails.test(b), fails.test(a)))
        .limit(VIOLATIONS_SHOWN)
        .forEach(
            each -> err.println(messages.describe(each, fails.test(each) ? "error" : "warning")));
    if (violations.size() > VIOLATIONS_SHOWN) {
      err.println("note: stats.json lists all " + violations.size() + " missing ties");
    }
    return violations.stream().noneMatch(fails);
  }
}
