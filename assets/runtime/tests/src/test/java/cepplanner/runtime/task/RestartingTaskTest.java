package cepplanner.runtime.task;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.harness.ManualClock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestartingTaskTest {
  private final ManualClock clock = new ManualClock();
  private final long began = clock.millis();
  private final List<Long> starts = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private int closed;

  private final RestartingTask<Task> task =
      new RestartingTask<>(
          () -> {
            starts.add((clock.millis() - began) / 1000);
            return () -> closed++;
          },
          clock,
          warnings::add);

  @Test
  void thePauseDoublesUpToALimit() {
    for (int second = 0; second < 100; second++) {
      task.run(
          own -> {
            throw RunFailure.io("write", "x", new IOException("away"));
          });
      clock.advance(1000);
    }
    assertEquals(List.of(0L, 1L, 3L, 7L, 15L, 31L, 63L, 95L), starts);
    assertEquals(8, closed);
    assertEquals("warning[retry]: cannot write x: away", warnings.get(0));
  }

  @Test
  void anyOtherFaultIsNotRetried() {
    RunFailure fault = new RunFailure("rule-loops", "it loops", null, null);
    assertThrows(
        RunFailure.class,
        () ->
            task.run(
                own -> {
                  throw fault;
                }));
  }
}
