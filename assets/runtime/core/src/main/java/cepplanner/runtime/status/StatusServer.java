package cepplanner.runtime.status;

import cepplanner.runtime.config.Endpoint;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The read-only endpoint that the page polls. Any origin may ask; only the token admits. */
public final class StatusServer implements AutoCloseable {
  private static final String BEARER = "Bearer ";

  private record Answer(int code, byte[] body, String type) {
    Answer(int code, byte[] json) {
      this(code, json, "application/json");
    }

    static Answer error(int code, String why) {
      return new Answer(code, Json.bytes(StatusBoard.document().put("error", why)));
    }
  }

  private final HttpServer server;
  private final Endpoint endpoint;
  private final StatusBoard board;
  private final ExecutorService threads = Executors.newFixedThreadPool(4);

  private StatusServer(HttpServer server, Endpoint wanted, StatusBoard board) {
    this.server = server;
    this.board = board;
    endpoint = new Endpoint(wanted.host(), server.getAddress().getPort(), wanted.tokenHash());
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  /** With `anyPort`, a port that is taken gives way to a free one. */
  public static StatusServer start(Endpoint endpoint, boolean anyPort, StatusBoard board) {
    // A client that stalls must not keep one of the few threads.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "30");
    try {
      InetAddress host = InetAddress.getByName(endpoint.host());
      HttpServer server = HttpServer.create();
      try {
        server.bind(new InetSocketAddress(host, endpoint.port()), 0);
      } catch (BindException taken) {
        if (!anyPort) {
          throw taken;
        }
        server.bind(new InetSocketAddress(host, 0), 0);
      }
      return new StatusServer(server, endpoint, board);
    } catch (IOException e) {
      String what = "cannot serve the status at " + endpoint.host() + ":" + endpoint.port();
      throw new RunFailure(
          "status", what + ": " + e.getMessage(), null, "choose another address", e);
    }
  }

  /** With the port that it got. */
  public Endpoint endpoint() {
    return endpoint;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Headers headers = exchange.getResponseHeaders();
      headers.set("Access-Control-Allow-Origin", "*");
      if (exchange.getRequestMethod().equals("OPTIONS")) {
        headers.set("Access-Control-Allow-Methods", "GET");
        headers.set("Access-Control-Allow-Headers", "Authorization");
        headers.set("Access-Control-Allow-Private-Network", "true");
        headers.set("Access-Control-Max-Age", "600");
        exchange.sendResponseHeaders(204, -1);
        return;
      }
      Answer answer = answer(exchange);
      headers.set("Content-Type", answer.type());
      headers.set("Cache-Control", "no-store");
      headers.set("X-Content-Type-Options", "nosniff");
      if (answer.code() == 401) {
        headers.set("WWW-Authenticate", "Bearer");
      }
      boolean bare = exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(answer.code(), bare ? -1 : answer.body().length);
      if (!bare) {
        exchange.getResponseBody().write(answer.body());
      }
    }
  }

  private Answer answer(HttpExchange exchange) {
    String given = exchange.getRequestHeaders().getFirst("Authorization");
    if (given == null
        || !given.regionMatches(true, 0, BEARER, 0, BEARER.length())
        || !endpoint.admits(given.substring(BEARER.length()))) {
      return Answer.error(
          401,
          "the token is missing or wrong: paste the whole link into cep-planner's page,"
              + " or send `Authorization: Bearer TOKEN`");
    }
    if (!exchange.getRequestMethod().equals("GET")) {
      return Answer.error(405, "the endpoint is read-only");
    }
    return switch (exchange.getRequestURI().getPath()) {
      case "/v1/status" -> new Answer(200, Json.bytes(board.status()));
      case "/v1/stats" -> new Answer(200, Json.bytes(board.stats()));
      case "/v1/plan" ->
          board.plan() == null
              ? Answer.error(404, "the run has no plan")
              : new Answer(200, board.plan());
      case "/v1/detections" -> detections(exchange.getRequestURI().getRawQuery());
      case "/metrics" ->
          new Answer(
              200,
              PrometheusText.of(board.status(), board.stats()).getBytes(StandardCharsets.UTF_8),
              "text/plain; version=0.0.4; charset=utf-8");
      default ->
          Answer.error(
              404, "there are /v1/status, /v1/stats, /v1/plan, /v1/detections and /metrics");
    };
  }

  private Answer detections(String query) {
    Map<String, String> given = new HashMap<>();
    for (String pair : query == null ? new String[0] : query.split("&")) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2 && !parts[1].isEmpty()) {
        given.put(parts[0], URLDecoder.decode(parts[1], StandardCharsets.UTF_8));
      }
    }
    String after = given.getOrDefault("after", "0");
    String limit = given.getOrDefault("limit", "100");
    if (!after.matches("\\d{1,18}") || !limit.matches("\\d{1,18}")) {
      return Answer.error(400, "`after` and `limit` are whole numbers");
    }
    int most = (int) Math.min(Long.parseLong(limit), RecentDetections.MOST);
    ObjectNode json = StatusBoard.document();
    board
        .recent()
        .write(
            json,
            given.get("rule"),
            given.get("machine"),
            Long.parseLong(after),
            most,
            "rule".equals(given.get("by")));
    return new Answer(200, Json.bytes(json));
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
