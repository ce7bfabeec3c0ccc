package cepplanner.runtime.deploy;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.RunOptions;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.handover.Handover;
import cepplanner.runtime.handover.StopPoint;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.status.Health;
import cepplanner.runtime.store.StateStore;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * `./run deploy`, `handover` and `status`, as they are on every engine. An adapter adds its own
 * commands.
 */
public abstract class ClusterCommands {
  /** In a deployed job's configuration: whether its tasks ask for host tags. */
  public static final String TAGGED = "cep.pinned";

  /** How often a new job is looked at, twice a second, before it is given up. */
  public static final int PLACEMENT_POLLS = 120;

  /** How a deployed job is doing. `state` is in the engine's words. */
  public record Status(
      String state,
      long uptimeSeconds,
      boolean tagged,
      List<PlacedTask> tasks,
      List<String> problems) {}

  protected final CommandContext context;
  private final ClusterErrors errors;
  protected Deployment deployment;

  /** Null if there is none, or it has not been asked for. */
  protected StoredState state;

  /** Of the job, as the settings give it. */
  protected String name;

  protected ClusterCommands(CommandContext context, ClusterErrors errors) {
    this.context = context;
    this.errors = errors;
  }

  /** Reads the engine's own settings. */
  protected abstract void configure(SettingsFile settings);

  /** The name by which the cluster knows the job. */
  protected String deployedName() {
    return name;
  }

  protected abstract boolean isRunning() throws InterruptedException;

  /** Whether the engine has called this command, and so may call it again after a fault. */
  protected boolean isCalledByEngine() {
    return false;
  }

  /** Whether the engine may by then have brought the job back itself. */
  protected boolean recoversJobs() {
    return false;
  }

  /** Puts a job on the cluster under a name. */
  protected interface Starter {
    List<PlacedTask> start(Job job, String called) throws InterruptedException;
  }

  /** It may fail on what shows before the job is made. */
  protected abstract Starter submission(boolean tagged) throws InterruptedException;

  /** Ends a job at once. Does nothing if there is none of that name. */
  protected abstract void remove(String called) throws InterruptedException;

  /** Deletes what the engine keeps of a plan that has long been replaced. */
  protected void discard(StateStore plan) {}

  /** Lets the checked plan take over from the running one. */
  protected abstract void takeOver(Handover handover, long millis) throws InterruptedException;

  protected abstract Status status() throws InterruptedException;

  /** Starts jobs by `starter`, and shows where they run. */
  protected final class Placing implements Handover.Cluster {
    private final Starter starter;
    private final boolean tagged;
    private List<PlacedTask> tasks = List.of();

    public Placing(Starter starter, boolean tagged) {
      this.starter = starter;
      this.tagged = tagged;
    }

    @Override
    public void start(Job job, String called) throws InterruptedException {
      tasks = starter.start(job, called);
      context.out.println("deployed " + called + (tagged ? ", as planned:" : ", unpinned:"));
      list(tasks, tagged);
    }

    @Override
    public void remove(String called) throws InterruptedException {
      ClusterCommands.this.remove(called);
    }

    @Override
    public void discard(StateStore plan) {
      ClusterCommands.this.discard(plan);
    }
  }

  /** For commands that must work while the state cannot be read. */
  protected void findState() {
    try {
      state = deployment.state();
    } catch (RunFailure e) {
      context.err.println(RunFailure.asWarning(e));
    }
  }

  /** Pauses a run with state that is about to be ended, so that another plan can go on from it. */
  protected StopPoint pause(long millis) throws InterruptedException {
    try {
      return state == null || state.run == null
          ? null
          : StopPoint.before(state, context.clock, millis);
    } catch (RunFailure e) {
      context.err.println(RunFailure.asWarning(e));
      context.note("this plan can go on from its checkpoints, but another must warm up anew");
      return null;
    }
  }

  private void list(List<PlacedTask> tasks, boolean tagged) {
    for (PlacedTask task : tasks) {
      String machine = tagged ? " (" + Json.quote(task.machine().name()) + ")" : "";
      String how = task.state() == null ? "" : ", " + task.state();
      context.out.println("  " + task.id() + machine + " on " + task.worker() + how);
    }
  }

