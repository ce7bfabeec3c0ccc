package cepplanner.runtime.deploy;

import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.recovery.StateFolder;
import cepplanner.runtime.status.Health;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** `./run deploy` and `status`, as they are on every engine. An adapter adds its own commands. */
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

  /** Null without that setting. */
  protected StateFolder state;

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

  /** It may fail on what shows before the job is made. */
  protected abstract Deployment.Starter<List<PlacedTask>> submission(boolean tagged)
      throws InterruptedException;

  protected abstract Status status() throws InterruptedException;

  protected void list(List<PlacedTask> tasks, boolean tagged) {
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
      state = deployment.state();
      return run();
    }

    protected abstract int run() throws InterruptedException;
  }

  /** These commands, with the engine's own. */
  protected List<Object> with(Object handover, Object stop) {
    return List.of(new Deploy(), handover, new ShowStatus(), stop);
  }

  @Command(name = "deploy", description = "Starts the plan on a cluster, fed by Kafka.")
  private final class Deploy extends OnCluster {
    @Option(
        names = "--unpinned",
        description = "Let the engine choose the hosts: it needs no host tags.")
    private boolean unpinned;

    @Override
    protected int run() throws InterruptedException {
      deployment.requireAll();
      if (isRunning()) {
        String what = "the " + errors.job() + " " + Json.quote(deployedName()) + " runs already";
        throw errors.failure(what, "./run stop it, or set another `name`");
      }
      List<PlacedTask> tasks = deployment.launch(state, deployedName(), submission(!unpinned));
      context.out.println(
          "deployed " + deployedName() + (unpinned ? ", unpinned:" : ", as planned:"));
      list(tasks, !unpinned);
      tasks.stream()
          .filter(task -> task.id().equals(PlacedTask.SINK))
          .forEach(sink -> deployment.describe(sink.host()));
      return 0;
    }
  }

  @Command(name = "status", description = "Shows where it runs; exit 1 unless it is healthy.")
  private final class ShowStatus extends OnCluster {
    @Override
    protected int run() throws InterruptedException {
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
