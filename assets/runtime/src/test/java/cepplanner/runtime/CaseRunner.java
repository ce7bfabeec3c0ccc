package cepplanner.runtime;

import cepplanner.runtime.Manifest.RuleFile;
import cepplanner.runtime.state.Disk;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Function;

/**
 * Verifies many plans in one JVM, for the differential test: a JSON request on each line of
 * standard input, and an answer on each line of standard output. All but Storm is as in `./run
 * verify`.
 */
public final class CaseRunner {
  /**
   * `off` names safeguards: expiry, load-order, timer-order, clock-steps. With `crashes`, a seed,
   * the plan runs with state and its parts are restarted.
   */
  record Request(
      String resources,
      String events,
      Long start,
      List<String> off,
      String out,
      Long crashes,
      String engine) {}

  /**
   * `equal` is about the detections alone; `detections` counts those of one engine. `engineFailed`
   * says that the error is one engine's, so that there is nothing to compare a plan with.
   */
  record Answer(
      boolean equal,
      long detections,
      List<String> differences,
      List<String> violations,
      String error,
      boolean engineFailed) {}

  /** Leaves every global and channel to its default. */
  public static final class Defaults implements ServiceProvider {
    public Defaults() {}
  }

  private final Engine flink = new OnFlink();
  private Bundle bundle;
  private List<String> bundleTexts;

  CaseRunner() {}

  public static void main(String[] args) throws IOException {
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    PrintStream answers = System.out;
    // What consequences print must not pass for an answer.
    System.setOut(System.err);
    CaseRunner runner = new CaseRunner();
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      if (!line.isBlank()) {
        answers.write(Json.bytes(runner.answer(line)));
        answers.println();
        answers.flush();
      }
    }
    runner.flink.close();
    System.exit(0);
  }

  Answer answer(String request) {
    try (Scratch scratch = new Scratch()) {
      return run(Json.MAPPER.readValue(request, Request.class), scratch.path());
    } catch (IOException | RuntimeException | LinkageError e) {
      return new Answer(false, 0, List.of(), List.of(), RunFailure.describe(e), false);
    }
  }

  private Answer run(Request request, Path scratch) throws IOException {
    open(Path.of(request.resources()));
    Set<Safeguard> off = EnumSet.noneOf(Safeguard.class);
    for (String name : request.off() == null ? List.<String>of() : request.off()) {
      off.add(Safeguard.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_')));
    }
    Path out = request.out() == null ? scratch : Path.of(request.out());
    List<EventFile> files =
        EventFile.find(Path.of(request.events()), bundle.manifest(), note -> {});
    // A reader for each file, so that the bolts' merge has work to do.
    Flow flow = Flow.of(3, Flow.DELAY_MILLIS);
    Function<Long, Settings> settings =
        every ->
            new Settings(
                request.start(),
                0,
                Notation.UNSTATED,
                Settings.MAX_FIRINGS,
                files.size(),
                true,
                off,
                flow,
                false,
                null,
                every);
    Long snapshotMillis = request.crashes() == null ? null : Long.valueOf(0);
    Job one =
        new Job(
            bundle, Defaults.class, files, settings.apply(null), out.resolve("single"), note -> {});
    Job many =
        new Job(
            bundle,
            Defaults.class,
            files,
            settings.apply(snapshotMillis),
            out.resolve("split"),
            note -> {});
    Outcome single = Reference.run(one);
    Outcome split =
        request.crashes() == null
            ? ("flink".equals(request.engine()) ? flink : new DirectEngine()).runLocally(many)
            : crashing(many, request.crashes(), scratch);
    single.violations.addAll(split.violations);
    Report report = new Report(bundle.manifest(), null, null);
    List<String> violations =
        single.violations.stream().map(v -> report.describe(v, "error")).toList();
    String error = single.failure != null ? single.failure : split.failure;
    Comparison comparison = Comparison.ofRuns(bundle.manifest(), one.out(), many.out());
    boolean equal = error == null && comparison.differences() == 0;
    return new Answer(
        equal, single.detections, comparison.first(), violations, error, single.failure != null);
  }

  /** Leaves one of each result that was repeated. */
  private static Outcome crashing(Job job, long seed, Path scratch) throws IOException {
    new StateFolder(scratch.resolve("state")).keep(job, null);
    Disk.delete(job.out());
    Outcome outcome = new CrashingEngine(seed, 8, 12).runLocally(job);
    for (Path file : Disk.list(job.out(), Results.DETECTIONS + "|" + Results.OUTPUTS)) {
      Map<String, String> byId = new LinkedHashMap<>();
      JsonFile.forEach(
          file, (line, json) -> byId.putIfAbsent(json.get("id").asText(), json.toString()));
      Files.write(file, byId.values());
    }
    if (outcome.failure == null && !outcome.firstWarnings.isEmpty()) {
      outcome.failure = outcome.firstWarnings.get(0);
    }
    return outcome;
  }

  /** Keeps the compiled rules of the request before, if its files held the same. */
  private void open(Path folder) throws IOException {
    Bundle opened = new Bundle(folder);
    List<RuleFile> files = new ArrayList<>();
    opened.manifest().bases().forEach(base -> files.addAll(base.files()));
    opened.manifest().sessions().forEach(session -> files.addAll(session.files()));
    List<String> texts = new ArrayList<>(List.of(folder + " " + opened.manifest()));
    for (RuleFile file : files) {
      texts.add(Files.readString(folder.resolve(file.resource())));
    }
    if (!texts.equals(bundleTexts)) {
      BuildCheck.checkPlan(opened);
      bundle = opened;
      bundleTexts = texts;
    }
  }
}
