package cepplanner.runtime.task;

import cepplanner.runtime.errors.RunFailure;

/** The pause after a fault that may pass. It doubles while faults follow each other. */
final class Backoff {
  /** How a warning of such a fault starts. */
  static final String WARNING = "warning[retry]";

  private static final long FIRST_MILLIS = 1000;
  private static final long LONGEST_MILLIS = 32_000;
  private static final long CALM_MILLIS = 300_000;

  private long millis;
  private long failedAt = Long.MIN_VALUE / 2;

  static String warning(Throwable fault) {
    return RunFailure.describe(fault).replaceFirst("^error\\[[\\w-]+]", WARNING);
  }

  void failed(long now) {
    millis = now - failedAt > CALM_MILLIS ? FIRST_MILLIS : Math.min(2 * millis, LONGEST_MILLIS);
    failedAt = now;
  }

  boolean isOver(long now) {
    return Math.abs(now - failedAt) >= millis;
  }
}
