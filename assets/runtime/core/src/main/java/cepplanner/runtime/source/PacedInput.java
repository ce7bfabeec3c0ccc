package cepplanner.runtime.source;

import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Watermark;
import java.util.Map;

/** Replays an input at a multiple of its own pace, with heartbeats so that timers keep it too. */
public final class PacedInput implements Input {
  private static final long HEARTBEAT_NANOS = 20_000_000;

  private final Input input;
  private final long start;
  private final double speed;
  private final long began = System.nanoTime();
  private long beat = began;
  private Stamped held;

  public PacedInput(Input input, long start, double speed) {
    this.input = input;
    this.start = start;
    this.speed = speed;
  }

  @Override
  public Stamped next() {
    Stamped next = held == null ? input.next() : held;
    long now = System.nanoTime();
    long due = (long) (start + (now - began) / 1e6 * speed);
    held = next != null && next.stamp() > due ? next : null;
    if (held == null) {
      return next;
    }
    if (now - beat < HEARTBEAT_NANOS) {
      return null;
    }
    beat = now;
    return new Watermark(due);
  }

  @Override
  public Map<String, SourceOffset> offsets() {
    return held == null ? input.offsets() : null;
  }

  @Override
  public boolean ended() {
    return held == null && input.ended();
  }

  @Override
  public void close() {
    input.close();
  }
}
