package cepplanner.runtime.harness;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.UserClassLoader;
import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.cli.Launcher;
import cepplanner.runtime.drools.ClassNames;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.storm.StormEngine;
import cepplanner.runtime.storm.StormTest;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.ThreadUtils;

/**
 * Runs bundles' commands in one JVM, which so gets warm, for the Storm benchmark: a JSON request on
 * each line of standard input, and an answer on each line of standard output.
 */
public final class BenchRunner {
  /**
   * The arguments are those of `./run`, or `bare`, `baseline` or `keyed` and a folder of events.
   */
  record Request(String resources, String engine, List<String> arguments) {}

  /** `cpu` is that of a lone thread, or of all Java threads while a topology had tasks. */
  record Answer(int exit, String output, double cpu, long detections) {}

  /** In the name of a task's thread, on Storm or on Flink. */
  private static final Pattern TASK = Pattern.compile("-executor\\[|\\)#\\d");

  private static final long STEP_NANOS = 5_000_000;

  private static final Executor OWN_THREAD = task -> new Thread(task).start();

  private final Map<String, Bundle> bundles = new HashMap<>();
  private final Class<? extends ServiceProvider> services =
      ClassNames.find("cepplanner.app.Services", UserClassLoader.ORIGINAL)
          .<Class<? extends ServiceProvider>>map(found -> found.asSubclass(ServiceProvider.class))
          .orElse(CaseRunner.Defaults.class);
  private final Map<Bundle, Baseline> baselines = new HashMap<>();
  private final ThreadsCpu threads = new ThreadsCpu();
  private final Engine flink = new OnFlink();
  private double cpu;
  private long detections;

  private BenchRunner() {}

  public static void main(String[] args) throws IOException {
    BenchRunner runner = new BenchRunner();
    try {
      Requests.serve(line -> runner.answer(Json.MAPPER.readValue(line, Request.class)));
    } catch (RuntimeException e) {
      Requests.ANSWERS.println(RunFailure.describe(e).replace('\n', ' '));
    }
    runner.flink.close();
    System.exit(0);
  }

  private Answer answer(Request request) {
    Bundle bundle = bundles.computeIfAbsent(request.resources(), path -> new Bundle(Path.of(path)));
    System.gc();
    if (request.arguments().get(0).equals("bare")) {
      BareLoop loop = new BareLoop(bundle, services, Path.of(request.arguments().get(1)));
      return new Answer(0, "", loop.run() / 1e9, loop.detections());
    }
    if (request.arguments().get(0).equals("baseline")) {
      Baseline baseline = baselines.computeIfAbsent(bundle, Baseline::new);
      Path events = Path.of(request.arguments().get(1));
      long nanos = Uncheck.get(() -> baseline.run(events, events.resolveSibling("firings.json")));
      return new Answer(0, "", nanos / 1e9, baseline.firings.sum());
    }
    if (request.arguments().get(0).equals("keyed")) {
      Baseline baseline = baselines.computeIfAbsent(bundle, Baseline::new);
      Path events = Path.of(request.arguments().get(1));
      KeyedJob.prepare(baseline);
      var run = CompletableFuture.runAsync(() -> KeyedJob.run(events), OWN_THREAD);
      watch(run, KeyedJob::isFinished);
      run.join();
      return new Answer(0, "", cpu, baseline.firings.sum());
    }
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    Engine engine =
        job ->
            watch(
                request.engine().equals("flink") ? flink : new StormEngine(StormTest::topology),
                job);
    int exit =
        new Launcher(new CommandContext(() -> bundle, services, writer, writer), engine)
            .execute(request.arguments().toArray(String[]::new));
    return new Answer(exit, output.toString(), cpu, detections);
  }

  private RunResult watch(Engine engine, Job job) {
    var run = CompletableFuture.supplyAsync(() -> engine.runLocally(job), OWN_THREAD);
    watch(run, () -> job.board().state().equals("finished"));
    detections = run.join().detections;
    return run.join();
  }

  /** Measures from before the first task has a thread, until the last result is written. */
  private void watch(Future<?> run, BooleanSupplier isFinished) {
    long before = threads.nanos();
    for (long now = before; !run.isDone() && !hasTasks(); now = threads.nanos()) {
      before = now;
      LockSupport.parkNanos(STEP_NANOS);
    }
    while (!run.isDone() && !isFinished.getAsBoolean()) {
      LockSupport.parkNanos(STEP_NANOS);
    }
    cpu = (threads.nanos() - before) / 1e9;
  }

  private static boolean hasTasks() {
    return ThreadUtils.getAllThreads().stream().map(Thread::getName).anyMatch(TASK.asPredicate());
  }
}
