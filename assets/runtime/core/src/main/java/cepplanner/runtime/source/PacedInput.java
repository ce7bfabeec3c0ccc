package cepplanner.runtime.source;

import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Watermark;
import java.time.InstantSource;
import java.util.Map;

/** Replays an input at a multiple of its own pace, with watermarks so that timers keep it too. */
public final class PacedInput implements Input {
  private static final long WATERMARK_MILLIS = 20;

  private final Input input;
  private final long start;
  private final double speed;
  private final InstantSource clock;
  private final long began;
  private long watermarkAt;
  private Stamped held;

  public PacedInput(Input input, long start, double speed, InstantSource clock) {
    this.input = input;
    this.start = start;
    this.speed = speed;
    this.clock = clock;
    began = clock.millis();
    watermarkAt = began;
  }

  @Override
  public Stamped next() {
    Stamped next = held == null ? input.next() : held;
    long now = clock.millis();
    long due = (long) (start + (now - began) * speed);
    held = next != null && next.stamp() > due ? next : null;
    if (held == null) {
      return next;
    }
    if (now - watermarkAt < WATERMARK_MILLIS) {
      return null;
    }
    watermarkAt = now;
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
