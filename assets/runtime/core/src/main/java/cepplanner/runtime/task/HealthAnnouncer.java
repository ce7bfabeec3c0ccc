package cepplanner.runtime.task;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.status.Health;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Tells the engine when a live run's health changes, since `./run status` can ask only the engine.
 */
final class HealthAnnouncer {
  /** Storm drops errors that come too fast. */
  private static final long PAUSE_MILLIS = 10_000;

  private final Job job;
  private final Consumer<String> alarms;
  private String announced;
  private long announcedAt;

  HealthAnnouncer(Job job, Consumer<String> alarms) {
    this.job = job;
    this.alarms = alarms;
  }

  void tick() {
    long now = job.clock().millis();
    if (job.live() == null || now - announcedAt < PAUSE_MILLIS) {
      return;
    }
    StateStore store = job.stateStore();
    if (announced == null) {
      // The engine may still list what an earlier sink has told it.
      boolean mayBeListed =
          store != null
              && !Objects.toString(store.read(StateKey.HEALTH, String.class), "").isEmpty();
      announced = mayBeListed ? "unknown" : "";
    }
    Health health = job.board().health();
    if (!health.kinds().equals(announced)) {
      announced = health.kinds();
      announcedAt = now;
      alarms.accept(health.announcement(now));
      if (store != null) {
        store.post(StateKey.HEALTH, announced);
      }
    }
  }
}
