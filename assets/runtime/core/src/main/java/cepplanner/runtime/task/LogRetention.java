package cepplanner.runtime.task;

import cepplanner.runtime.job.Interval;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.recovery.Acknowledgements;
import cepplanner.runtime.recovery.StateDependencies;
import cepplanner.runtime.source.Input;
import cepplanner.runtime.transport.Message.Event;

/** Lets a reader's input forget the moves of the clock that no rewind and no warm-up needs. */
final class LogRetention {
  private static final long HOUR = 3_600_000;

  private final Job job;

  /** Both checkpoints of a task are younger than this. */
  private final Interval rounds;

  /** What every task had reported a round ago. */
  private long settled = Event.REFERENCE;

  LogRetention(Job job) {
    this.job = job;
    rounds =
        new Interval(HOUR + (job.stateStore() == null ? 0 : 10 * job.settings().snapshotMillis()));
  }

  /** `stamp` is the reader's. */
  void tick(Input input, long now, long stamp) {
    if (job.live() != null && rounds.restartIfOver(now)) {
      if (settled != Event.REFERENCE) {
        input.forgetBefore(settled - StateDependencies.longestHorizon(job.bundle()));
      }
      settled =
          job.stateStore() == null
              ? stamp
              : Acknowledgements.Stored.in(job.stateStore())
                  .settled()
                  .min()
                  .orElse(Event.REFERENCE);
    }
  }
}
