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
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.profile.SampleReplay.Begun;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.collections4.SetValuedMap;
import org.apache.commons.collections4.multimap.HashSetValuedHashMap;
import org.kie.api.runtime.KieSession;

/**
 * Measures what a sample costs each rules task, and divides that between delivery and the rules.
 *
 * <p>Each round runs every task three times: as it is, with no rules, and with a clock on each
 * rule. Only the first gives the total, so the clocks' own cost is not in it.
 */
public final class Profile {
  private static final int FEWEST_ROUNDS = 4;
  private static final BiConsumer<PlannedSession, KieSession> UNWATCHED = (planned, session) -> {};

  /** Of one task. */
  private record Round(
      TaskMetrics plain, long deliveryNanos, TaskMetrics timed, RuleProfiler clocks) {
    /** The clocks read wall time, of which the thread may have had only a part. */
    double nanos(Manifest.Rule rule) {
      double onCpu = Math.min(1, (double) timed.cpuNanos / Math.max(1, timed.wallNanos));
      return clocks.nanos(rule.base(), rule.id()) * onCpu;
    }

    boolean firesAs(TaskMetrics other) {
      return Stream.of(firings(plain), firings(timed)).allMatch(firings(other)::equals);
    }
  }

  private final Job job;
  private final Bundle bundle;
  private final Sample sample;
  private final Consumer<String> notes;
  private final Map<SampleReplay, List<Round>> rounds = new LinkedHashMap<>();
  private final List<Double> readings = new ArrayList<>();
  private final List<PeakFacts> peaks = new ArrayList<>();

  /** By rule, the streams whose events it is asked about. */
  private final SetValuedMap<String, String> streams = new HashSetValuedHashMap<>();

  /** Whether each run gets the user's classes anew, at the price of compiling its rules again. */
  private boolean afresh;

  public Profile(Job job, Sample sample, Consumer<String> notes) {
    this.notes = notes;
    this.job = job;
    this.sample = sample;
    bundle = job.bundle();
    for (String task : sample.batches.keySet()) {
      rounds.put(new SampleReplay(job, task, sample), new ArrayList<>());
    }
    bundle.ruleBases().forEach(this::findStreams);
  }

  private void findStreams(RuleBase ruleBase) {
    var readers = ruleBase.readers();
    StreamTypes types = StreamTypes.of(bundle.manifest(), ruleBase.base, ruleBase.types());
    Subtypes subtypes = new Subtypes(ruleBase, types);
    for (StreamType type : types.all()) {
      for (Input input : subtypes.inputs(type).keySet()) {
        readers.get(input).forEach(rule -> streams.put(rule.name(), type.name()));
      }
    }
  }

