package cepplanner.runtime.cli;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.config.Endpoint;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.job.ViolationMessages;
import cepplanner.runtime.profile.Profile;
import cepplanner.runtime.profile.Sample;
import cepplanner.runtime.status.StatusServer;
import cepplanner.runtime.task.ResultFiles;
import cepplanner.runtime.verify.Comparison;
import cepplanner.runtime.verify.Expectation;
import cepplanner.runtime.verify.IgnoredFields;
import cepplanner.runtime.verify.ReferenceRun;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/**
 * The command line of a bundle. Exit 1 is bad input, a failed run or a difference; 2 a wrong call.
 */
@Command(
    name = "./run",
    description = "Runs the planned rules on files of events, or on a cluster.")
public final class Launcher {
  private static final String OUT =
      "The folder for detections.jsonl, stats.json and rejected.jsonl.";

  private final CommandContext context;
  private final Engine engine;
  private final ConsoleReport report;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  private boolean help;

  public Launcher(CommandContext context, Engine engine) {
    this.context = context;
    this.engine = engine;
    report = new ConsoleReport(context);
  }

  /** Runs a command and ends the JVM, which an engine's leftover threads would keep alive. */
  public static void launch(
      String[] args, Class<? extends ServiceProvider> services, Engine engine) {
    PrintWriter out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
    CommandContext context =
        new CommandContext(() -> new Bundle(null), services, out, standardError());
    int exit = new Launcher(context, engine).execute(args);
    engine.close();
    if (!engine.ownsProcess()) {
      System.exit(exit);
    } else if (exit != 0) {
      throw new RunFailure("the command has failed, as it has printed above");
    }
  }

  public static PrintWriter standardError() {
    return new PrintWriter(System.err, true, StandardCharsets.UTF_8);
  }

  public int execute(String... args) {
    try {
      CommandLine line = new CommandLine(this);
      engine.commands(context).forEach(line::addSubcommand);
      return line.setOut(context.out)
          .setErr(context.err)
          .setExpandAtFiles(false)
          .setCaseInsensitiveEnumValuesAllowed(true)
          .setExecutionExceptionHandler(
              (e, command, parsed) -> fail(e.getCause() instanceof Error fatal ? fatal : e))
          .execute(args);
    } catch (Error e) {
      return fail(e);
    }
  }

  private int fail(Throwable thrown) {
    context.err.println(RunFailure.describe(thrown));
    return 1;
  }

  @Command(name = "local", description = "Runs the topology on a cluster inside this process.")
  int local(
      @Mixin RunOptions options,
      @Mixin StateOptions state,
      @Option(names = "--out", required = true, paramLabel = "DIR", description = OUT) Path dir,
      @Option(
              names = "--speed",
              paramLabel = "N",
              converter = RunOptions.Speed.class,
              description = "Replay the events at N times their own pace. Default: at once.")
          double speed,
      @Option(
              names = "--status",
              paramLabel = "HOST:PORT|off",
              description =
                  "Where the page can watch the run. Default: 127.0.0.1:7780, or a free port.")
          String address)
      throws InterruptedException, IOException {
    options.open(context);
    engine.check(options.transport(false, 0));
    try (state) {
      ResultFiles.requireOwn(dir);
      state.prepare(options);
      options.findEvents();
      Job job = state.attach(options.job(options.settings(false, speed), dir), context);
      RunResult result = "off".equals(address) ? engine.runLocally(job) : watched(job, address);
      boolean sound = report.violations(job, result, ViolationMessages::crossesSessions);
      return report.input(result, job, see(dir)) & report.result("local", result) & sound ? 0 : 1;
    }
  }

  private RunResult watched(Job job, String address) throws InterruptedException {
    String token = Endpoint.newToken();
    Endpoint endpoint = Endpoint.of(address == null ? Endpoint.DEFAULT : address, token);
    try (StatusServer server = StatusServer.start(endpoint, address == null, job.board())) {
      context.err.println("status: " + server.endpoint().link("localhost", token));
      RunResult result = engine.runLocally(job);
      if (job.transport().speed() > 0) {
        // Someone is watching, and their page has yet to learn how the run ended.
        Thread.sleep(3000);
      }
      return result;
    }
  }

  @Command(name = "single", description = "Runs all rules as written in one Drools session.")
  int single(
      @Mixin RunOptions options,
      @Option(names = "--out", required = true, paramLabel = "DIR", description = OUT) Path dir) {
    options.refuse(
        "`single` runs no topology",
        "--readers",
        "--batch",
        "--batch-delay",
        "--serialise",
        "--workers");
    ResultFiles.requireOwn(dir);
    options.open(context).compileWhole();
    options.findEvents();
    Job job = options.job(options.settings(false, 0), dir);
    RunResult result = ReferenceRun.run(job);
    report.violations(job, result, (messages, violation) -> false);
    return report.input(result, job, see(dir)) & report.result("single", result) ? 0 : 1;
  }

