package cepplanner.runtime.task;

import cepplanner.runtime.errors.RunFailure;
import java.time.Clock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * For an engine that restarts tasks one by one: makes a reader or a rules task anew after a fault
 * that may pass, as if its worker had restarted.
 */
public final class RestartingTask<T extends Task> {
  private final Supplier<T> maker;
  private final Clock clock;
  private final Consumer<String> warnings;
  private final Backoff backoff = new Backoff();
  private T task;

  public RestartingTask(Supplier<T> maker, Clock clock, Consumer<String> warnings) {
    this.maker = maker;
    this.clock = clock;
    this.warnings = warnings;
  }

  /** Gives `otherwise` while there is no task. */
  public <R> R call(Function<T, R> work, R otherwise) {
    try {
      if (task == null && backoff.isOver(clock.millis())) {
        task = maker.get();
      }
      return task == null ? otherwise : work.apply(task);
    } catch (RunFailure e) {
      if (!RunFailure.mayPass(e)) {
        throw e;
      }
      backoff.failed(clock.millis());
      warnings.accept(Backoff.warning(e));
      if (task != null) {
        task.close();
        task = null;
      }
      return otherwise;
    }
  }

  public void run(Consumer<T> work) {
    call(
        own -> {
          work.accept(own);
          return null;
        },
        null);
  }
}