  /** Runs rounds for about so long, and gives the content of stats.json. */
  public ObjectNode measure(long millis) {
    Set<SampleReplay> replays = rounds.keySet();
    BiConsumer<PlannedSession, KieSession> counter =
        (planned, session) ->
            peaks.add(new PeakFacts(bundle.ruleBase(planned.base()), planned, session));
    var first = SampleReplay.runAll(replays, replay -> begin(replay, counter));
    Map<String, CompiledRules> none = new HashMap<>();
    bundle.ruleBases().forEach(each -> none.put(each.base.name(), each.withoutRules()));
    long end = job.clock().millis() + millis;
    for (int round = 0;
        !rounds.isEmpty() && (round < FEWEST_ROUNDS || job.clock().millis() < end);
        round++) {
      readings.add(sample.readingNanos());
      Map<SampleReplay, RuleProfiler> clocks = new HashMap<>();
      replays.forEach(replay -> clocks.put(replay, new RuleProfiler()));
      var plain = SampleReplay.runAll(replays, replay -> begin(replay, UNWATCHED));
      var empty =
          SampleReplay.runAll(
              replays, replay -> replay.begin(bundle, own -> none.get(own.base()), UNWATCHED));
      var timed = SampleReplay.runAll(replays, replay -> beginTimed(replay, clocks.get(replay)));
      for (SampleReplay replay : replays) {
        Round done =
            new Round(
                plain.get(replay),
                empty.get(replay).cpuNanos,
                timed.get(replay),
                clocks.get(replay));
        rounds.get(replay).add(done);
        if (!afresh && !done.firesAs(first.get(replay))) {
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
    peaks.clear();
    rounds.values().forEach(List::clear);
    return measure(millis);
  }

  private Begun begin(SampleReplay replay, BiConsumer<PlannedSession, KieSession> watcher) {
    Bundle own = afresh ? bundle.asInNewProcess() : bundle;
    return replay.begin(
        own, planned -> own.ruleBase(planned.base()).part(planned, Set.of()), watcher);
  }

  private Begun beginTimed(SampleReplay replay, RuleProfiler clocks) {
    return begin(replay, (planned, session) -> clocks.attach(planned.base(), session));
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
    for (Map.Entry<SampleReplay, List<Round>> task : rounds.entrySet()) {
      List<Round> done = task.getValue();
      TaskMetrics counts = medianRound(done, round -> round.plain().cpuNanos).plain();
      job.board().reported(counts);
      sample.result.detections += counts.activations();
      double own = Math.min(median(done, Round::deliveryNanos), counts.cpuNanos);
      divide(task.getKey().rules(), done, counts.cpuNanos - own, overhead)
          .forEach((rule, part) -> nanos.merge(rule, part, Double::sum));
      delivery += own;
    }
    job.board().finish();
    ObjectNode stats = job.board().stats().put("detections", sample.result.detections);
    long delivered = sample.deliveries();
    stats.put("delivery_us", delivered == 0 ? null : Double.valueOf(delivery / delivered / 1e3));
    List<Double> warm =
        readings.stream().skip(readings.size() / 2).sorted().map(each -> each / 1e3).toList();
    stats.put("reading_us", warm.isEmpty() ? null : warm.get(warm.size() / 2));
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
   * Divides what a task's rules cost. The clocks miss the agenda and the patterns' own tests; half
   * of that goes by the rules' turns, and half by the events that they read.
   */
  private Map<String, Double> divide(
      Set<String> own, List<Round> done, double all, double overhead) {

    Map<String, Double> timed = new HashMap<>();
    Map<String, Double> turns = new HashMap<>();
    Map<String, Double> read = new HashMap<>();
    Map<String, Long> events = done.get(0).plain().events;
    for (Manifest.Rule rule : bundle.manifest().rules()) {
      if (own.contains(rule.name())) {
        double taken = done.get(0).clocks().turns(rule.base(), rule.id());
        double time = median(done, round -> round.nanos(rule));
        timed.put(rule.name(), Math.max(0, time - taken * overhead));
        turns.put(rule.name(), taken);
        Set<String> names = streams.get(rule.name());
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
    return figure.applyAsDouble(medianRound(done, figure));
  }

  private static Round medianRound(List<Round> done, ToDoubleFunction<Round> figure) {
    return done.stream().sorted(Comparator.comparingDouble(figure)).toList().get(done.size() / 2);
  }

  private void handlers(ArrayNode list, Map<String, Double> cpuOfRules) {
    Map<String, Double> cpu = new LinkedHashMap<>();
    for (Manifest.Rule rule : bundle.manifest().rules()) {
      cpu.merge(rule.handler(), cpuOfRules.getOrDefault(rule.name(), 0.0), Double::sum);
    }
    for (String name : cpu.keySet()) {
      long facts = peaks.stream().mapToLong(each -> each.facts.getOrDefault(name, 0L)).sum();
      long events = peaks.stream().mapToLong(each -> each.events.getOrDefault(name, 0L)).sum();
      list.addObject()
          .put("name", name)
          .put("cpu", cpu.get(name))
          .put("facts", facts)
          .put("events", events);
    }
  }
}