  /** A command that reads the settings before it runs. */
  protected abstract class OnCluster implements Callable<Integer> {
    @Option(
        names = "--settings",
        paramLabel = "FILE",
        description = "As deploy/example.properties. Default: $CEP_SETTINGS. CEP_* variables win.")
    private Path file;

    protected OnCluster() {}

    @Override
    public Integer call() throws InterruptedException {
      SettingsFile settings = new SettingsFile(file, System.getenv());
      name = settings.matching("name", "[A-Za-z][\\w-]*", "letters, digits, `_` and `-`", "cep");
      configure(settings);
      deployment = new Deployment(context, settings);
      settings.rejectUnknown();
      return run();
    }

    protected abstract int run() throws InterruptedException;
  }

  /** These commands, with the engine's own. */
  protected List<Object> with(Object stop) {
    return List.of(new Deploy(), new HandOver(), new ShowStatus(), stop);
  }

  /** A command that may let this bundle's plan take over from another. */
  private abstract class TakingOver extends OnCluster {
    @Option(
        names = "--accept-state-loss",
        description = "Start sessions empty that cannot be rebuilt from the earlier plan's.")
    boolean acceptsLoss;

    @Option(
        names = "--timeout",
        paramLabel = "DURATION",
        defaultValue = "5m",
        converter = RunOptions.Duration.class,
        description =
            "For a changed plan to start, and again to warm up. Default: ${DEFAULT-VALUE}.")
    long millis;
  }

  @Command(name = "deploy", description = "Starts the plan on a cluster, or goes on where it was.")
  private final class Deploy extends TakingOver {
    @Option(
        names = "--unpinned",
        description = "Let the engine choose the hosts: it needs no host tags.")
    private boolean unpinned;

    @Option(names = "--fresh", description = "Delete the stored state, and start empty.")
    private boolean fresh;

    @Override
    protected int run() throws InterruptedException {
      deployment.requireAll();
      if (fresh && isCalledByEngine()) {
        throw errors.failure(
            "--fresh would delete the state whenever this application is started again",
            "set another `state.topic` or `state` instead");
      }
      deployment.requireRights();
      if (fresh) {
        findState();
      } else {
        state = deployment.state();
      }
      if (isRunning()) {
        String what = "the " + errors.job() + " " + Json.quote(deployedName()) + " runs already";
        throw errors.failure(what, "./run stop it, or set another `name`");
      }
      Placing placing = new Placing(submission(!unpinned), !unpinned);
      new Launch(context, deployment, placing, name, acceptsLoss, millis)
          .start(fresh, recoversJobs());
      deployment.describe(
          placing.tasks.stream()
              .filter(task -> task.id().equals(PlacedTask.SINK))
              .map(PlacedTask::host)
              .findAny()
              .orElse("the sink's host"));
      return 0;
    }
  }

  @Command(
      name = "handover",
      description = "Lets this bundle's plan take over from the running one.")
  private final class HandOver extends TakingOver {
    @Option(names = "--check", description = "Only say what would become of each session.")
    private boolean check;

    @Override
    protected int run() throws InterruptedException {
      deployment.requireAll();
      deployment.requireRights();
      state = deployment.state();
      deployment.requireRun(state);
      if (!isRunning()) {
        throw errors.notRunning(deployedName());
      }
      Job job = deployment.successor(state.run, true);
      Handover handover = new Handover(context.out, context.err, state, job, name);
      handover.check(acceptsLoss);
      if (!check) {
        takeOver(handover, millis);
      }
      return 0;
    }
  }

  @Command(name = "status", description = "Shows where it runs; exit 1 unless it is healthy.")
  private final class ShowStatus extends OnCluster {
    @Override
    protected int run() throws InterruptedException {
      findState();
      Status status = status();
      context.out.printf(
          "%s is %s, deployed %s s ago:%n", deployedName(), status.state(), status.uptimeSeconds());
      list(status.tasks(), status.tagged());
      String trouble = Health.trouble(status.problems());
      List<String> problems =
          status.problems().stream().filter(text -> !Health.isAnnouncement(text)).toList();
      boolean hasFailed = problems.stream().anyMatch(problem -> !problem.startsWith("warning"));
      context.out.println(
          trouble != null ? trouble : hasFailed ? "health: failed" : "health: healthy");
      problems.forEach(context.err::println);
      return trouble != null || hasFailed ? 1 : 0;
    }
  }
}
