package cepplanner.runtime.profile;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.binding.Subtypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.drools.RuleProfiler;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import cepplanner.runtime.metrics.TaskMetrics;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.kie.api.runtime.KieSession;

/**
 * Measures what a sample costs each bolt, and divides that between delivery and the rules.
 *
 * <p>Each round runs every bolt three times: as it is, with no rules, and with a clock on each
 * rule. Only the first gives the total, so the clocks' own cost is not in it.
 */
public final class Profile {
  private static final int FEWEST_ROUNDS = 4;

  /** Of one bolt. */
  private record Round(
      TaskMetrics plain, long deliveryNanos, TaskMetrics timed, RuleProfiler clocks) {
    /** The clocks read wall time, of which the thread may have had only a part. */
    double nanos(Manifest.Rule rule) {
      double onCpu = Math.min(1, (double) timed.cpuNanos / Math.max(1, timed.wallNanos));
      return clocks.of(rule.base(), rule.id()).nanos * onCpu;
    }
  }

  private final Job job;
  private final Bundle bundle;
  private final Sample sample;
  private final Consumer<String> notes;
  private final Map<SampleReplay, List<Round>> rounds = new LinkedHashMap<>();
  private final List<PeakFacts> holdings = new ArrayList<>();

  /** By rule, the streams whose events it is asked about. */
  private final Map<String, Set<String>> streams = new HashMap<>();

  /** Whether each run gets the user's classes anew, at the price of compiling its rules again. */
  private boolean afresh;

  public Profile(Job job, Sample sample, Consumer<String> notes) {
    this.notes = notes;
    this.job = job;
    this.sample = sample;
    bundle = job.bundle();
    sample.batches.forEach(
        (bolt, batches) -> rounds.put(new SampleReplay(job, bolt, batches), new ArrayList<>()));
    bundle.ruleBases().forEach(this::findStreams);
  }

  private void findStreams(RuleBase ruleBase) {
    Map<RuleBaseMetadata.Input, Set<String>> feeders = new HashMap<>();
    StreamTypes types = StreamTypes.of(bundle.manifest(), ruleBase.base, ruleBase.types());
    Subtypes subtypes = new Subtypes(ruleBase, types);
    for (StreamType type : types.all()) {
      subtypes
          .inputs(type)
          .keySet()
          .forEach(
              input -> feeders.computeIfAbsent(input, key -> new HashSet<>()).add(type.name()));
    }
    for (RuleBaseMetadata.RuleInputs inputs : ruleBase.metadata().rules()) {
      Set<String> read = new HashSet<>();
      inputs.reads().forEach(input -> read.addAll(feeders.getOrDefault(input, Set.of())));
      streams.put(ruleBase.rule(inputs.rule()).name(), read);
    }
  }

  /** Runs rounds for about so long, and gives the content of stats.json. */
  public ObjectNode measure(long millis) {
    Map<SampleReplay, Map<String, Long>> firings = new HashMap<>();
    for (SampleReplay replay : rounds.keySet()) {
      BiConsumer<PlannedSession, KieSession> watcher =
          (planned, session) ->
              holdings.add(new PeakFacts(bundle.ruleBase(planned.base()), planned, session));
      firings.put(replay, firings(run(replay, watcher)));
    }
    Map<String, CompiledRules> none = new HashMap<>();
    bundle.ruleBases().forEach(each -> none.put(each.base.name(), each.withoutRules()));
    long end = System.nanoTime() + millis * 1_000_000;
    for (int round = 0;
        !rounds.isEmpty() && (round < FEWEST_ROUNDS || System.nanoTime() < end);
        round++) {
      for (SampleReplay replay : rounds.keySet()) {
        RuleProfiler clocks = new RuleProfiler();
        TaskMetrics plain = run(replay, (planned, session) -> {});
        TaskMetrics empty =
            replay.run(bundle, planned -> none.get(planned.base()), (planned, session) -> {});
        TaskMetrics timed =
            run(replay, (planned, session) -> clocks.attach(planned.base(), session));
        rounds.get(replay).add(new Round(plain, empty.cpuNanos, timed, clocks));
        if (!afresh
            && !Stream.of(firings(plain), firings(timed)).allMatch(firings.get(replay)::equals)) {
          return measureAfresh(millis);
        }
      }
    }
    // The JVM is still compiling in the first half.
    rounds.values().forEach(done -> done.subList(0, done.size() / 2).clear());
    return stats();
  }

  private ObjectNode measureAfresh(long millis) {
    notes.accept(
        "rules fire differently when the sample is repeated, as they do over static fields, so each"
            + " run loads your classes anew; that makes them seem somewhat slower");
    afresh = true;
    holdings.clear();
    rounds.values().forEach(List::clear);
    return measure(millis);
  }

  private TaskMetrics run(SampleReplay replay, BiConsumer<PlannedSession, KieSession> watcher) {
    Bundle own = afresh ? bundle.asInNewProcess() : bundle;
    return replay.run(
        own, planned -> own.ruleBase(planned.base()).part(planned, Set.of()), watcher);
  }

