package cepplanner.runtime.drools;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.bundle.UserClassLoader;
import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.recovery.DurableSession;
import cepplanner.runtime.session.Muting;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.file.FileInput;
import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.transport.Message.Detection;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Watermark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Restores sessions from Drools' snapshots at random events. None may throw or hang, and a shape
 * that says `exact` must detect what an unbroken session does. `-Dtraces=N -Dshapes='.*'` makes it
 * longer, and `-Dequality=true` runs it under equality.
 */
final class RestoreTest extends Fixture {
  private static final int TRACES = Integer.getInteger("traces", 2);
  private static final int EVENTS = 120;
  private static final int RESTORES = 5;

  @TestFactory
  Stream<DynamicTest> aRestoreNeverThrowsOrHangs() {
    String names =
        System.getProperty("shapes", "(absence|expiry|interval|logical|timer)-.*|no-loop|query.*");
    FolderStorage shapes = FolderStorage.at(Path.of("src/test/resources/shapes"));
    return shapes.list("").stream()
        .filter(name -> name.matches("(" + names + ")\\.drl"))
        .map(shapes::path)
        .map(file -> DynamicTest.dynamicTest(file.getFileName().toString(), () -> test(file)));
  }

  private void test(Path file) throws IOException {
    String drl = Files.readString(file);
    Project project = new Project(dir.resolve(file.getFileName()), "package p;\n");
    project.base("{'name': 'main', 'equality': %s}".formatted(Boolean.getBoolean("equality")));
    String[] rules =
        found("(?m)^rule \"(.*?)\"", drl).map(it -> it.group(1)).toArray(String[]::new);
    project.fileOf("m", "shapes", drl, rules);
    List<String> streams = new ArrayList<>();
    for (MatchResult input : found("(?:inputs:|,) (\\w+) (\\d)", drl.split("\n")[1]).toList()) {
      project.withStream(input.group(1), "shapes." + input.group(1));
      streams.addAll(Collections.nCopies(Integer.parseInt(input.group(2)), input.group(1)));
    }
    Comparing engine = new Comparing();
    // As if every other restore were by a version that builds one node more.
    engine.otherRules =
        drl.contains("\n// renumbered\n") ? drl.replaceFirst("\\(v > ", "(id >= 0, v > ") : null;
    project.engine = engine;
    String said = "";
    for (int seed = 0; seed < TRACES; seed++) {
      engine.seed = seed;
      project.events("e.jsonl", trace(new Random(seed * 7919L), streams));
      var result =
          assertTimeoutPreemptively(Duration.ofMinutes(5), () -> project.local(), "it hangs");
      said = result.err();
    }
    System.out.printf(
        "%s: %d of %d traces compared, with %d detections; %d differ, and %d throw%n",
        file.getFileName(),
        engine.compared,
        TRACES,
        engine.detections,
        engine.differences.size(),
        engine.failures.size());
    assertEquals(List.of(), engine.failures.stream().limit(1).toList(), file.toString());
    assertTrue(engine.detections > 0, file + " tests nothing: " + said);
    if (drl.contains("\n// exact\n")) {
      assertEquals(List.of(), engine.differences.stream().limit(2).toList(), file.toString());
    }
  }

  private static Stream<MatchResult> found(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results();
  }

  /** Of a few keys, with equal times on the timers' own grid, or with distinct ones. */
  private static String[] trace(Random chance, List<String> streams) {
    String[] lines = new String[EVENTS];
    int keys = 2 + chance.nextInt(6);
    int grid = chance.nextBoolean() ? 500 : 1;
    long time = 1_000_000;
    for (int id = 0; id < EVENTS; id++) {
      time += chance.nextInt(1000 / grid + 1) * (long) grid;
      lines[id] =
          "{\"@stream\": \"%s\", \"id\": %d, \"k\": \"k%d\", \"v\": %d, \"x\": %s, \"ts\": %d}"
              .formatted(
                  streams.get(chance.nextInt(streams.size())),
                  id,
                  chance.nextInt(keys),
                  chance.nextInt(100),
                  chance.nextInt(100) / 10.0,
                  time);
    }
    return lines;
  }

  /**
   * Drives a job's only session twice: unbroken, and saved and restored as a rules task does it.
   */
  private static final class Comparing implements Engine {
    final List<String> failures = new ArrayList<>();
    final List<String> differences = new ArrayList<>();
    String otherRules;
    int seed;
    int compared;
    int detections;

    @Override
    public RunResult runLocally(Job job) {
      // Drools itself throws on some traces, which then do not count.
      List<String> unbroken = drive(job, false);
      compared++;
      detections += unbroken.size();
      try {
        compare(unbroken, drive(job, true));
      } catch (RuntimeException e) {
        failures.add("seed " + seed + ": " + RunFailure.describe(e));
      }
      throw new RunFailure("compared", "there is no result to report", null, null);
    }

    private void compare(List<String> unbroken, List<String> restored) {
      List<String> lost = new ArrayList<>(unbroken);
      List<String> added = restored.stream().filter(each -> !lost.remove(each)).toList();
      if (!lost.isEmpty() || !added.isEmpty()) {
        differences.add(
            "seed %d: lost %s, added %s"
                .formatted(
                    seed, lost.stream().limit(1).toList(), added.stream().limit(1).toList()));
      }
    }

    private List<String> drive(Job job, boolean restores) {
      PlannedSession planned = job.bundle().manifest().sessions().get(0);
      RuleBase ruleBase = job.bundle().ruleBase(planned.base());
      List<CompiledRules> bases = new ArrayList<>(List.of(ruleBase.whole()));
      if (otherRules != null && restores) {
        var text = new DrlFile("other.drl", otherRules);
        bases.add(new RuleCompiler(UserClassLoader.ORIGINAL, ruleBase.base).compile(List.of(text)));
      }
      List<String> found = new ArrayList<>();
      Random chance = new Random(seed * 104_729L);
      SourceContext reading = job.sourceContext(new TaskMetrics(), message -> {});
      try (FileInput input = new FileInput(job.files(), job.start(), reading)) {
        DurableSession session =
            DurableSession.empty(context(job, planned, bases.get(0), found), planned);
        for (Stamped next; (next = input.next()) != null; ) {
          session.accept(next);
          if (chance.nextInt(EVENTS) < RESTORES && restores) {
            session.accept(new Watermark(next.stamp()));
            Map<String, byte[]> snapshot = session.save();
            session.close();
            Collections.rotate(bases, 1);
            SessionContext context = context(job, planned, bases.get(0), found);
            session =
                DurableSession.restore(context, planned, snapshot, planned.id(), next.stamp());
            context.muting().before(Long.MIN_VALUE);
          }
        }
        session.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return found;
    }

    private static SessionContext context(
        Job job, PlannedSession planned, CompiledRules base, List<String> found) {
      RuleBase ruleBase = job.bundle().ruleBase(planned.base());
      TaskMetrics counts = new TaskMetrics();
      counts.machine = "m";
      return new SessionContext(
          job,
          ruleBase,
          base,
          planned.streams(),
          List.of(),
          null,
          new Muting(job.settings()),
          counts,
          message -> {
            if (message instanceof Detection detection) {
              found.add(new String(detection.json(), StandardCharsets.UTF_8));
            }
          },
          session -> {});
    }
  }
}