  @Command(name = "verify", description = "Runs both, and succeeds if their detections are equal.")
  int verify(
      @Mixin RunOptions options,
      @Option(names = "--out", paramLabel = "DIR", description = "Keep both runs' files here.")
          Path kept,
      @Option(
              names = "--expect",
              paramLabel = "FILE",
              description =
                  "Also compare with your application's results: a JSON value on each line.")
          Path expected,
      @Option(
              names = "--ignore",
              paramLabel = "FIELD",
              split = ",",
              description = "Fields to leave out of the comparisons, at any depth.")
          List<String> fields) {
    IgnoredFields ignored = new IgnoredFields(fields == null ? List.of() : fields);
    engine.check(options.transport(true, 0));
    Bundle bundle = options.open(context);
    Expectation expectation =
        expected == null ? null : new Expectation(expected, ignored, bundle.manifest());
    report.warnOfExternals(bundle.manifest());
    try (TempFolder scratch = new TempFolder()) {
      Path dir = kept == null ? scratch.path() : kept;
      Path singleDir = dir.resolve("single");
      Path localDir = dir.resolve("local");
      Bundle apart = bundle.asInNewProcess();
      apart.run(apart::compileWhole);
      options.findEvents();
      RunConfig config = options.settings(true, 0);
      Job reference =
          apart.call(() -> options.job(apart, config.asMuted(), singleDir, context::note));
      RunResult single = apart.call(() -> ReferenceRun.run(reference));
      String rejected = kept == null ? "--out DIR keeps the list" : see(singleDir);
      boolean read = report.input(single, reference, rejected);
      if (!report.result("single", single)) {
        return 1;
      }
      Verdict verdict = new Verdict(context, reference, single);
      verdict.warnOfUntried();
      if (!read) {
        context.out.println("not verified: input was rejected");
        return 1;
      }
      Bundle spread = bundle.withProcessPerMachine();
      RunResult local = engine.runLocally(options.job(spread, config, localDir, note -> {}));
      single.violations.addAll(local.violations);
      boolean sound = report.violations(reference, single, (messages, violation) -> true);
      if (!report.result("local", local)) {
        return 1;
      }
      boolean equal =
          verdict.on(Comparison.ofRuns(bundle.manifest(), singleDir, localDir, ignored));
      boolean asExpected = expectation == null || verdict.on(expectation, localDir);
      verdict.warnOfUnmet(ignored);
      return equal && asExpected && sound ? 0 : 1;
    }
  }

  @Command(
      name = "profile",
      description = "Measures what the rules cost on this machine, for `cep-planner plan --stats`.")
  int profile(
      @Mixin RunOptions options,
      @Option(
              names = "--out",
              paramLabel = "DIR",
              defaultValue = ".",
              description = "The folder for stats.json. Default: the current one.")
          Path dir,
      @Option(
              names = "--for",
              paramLabel = "DURATION",
              defaultValue = "30s",
              converter = RunOptions.Duration.class,
              description = "How long to repeat the sample. Default: ${DEFAULT-VALUE}.")
          long millis,
      @Option(
              names = "--max-events",
              paramLabel = "N",
              converter = RunOptions.Positive.class,
              description =
                  "The sample is the first so many events. Default: 200000, or up to five times that if half of them then expire.")
          Long mostEvents) {
    options.refuse(
        "`profile` runs the rules tasks in turn, without a topology",
        "--readers",
        "--serialise",
        "--workers");
    options.open(context);
    options.findEvents();
    Job job = options.job(options.settings(false, 0).asMuted(), dir);
    Sample sample = new Sample(job, mostEvents);
    if (!report.input(sample.result, job, "`./run single` lists them")) {
      return 1;
    }
    if (sample.result.failure == null) {
      if (sample.result.counts.spanMillis() == 0) {
        String what = "the events cover no time, so they measure no load";
        throw new RunFailure("events", what, options.events.toString(), "use a longer sample");
      }
      sample.describe(context::note);
      context.note(
          "the sample is run many times, and so are the rules' consequences; outputs are muted");
      JsonNode stats = new Profile(job, sample, context::note).measure(millis);
      new ResultFiles(job).save(stats);
      report.profile(stats, dir.resolve(ResultFiles.STATS));
    }
    return report.result("profile", sample.result) ? 0 : 1;
  }

  private static String see(Path dir) {
    return "see " + dir.resolve(ResultFiles.REJECTED);
  }
}
