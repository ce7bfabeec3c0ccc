package cepplanner.runtime.cli;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.manifest.Zone;
import java.io.PrintWriter;
import java.time.Clock;
import java.util.function.Supplier;

/** What every command works with: the bundle, the wall clock and the user's console. */
public final class CommandContext {
  public final Class<? extends ServiceProvider> services;
  public final Clock clock = Clock.systemUTC();
  public final PrintWriter out;
  public final PrintWriter err;
  private final Supplier<Bundle> opener;

  public CommandContext(
      Supplier<Bundle> opener,
      Class<? extends ServiceProvider> services,
      PrintWriter out,
      PrintWriter err) {
    this.opener = opener;
    this.services = services;
    this.out = out;
    this.err = err;
  }

  /** Opens the bundle and gives the JVM its zone, since the command line has the JVM to itself. */
  public Bundle openBundle() {
    Bundle bundle = opener.get();
    Zone.makeDefault(bundle.manifest().zone().id());
    return bundle;
  }

  public void note(String text) {
    err.println("note: " + text);
  }

  void warn(String code, String what, String help) {
    err.println(RunFailure.message("warning", code, what, null, help));
  }
}
