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
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** Tells the user how a run went: results on standard output, messages on standard error. */
record ConsoleReport(CommandContext context) {
  private static final int VIOLATIONS_SHOWN = 20;

  /** Prints the failure or the figures, and says whether the run reached its end. */
  boolean result(String run, RunResult result) {
    result.firstWarnings.forEach(context.err::println);
    if (result.failure != null) {
      context.err.println(result.failure);
      return false;
    }
    TaskMetrics counts = result.counts;
    long events = TaskMetrics.total(counts.events);
    long late = TaskMetrics.total(counts.late);
    context.out.println(
        "%s: %d events (%d late, %d rejected), %d detections"
                .formatted(run, events, late, result.rejected, result.detections)
            + (result.outputs == 0 ? "" : ", " + result.outputs + " outputs")
            + (counts.skipped == 0 ? "" : "; decoders passed over " + counts.skipped + " records"));
    return true;
  }

  /** Prints the handlers that a profile found to cost most. */
  void profile(JsonNode stats, Path file) {
    context.out.println("%10s %10s %10s  handler".formatted("% of core", "own facts", "events"));
    stats
        .get("handlers")
        .valueStream()
        .sorted(Comparator.comparingDouble(handler -> -handler.get("cpu").asDouble()))
        .limit(10)
        .forEach(
            handler ->
                context.out.printf(
                    Locale.ROOT,
                    "%10.3g %10d %10d  %s%n",
                    100 * handler.get("cpu").asDouble(),
                    handler.get("facts").asLong(),
                    handler.get("events").asLong(),
                    handler.get("name")));
    context.out.println("wrote " + file.normalize() + "; give it to `cep-planner plan --stats`");
  }

  /** Prints what was wrong with the input, and says whether no stream was wholly rejected. */
  boolean input(RunResult result, Job job, String rejectedFile) {
    result.counts.assumed.forEach(context::note);
    result.counts.warnings.forEach(context.err::println);
    boolean usable = result.rejected == 0 || TaskMetrics.total(result.counts.events) > 0;
    String severity = usable ? "warning" : "error";
    result.firstRejected.forEach(each -> print(severity, "rejected", "", each, null));
    if (result.rejected > 0) {
      String how = usable ? result.rejected + " rejected" : "every record was rejected";
      context.err.println(severity + ": " + how + "; " + rejectedFile);
    }
    if (!usable || result.failure != null) {
      return usable;
    }
    warnOfTimes(result.counts, job.settings().notation());
    return rejectedStreams(result, job);
  }

  /** Prints the streams that had records, all of them rejected, and says whether there is none. */
  private boolean rejectedStreams(RunResult result, Job job) {
    Map<String, Rejected> lost = new TreeMap<>(result.firstOfStream);
    if (!result.firstOfSource.isEmpty()) {
      StreamTypes types = job.bundle().call(() -> new StreamTypes(job.bundle()));
      for (EventFile file : job.files()) {
        if (file.stream(types) != null && result.firstOfSource.containsKey(file.name())) {
          lost.putIfAbsent(file.stream(types).name(), result.firstOfSource.get(file.name()));
        }
      }
    }
    lost.keySet().removeAll(result.counts.events.keySet());
    String help = "mend the records or the stream's type, or leave them out";
    for (String stream : lost.keySet()) {
      String lead = "every record of the stream " + Json.quote(stream) + " was rejected: ";
      print("error", "stream-rejected", lead, lost.get(stream), help);
    }
    return lost.isEmpty();
  }

  private void print(String severity, String code, String lead, Rejected record, String help) {
    String where = record.source() + ":" + record.line();
    context.err.println(RunFailure.message(severity, code, lead + record.reason(), where, help));
  }

  private void warnOfTimes(TaskMetrics counts, Notation stated) {
    if (counts.events.isEmpty()) {
      context.warn("no-events", "the files hold no event", null);
    }
    if (counts.untimed > 0) {
      context.warn(
          "untimed",
          counts.untimed + " events have no time, and took that of the one before",
          "name the stream's \"time\" field in data.json, or give each record \"@time\"");
    }
    if (!counts.late.isEmpty()) {
      context.warn(
          "late",
          TaskMetrics.total(counts.late)
              + " events are older than one before them, and met a later clock",
          "--lateness puts them in order; stats.json counts them by stream");
    }
    if (stated.timeUnit() == null && TimeParser.mayBeSeconds(counts.lastStamp)) {
      context.warn(
          "assumed-time",
          "numbers are read as milliseconds, so the last time is "
              + TimeParser.show(counts.lastStamp),
          "say what they count with --time-unit s or --time-unit ms");
    }
  }

  /** Two runs that share state outside need not agree. */
  void warnOfExternals(Manifest manifest) {
    for (Manifest.Global global : manifest.globals()) {
      if (global.isExternal()) {
        context.warn(
            "external",
            "both runs use the state behind `%s`, and the second sees what the first did"
                .formatted(global.name()),
            "give each its own: cepplanner.runtime.Run.isReplaying() is true in the first");
      }
    }
  }

  /** Prints the guards' findings, those that fail the run first, and says whether none does. */
  boolean violations(Job job, RunResult result, BiPredicate<ViolationMessages, Violation> isFatal) {
    ViolationMessages messages = new ViolationMessages(job.bundle().manifest());
    Predicate<Violation> fails = violation -> isFatal.test(messages, violation);
    Collection<Violation> violations = result.violations;
    violations.stream()
        .sorted((a, b) -> Boolean.compare(fails.test(b), fails.test(a)))
        .limit(VIOLATIONS_SHOWN)
        .map(each -> messages.describe(each, fails.test(each) ? "error" : "warning"))
        .forEach(context.err::println);
    if (violations.size() > VIOLATIONS_SHOWN) {
      context.note("stats.json lists all " + violations.size() + " missing ties");
    }
    return violations.stream().noneMatch(fails);
  }
}
