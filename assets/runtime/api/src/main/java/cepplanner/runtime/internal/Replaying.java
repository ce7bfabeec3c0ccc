package cepplanner.runtime.internal;

import java.util.function.BooleanSupplier;

/** How the core answers {@code Run.isReplaying()}. This is not for a project's own code. */
public final class Replaying {
  /** The answer of the session that the thread is driving. */
  public static final ThreadLocal<BooleanSupplier> CURRENT =
      ThreadLocal.withInitial(() -> () -> false);

  private Replaying() {}
}
