package cepplanner.runtime;

import cepplanner.runtime.Message.Stamped;

/** Rules under the drive loop, which is the same for the reference and every bolt. */
interface Session extends AutoCloseable {
  static Session of(Seat seat) {
    return seat.ruleset().base.perEvent() ? new PerEventSession(seat) : new ContinuousSession(seat);
  }

  void accept(Stamped message);

  long facts();

  @Override
  void close();
}
