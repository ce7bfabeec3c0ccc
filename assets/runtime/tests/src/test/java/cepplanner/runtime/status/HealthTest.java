package cepplanner.runtime.status;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.metrics.TaskMetrics;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.junit.jupiter.api.Test;

/** The verdict on a run whose reader takes 100 events a second. */
class HealthTest extends Fixture {
  private long now = 1_000_000;
  private long seconds;
  private final StatusBoard board =
      new StatusBoard(
          new JobOutline(
              "run",
              0,
              List.of(new JobOutline.Stream("A\"\\", true)),
              List.of(),
              List.of(),
              null,
              null),
          () -> now);

  /** `change` gets each report, with the second of the run. Gives the codes of the reasons. */
  private String after(int duration, ObjLongConsumer<TaskMetrics> change) {
    for (int step = 0; step < duration; step++) {
      now += 1000;
      TaskMetrics report = new TaskMetrics();
      report.name = "reader 0";
      report.events.put("A\"\\", 100 * ++seconds);
      report.backlog = 0L;
      change.accept(report, seconds);
      board.reported(report);
      board.sample();
    }
    return board.health().kinds();
  }

  @Test
  void manyLateOrRejectedRecordsCountUntilTheyHavePassed() {
    assertEquals("", after(100, (report, second) -> report.late.put("A", second)));
    assertEquals("late", after(1, (report, second) -> report.late.put("A", 102L)));
    assertEquals("", after(301, (report, second) -> report.late.put("A", 102L)));
    assertEquals(
        "rejected",
        after(200, (report, second) -> List.of(1, 2).forEach(each -> board.rejected(null))));
    assertEquals("degraded", board.status().at("/health/verdict").asText());
  }

  @Test
  void aBacklogCountsOnlyWhileItGrows() {
    assertEquals("", after(100, (report, second) -> report.backlog = 1_000_000 - second));
    assertEquals(
        "backlog", after(100, (report, second) -> report.backlog = 1_000_000 + 20 * second));
  }

  @Test
  void heldTimeAFullHeapSilenceAndFailureAreNamed() {
    after(
        1,
        (report, second) -> {
          report.heldMillis = 61_000;
          report.heldBy = List.of("pay-3");
          report.heapShare = 0.95;
        });
    assertHas(
        board.health().announcement(0), "held back for 61 s by pay-3", "reader 0 is 95% full");
    now += 61_000;
    assertEquals("silent heap", board.health().kinds());
    board.failed("error[rule-threw]: no\n  help: mend it");
    assertEquals("failed", board.health().verdict());
    assertHas(
        PrometheusText.of(board.status(), board.stats()),
        "cep_unhealthy{reason=\"failure\"} 1\n",
        "cep_unhealthy{reason=\"late\"} 0\n",
        "cep_events_total{stream=\"A\\\"\\\\\"} 100.0\n");
  }

  @Test
  void theNewestAnnouncementDecides() {
    String good = Health.of(List.of()).announcement(2000) + "\n  reported by the sink";
    Health bad = Health.of(List.of(new Health.Reason("late", "many were late")));
    assertNull(Health.trouble(List.of(good, "warning[kafka]: away", bad.announcement(1000))));
    assertHas(Health.trouble(List.of(bad.announcement(3000), good)), "degraded", "many were late");
  }
}
