package cepplanner.runtime.harness;

import cepplanner.runtime.job.Job;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** A wall clock that moves only when a test moves it. */
public final class ManualClock extends Clock {
  private long millis = 1_700_000_000_000L;

  public void advance(long more) {
    millis += more;
  }

  /** The same run, whose tasks read this clock. */
  public Job in(Job job) {
    return new Job(
        job.shared(),
        job.services(),
        job.files(),
        job.live(),
        job.settings(),
        job.outFolder(),
        this,
        job.start(),
        job.stateStore(),
        job.plan());
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis);
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException("the runtime reads only the instant");
  }
}
