package cepplanner.runtime.status;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.config.Endpoint;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.metrics.TaskMetrics;
import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What the board makes of reports, and who may read it. */
class StatusTest {
  private static final String TOKEN = Endpoint.newToken();
  private static final long SECOND = 1_000_000_000;

  private long now = 1_000_000;
  private final StatusBoard board =
      new StatusBoard(
          new JobOutline(
              "run",
              0,
              List.of(new JobOutline.Stream("A", true)),
              List.of("busy", "rare & odd"),
              List.of(new JobOutline.Machine("m", Set.of("m_0", "m_1"), Set.of("A"), Set.of("r"))),
              "{\"machines\": [{\"name\": \"m\", \"load\": 0.25}]}"
                  .getBytes(StandardCharsets.UTF_8),
              "storm"),
          () -> now);

  /** A task that gets 100 events and 10 tuples a second, at twice their own pace. */
  private void report(String task, long seconds, double busy) {
    TaskMetrics counts = new TaskMetrics();
    counts.name = task;
    counts.machine = "m";
    counts.wallNanos = seconds * SECOND;
    counts.busyNanos = (long) (busy * seconds * SECOND);
    counts.cpuNanos = counts.busyNanos;
    counts.tuples = 10 * seconds;
    counts.events.put("A", 100 * seconds);
    counts.facts = 7;
    counts.saw(0);
    counts.saw(2000 * seconds);
    board.reported(counts);
  }

  private JsonNode machine() {
    return board.status().at("/machines/0");
  }

  @Test
  void aMachineHasFiguresOnlyWhileAllItsTasksReport() {
    assertTrue(machine().get("events").isNull());
    report("m_0", 1, 0.5);
    assertTrue(machine().get("capacity").isNull());
    report("m_1", 1, 0.1);
    board.rejected("A");
    board.rejected(null);
    Map.of(
            "capacity", 0.5,
            "execute_latency_ms", 30.0,
            "events_per_second", 200.0,
            "load", 0.25,
            "predicted_load", 0.25,
            "facts", 14.0,
            "rejected", 1.0)
        .forEach((key, value) -> assertEquals(value, machine().get(key).asDouble(), 1e-9, key));
    now += 11_000;
    report("m_0", 12, 0.5);
    board.sample();
    for (String key : List.of("capacity", "events_per_second", "load", "facts", "lag_ms")) {
      assertTrue(machine().get(key).isNull(), key);
      assertTrue(board.status().at("/history/0/machines/0").get(key).isNull(), key);
    }
  }

  @Test
  void theHistoryIsBoundedAndSpansTheRun() {
    long began = now;
    for (int second = 1; second <= 5000; second++) {
      now += 1000;
      report("m_0", second, 0.5);
      report("m_1", second, 0.1);
      board.sample();
    }
    JsonNode history = board.status().get("history");
    assertTrue(history.size() > 100 && history.size() <= 240, "" + history.size());
    assertTrue(history.get(0).get("at").asLong() < began + 60_000);
    assertTrue(history.get(history.size() - 1).get("at").asLong() > now - 60_000);
    assertEquals(200, history.at("/99/machines/0/events_per_second").asDouble(), 1e-9);
  }

  private static HttpResponse<String> ask(
      StatusServer server, String method, String path, String token) throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.endpoint().port() + path))
            .method(method, HttpRequest.BodyPublishers.noBody());
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    return HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private static List<String> times(StatusServer server, String query) throws Exception {
    String body = ask(server, "GET", "/v1/detections?" + query, TOKEN).body();
    return Json.MAPPER.readTree(body).findValuesAsText("time");
  }

  private StatusServer serve() {
    return StatusServer.start(Endpoint.of("127.0.0.1:0", TOKEN), false, board);
  }

  @Test
  void aPageOfAnyOriginMayReadWithTheToken() throws Exception {
    try (StatusServer server = serve()) {
      var preflight = ask(server, "OPTIONS", "/v1/status", null).headers();
      assertEquals(List.of("Authorization"), preflight.allValues("Access-Control-Allow-Headers"));
      assertEquals(List.of("true"), preflight.allValues("Access-Control-Allow-Private-Network"));
      var refused = ask(server, "GET", "/v1/status?token=" + TOKEN, null);
      assertEquals(401, refused.statusCode());
      assertEquals(List.of("*"), refused.headers().allValues("Access-Control-Allow-Origin"));
      assertEquals(401, ask(server, "GET", "/v1/status", TOKEN.substring(1)).statusCode());
      assertEquals(200, ask(server, "GET", "/v1/status", TOKEN).statusCode());
      assertEquals(405, ask(server, "POST", "/v1/status", TOKEN).statusCode());
      assertEquals(404, ask(server, "GET", "/v2/status", TOKEN).statusCode());
      assertEquals(400, ask(server, "GET", "/v1/detections?limit=-1", TOKEN).statusCode());
    }
  }

  @Test
  void aBusyRuleHidesNoRareOne() throws Exception {
    board.detected("rare & odd", "n", Json.bytes(Map.of("time", 1)), false);
    for (int time = 2; time <= 5000; time++) {
      board.detected("busy", "m", Json.bytes(Map.of("time", time)), false);
    }
    try (StatusServer server = serve()) {
      assertEquals(List.of("1"), times(server, "rule=rare+%26+odd"));
      assertEquals(List.of("1"), times(server, "machine=n"));
      assertEquals(List.of("5000", "4999"), times(server, "limit=2"));
      assertEquals(List.of("5000", "4999", "1"), times(server, "limit=2&by=rule"));
      assertEquals(List.of("5000", "4999", "4998"), times(server, "after=4997&rule=busy"));
    }
  }

  @Test
  void aTakenPortGivesWayOnlyIfItWasNotAskedFor() {
    try (StatusServer first = serve();
        StatusServer second = StatusServer.start(first.endpoint(), true, board)) {
      assertNotEquals(first.endpoint().port(), second.endpoint().port());
      assertThrows(RunFailure.class, () -> StatusServer.start(first.endpoint(), false, board));
    }
  }
}
