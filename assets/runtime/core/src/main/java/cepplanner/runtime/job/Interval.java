package cepplanner.runtime.job;

/** Says when a span of the wall clock has passed. It is over until it is first started. */
public final class Interval {
  private final long millis;
  private long started = Long.MIN_VALUE / 2;

  public Interval(long millis) {
    this.millis = millis;
  }

  /** A clock that is set back ends it too, since that must not hold a run up. */
  public boolean isOver(long now) {
    return Math.abs(now - started) >= millis;
  }

  public void restart(long now) {
    started = now;
  }

  public boolean restartIfOver(long now) {
    boolean over = isOver(now);
    started = over ? now : started;
    return over;
  }
}
