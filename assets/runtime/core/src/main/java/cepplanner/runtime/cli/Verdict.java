package cepplanner.runtime.cli;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.verify.Comparison;
import cepplanner.runtime.verify.Expectation;
import cepplanner.runtime.verify.IgnoredFields;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What `verify` concludes, and how much of the project its events have left untried. */
final class Verdict {
  private static final int NAMES_SHOWN = 20;
  private static final int RULES_SHOWN = 10;
  private static final int SHOWN_PER_RULE = 3;

  private final CommandContext context;
  private final RunResult reference;
  private final int rules;
  private final List<String> unfired = new ArrayList<>();
  private final Set<String> emptyStreams = new TreeSet<>();

  /** Of the reference's run, once it has ended. */
  Verdict(CommandContext context, Job job, RunResult reference) {
    this.context = context;
    this.reference = reference;
    JsonNode counted = job.board().stats().get("rules");
    rules = counted.size();
    for (JsonNode rule : counted) {
      if (rule.get("activations").asLong() == 0) {
        unfired.add(rule.get("name").asText());
      }
    }
    job.bundle().manifest().edges().values().forEach(emptyStreams::addAll);
    emptyStreams.removeAll(reference.counts.events.keySet());
  }

  void warnOfUntried() {
    if (!emptyStreams.isEmpty()) {
      context.warn(
          "no-records",
          "rules read streams of which no record was read: " + names(emptyStreams),
          "add events of these streams");
    }
    if (!unfired.isEmpty()) {
      context.warn(
          "never-fired",
          unfired.size() + " of " + rules + " rules never fired: " + names(unfired),
          "add events that make them fire"
              + (unfired.size() > NAMES_SHOWN
                  ? "; with --out DIR, single/stats.json has each rule's `activations`"
                  : ""));
    }
  }

  void warnOfUnmet(IgnoredFields ignored) {
    if (!ignored.unmet().isEmpty()) {
      String what = "--ignore names fields that no result has: " + names(ignored.unmet());
      context.warn("unknown-field", what, "spell them as in detections.jsonl or outputs.jsonl");
    }
  }

  /** Prints the verdict, and says whether there are results, and the plan gives them all. */
  boolean on(Comparison comparison) {
    comparison.first().forEach(context.out::println);
    if (comparison.differences() > 0) {
      context.out.println(
          "different: " + comparison.differences() + " differences from one engine");
      suggestIgnoring(comparison.fields());
      return false;
    }
    if (reference.detections + reference.outputs == 0) {
      context.out.println("not verified: no rule fired, so there is nothing to compare");
      return false;
    }
    context.out.println(
        "equal: the plan gives the %d detections of one engine".formatted(reference.detections)
            + (unfired.isEmpty()
                ? ""
                : ", but " + unfired.size() + " of " + rules + " rules never fired"));
    return true;
  }

  /** Prints the verdict on the run in this folder, and says whether its results are as expected. */
  boolean on(Expectation expectation, Path folder) {
    Map<String, List<String>> differences = expectation.differencesFrom(folder);
    for (String rule : differences.keySet().stream().limit(RULES_SHOWN).toList()) {
      String title =
          rule.equals(Expectation.NO_RULE) ? "of no known rule" : "rule " + Json.quote(rule);
      context.out.println(title + ": " + differences.get(rule).size());
      differences.get(rule).stream()
          .limit(SHOWN_PER_RULE)
          .forEach(text -> context.out.println("  " + text));
    }
    String theirs = expectation.summary() + " of your application";
    int count = differences.values().stream().mapToInt(List::size).sum();
    if (count == 0) {
      context.out.println("as expected: the plan gives the " + theirs);
      return true;
    }
    context.out.println("not as expected: " + count + " differences from the " + theirs);
    context.note("--ignore FIELD,... leaves out fields such as ids and times of the wall clock");
    return false;
  }

  /** A map's keys count as fields, and are not all fit to be pasted into a shell. */
  private void suggestIgnoring(Set<String> fields) {
    List<String> plain =
        fields.stream().filter(field -> field.matches("[\\p{L}\\p{N}_.]+")).toList();
    if (!plain.isEmpty()) {
      context.note(
          "fields that hold the wall clock or chance can be left out: --ignore "
              + plain.stream().limit(NAMES_SHOWN).collect(Collectors.joining(",")));
    }
  }

  private static String names(Collection<String> all) {
    return all.stream().limit(NAMES_SHOWN).map(Json::quote).collect(Collectors.joining(", "))
        + (all.size() > NAMES_SHOWN ? " and " + (all.size() - NAMES_SHOWN) + " more" : "");
  }
}