  private static Map<String, Long> firings(TaskMetrics counts) {
    Map<String, Long> firings = new HashMap<>();
    counts.rules.forEach((rule, times) -> firings.put(rule, times.activations));
    return firings;
  }

  private ObjectNode stats() {
    Map<String, Double> nanos = new HashMap<>();
    double overhead = RuleProfiler.overheadNanos();
    double delivery = 0;
    long delivered = 0;
    for (Map.Entry<SampleReplay, List<Round>> bolt : rounds.entrySet()) {
      List<Round> done = bolt.getValue();
      done.sort(Comparator.comparingLong(round -> round.plain().cpuNanos));
      TaskMetrics counts = done.get(done.size() / 2).plain();
      job.board().reported(counts);
      sample.outcome.detections += counts.activations();
      double own = Math.min(median(done, Round::deliveryNanos), counts.cpuNanos);
      divide(bolt.getKey().bolt(), done, counts.cpuNanos - own, overhead)
          .forEach((rule, part) -> nanos.merge(rule, part, Double::sum));
      delivery += own;
      delivered += TaskMetrics.total(counts.events);
    }
    job.board().finish();
    ObjectNode stats = job.board().stats().put("detections", sample.outcome.detections);
    stats.put("delivery_us", delivered == 0 ? null : Double.valueOf(delivery / delivered / 1e3));
    for (JsonNode stream : stats.get("streams")) {
      var values = sample.values.get(stream.get("name").asText());
      if (values != null) {
        values.write((ObjectNode) stream);
      }
    }
    nanos.replaceAll((rule, time) -> time / 1e9 / stats.get("seconds").asDouble());
    for (JsonNode rule : stats.get("rules")) {
      ((ObjectNode) rule).put("cpu", nanos.getOrDefault(rule.get("name").asText(), 0.0));
    }
    handlers(stats.putArray("handlers"), nanos);
    return stats;
  }

  /**
   * Divides what a bolt's rules cost. The clocks miss the agenda and the patterns' own tests; half
   * of that goes by the rules' turns, and half by the events that they read.
   */
  private Map<String, Double> divide(String bolt, List<Round> done, double all, double overhead) {
    Set<String> own = new HashSet<>();
    bundle.manifest().sessions().stream()
        .filter(session -> session.bolt().equals(bolt))
        .forEach(session -> own.addAll(session.rules()));
    Map<String, Double> timed = new HashMap<>();
    Map<String, Double> turns = new HashMap<>();
    Map<String, Double> read = new HashMap<>();
    Map<String, Long> events = done.get(0).plain().events;
    for (Manifest.Rule rule : bundle.manifest().rules()) {
      if (own.contains(rule.name())) {
        double taken = done.get(0).clocks().of(rule.base(), rule.id()).turns;
        double time = median(done, round -> round.nanos(rule));
        timed.put(rule.name(), Math.max(0, time - taken * overhead));
        turns.put(rule.name(), taken);
        Set<String> names = streams.getOrDefault(rule.name(), Set.of());
        read.put(
            rule.name(), names.stream().mapToDouble(name -> events.getOrDefault(name, 0L)).sum());
      }
    }
    double whole = median(done, round -> round.timed().cpuNanos - round.deliveryNanos());
    double missed = Math.max(0, whole - sum(timed) - sum(turns) * overhead);
    spread(missed / 2, turns, timed);
    spread(missed / 2, read, timed);
    Map<String, Double> parts = new HashMap<>();
    spread(all, timed, parts);
    return parts;
  }

  private static void spread(double amount, Map<String, Double> by, Map<String, Double> parts) {
    double all = sum(by);
    by.forEach(
        (rule, weight) ->
            parts.merge(rule, amount * (all > 0 ? weight / all : 1.0 / by.size()), Double::sum));
  }

  private static double sum(Map<String, Double> amounts) {
    return amounts.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  private static double median(List<Round> done, ToDoubleFunction<Round> figure) {
    List<Double> figures = new ArrayList<>(done.stream().map(figure::applyAsDouble).toList());
    Collections.sort(figures);
    return figures.get(figures.size() / 2);
  }

  private void handlers(ArrayNode list, Map<String, Double> cpuOfRules) {
    Map<String, Double> cpu = new LinkedHashMap<>();
    for (Manifest.Rule rule : bundle.manifest().rules()) {
      cpu.merge(rule.handler(), cpuOfRules.getOrDefault(rule.name(), 0.0), Double::sum);
    }
    cpu.forEach(
        (name, share) ->
            list.addObject()
                .put("name", name)
                .put("cpu", share)
                .put("facts", held(each -> each.facts.getOrDefault(name, 0L)))
                .put("events", held(each -> each.events.getOrDefault(name, 0L))));
  }

  private long held(Function<PeakFacts, Long> count) {
    return holdings.stream().mapToLong(count::apply).sum();
  }
}
