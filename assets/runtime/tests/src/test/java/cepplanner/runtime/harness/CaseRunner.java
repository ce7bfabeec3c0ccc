package cepplanner.runtime.harness;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.cli.TempFolder;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.config.Safeguard;
import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.JsonLinesFile;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.job.ViolationMessages;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest.RuleFile;
import cepplanner.runtime.maven.BuildCheck;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.task.ResultFiles;
import cepplanner.runtime.verify.Comparison;
import cepplanner.runtime.verify.IgnoredFields;
import cepplanner.runtime.verify.ReferenceRun;
import java.io.IOException;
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
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * Verifies many plans in one JVM, for the differential test: a JSON request on each line of
 * standard input, and an answer on each line of standard output. All but Storm is as in `./run
 * verify`.
 */
public final class CaseRunner {
  /**
   * `off` names {@link Safeguard}s, as in `load-order`. With `crashes`, a seed, the plan runs with
   * state and its tasks are restarted.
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
  public record Answer(
      boolean equal,
      long detections,
      List<String> differences,
      List<String> violations,
      String error,
      boolean engineFailed) {}

  /** Leaves every global and channel to its default. */
  public static final class Defaults implements ServiceProvider {}

  private final Engine flink = new OnFlink();
  private Bundle bundle;
  private List<String> bundleTexts;

  public static void main(String[] args) throws IOException {
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    CaseRunner runner = new CaseRunner();
    Requests.serve(runner::answer);
    runner.flink.close();
    System.exit(0);
  }

  public Answer answer(String request) {
    try (TempFolder scratch = new TempFolder()) {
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
    // A reader for each file, so that the rules tasks' merge has work to do.
    TransportConfig transport = TransportConfig.of(3, TransportConfig.DELAY_MILLIS);
    BiFunction<String, Long, Job> job =
        (half, snapshotMillis) -> {
          var config =
              new RunConfig(
                  request.start(),
                  0,
                  Notation.UNSTATED,
                  RunConfig.MAX_FIRINGS,
                  files.size(),
                  true,
                  off,
                  transport,
                  false,
                  null,
                  snapshotMillis);
          return Job.onFiles(bundle, Defaults.class, files, config, out.resolve(half), note -> {});
        };
    Job one = job.apply("single", null);
    Job many = job.apply("split", request.crashes() == null ? null : Long.valueOf(0));
    RunResult single = ReferenceRun.run(one);
    RunResult split =
        request.crashes() == null
            ? ("flink".equals(request.engine()) ? flink : new DirectEngine()).runLocally(many)
            : crashing(many, request.crashes(), scratch);
    single.violations.addAll(split.violations);
    ViolationMessages report = new ViolationMessages(bundle.manifest());
    List<String> violations =
        single.violations.stream().map(v -> report.describe(v, "error")).toList();
    String error = single.failure != null ? single.failure : split.failure;
    Comparison comparison =
        Comparison.ofRuns(bundle.manifest(), one.out(), many.out(), new IgnoredFields(List.of()));
    boolean equal = error == null && comparison.differences() == 0;
    return new Answer(
        equal, single.detections, comparison.first(), violations, error, single.failure != null);
  }

  /** Leaves one of each result that was repeated. */
  private static RunResult crashing(Job job, long seed, Path scratch) throws IOException {
    job = new StoredState(FolderStorage.at(scratch.resolve("state"))).attach(job, null, note -> {});
    FileUtils.deleteQuietly(job.out().toFile());
    RunResult result = new CrashingEngine(seed, 16, 12).runLocally(job);
    for (Path file :
        Stream.of(ResultFiles.DETECTIONS, ResultFiles.OUTPUTS)
            .map(job.out()::resolve)
            .filter(Files::exists)
            .toList()) {
      Map<String, String> byId = new LinkedHashMap<>();
      JsonLinesFile.forEach(
          file, (line, json) -> byId.putIfAbsent(json.get("id").asText(), json.toString()));
      Files.write(file, byId.values());
    }
    if (result.failure == null && !result.firstWarnings.isEmpty()) {
      result.failure = result.firstWarnings.get(0);
    }
    return result;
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
