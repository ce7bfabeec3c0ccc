package cepplanner.runtime.storm;

import cepplanner.runtime.errors.RunFailure;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.storm.task.TopologyContext;

/**
 * Ends the worker of a task that does not return from a call, so that its supervisor starts it
 * anew. Storm itself sees only whether the process lives.
 */
final class Watchdog {
  /** In the configuration of a deployed run with state; negative for never. */
  static final String HANG_MILLIS = "cep.hang.millis";

  private static final int LOOKS = 10;
  private static final int FRAMES = 8;

  /** Odd during a call. */
  private volatile long calls;

  /** Call it on the task's own thread. */
  Watchdog(Map<String, Object> conf, TopologyContext context, Consumer<Throwable> errors) {
    if (conf.get(HANG_MILLIS) instanceof Number millis && millis.longValue() > 0) {
      Thread task = Thread.currentThread();
      String id = context.getThisComponentId();
      Thread thread = new Thread(() -> watch(task, id, millis.longValue(), errors), "cep-watchdog");
      thread.setDaemon(true);
      thread.start();
    }
  }

  void run(Runnable call) {
    calls++;
    try {
      call.run();
    } finally {
      calls++;
    }
  }

  private void watch(Thread task, String id, long millis, Consumer<Throwable> errors) {
    try {
      for (int unchanged = 0; unchanged < LOOKS; ) {
        long before = calls;
        Thread.sleep(millis / LOOKS);
        unchanged = before == calls && before % 2 == 1 ? unchanged + 1 : 0;
      }
    } catch (InterruptedException e) {
      return;
    }
    try {
      String where =
          Arrays.stream(task.getStackTrace())
              .limit(FRAMES)
              .map(Object::toString)
              .collect(Collectors.joining("\n      "));
      String what = "%s has hung for %s s, so its worker is restarted".formatted(id, millis / 1000);
      errors.accept(
          new ReportedError(
              RunFailure.message("warning", "hang", what, where, "see `hang-timeout`")));
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }
}
