package cepplanner.runtime.cli;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Zone;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.Set;
import java.util.function.Supplier;

/** What the command line lends to an engine's own commands. */
public final class CommandContext {
  /**
   * The choices of a live run that a run on files has too. `start` and `snapshotMillis` may be
   * null.
   */
  public record Choices(
      Long start,
      long lateness,
      Notation notation,
      long maxFirings,
      int readers,
      TransportConfig flow,
      Long snapshotMillis) {}

  public static final long MAX_FIRINGS = RunConfig.MAX_FIRINGS;

  public static final long SNAPSHOT_MILLIS = 30_000;

  public final PrintWriter out;
  public final PrintWriter err;
  final Supplier<Bundle> resources;
  final Class<? extends ServiceProvider> services;

  public CommandContext(
      Supplier<Bundle> resources,
      Class<? extends ServiceProvider> services,
      PrintWriter out,
      PrintWriter err) {
    this.resources =
        () -> {
          Bundle bundle = resources.get();
          // The command line has its JVM to itself.
          Zone.makeDefault(bundle.manifest().zone().id());
          return bundle;
        };
    this.services = services;
    this.out = out;
    this.err = err;
  }

  /** The project's. */
  public ZoneId zone() {
    return resources.get().manifest().zone().id();
  }

  public Bundle bundle() {
    return resources.get();
  }

  /** `out` is a folder on the hosts of the readers and the sink. */
  public Job job(LiveConfig live, Choices choices, Path out) {
    RunConfig settings =
        new RunConfig(
            choices.start(),
            choices.lateness(),
            choices.notation(),
            choices.maxFirings(),
            choices.readers(),
            false,
            Set.of(),
            choices.flow(),
            false,
            null,
            choices.snapshotMillis());
    return Job.onTopics(
        resources.get(),
        services,
        live,
        settings,
        out,
        note -> err.println("note: " + note),
        Clock.systemUTC());
  }
}
