package cepplanner.runtime.flink;

import cepplanner.runtime.deploy.ClusterErrors;
import cepplanner.runtime.deploy.SettingsFile;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.net.SSLUtils;

/** A Flink session cluster and the name of our job on it, from the settings. */
final class Cluster {
  static final ClusterErrors ERRORS =
      new ClusterErrors("Flink", "job", "TaskManager", "config.yaml");

  final String name;

  /** What the settings change of Flink's configuration. */
  final Map<String, String> overrides;

  private final String address;
  private HttpClient http;

  Cluster(SettingsFile settings, String name) {
    this.name = name;
    address =
        settings.matching(
            "jobmanager",
            "[A-Za-z0-9.-]+:\\d{1,5}",
            "HOST:PORT of its REST endpoint",
            "localhost:8081");
    overrides = settings.group("flink");
  }

  /** From the REST endpoint. */
  JsonNode get(String path) throws InterruptedException {
    try {
      boolean secure = Boolean.parseBoolean(overrides.get("security.ssl.rest.enabled"));
      HttpRequest request =
          HttpRequest.newBuilder(URI.create((secure ? "https://" : "http://") + address + path))
              .timeout(Duration.ofSeconds(60))
              .build();
      http = http == null ? connect(secure) : http;
      HttpResponse<String> answer = http.send(request, HttpResponse.BodyHandlers.ofString());
      if (answer.statusCode() != 200) {
        String what = "the JobManager at " + address + " answers " + answer.statusCode();
        throw ERRORS.failure(what + " to " + path, "see its log");
      }
      return Json.MAPPER.readTree(answer.body());
    } catch (IOException | IllegalArgumentException e) {
      String help = "check that it runs, and the setting `jobmanager`";
      throw ERRORS.failure("cannot reach a JobManager at " + address, help, e);
    }
  }

  /** With the trust store and the key store that Flink's own client would take, if any is named. */
  private HttpClient connect(boolean secure) {
    HttpClient.Builder client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    if (secure && overrides.keySet().stream().anyMatch(key -> key.endsWith(".truststore"))) {
      try {
        client.sslContext(SSLUtils.createRestSSLContext(Configuration.fromMap(overrides), true));
      } catch (Exception e) {
        String what = "cannot use the trust store: " + RunFailure.rootCause(e);
        throw ERRORS.failure(what, "check the settings flink.security.ssl.rest.*", e);
      }
    }
    return client.build();
  }

  /** The JobManager's configuration, with what the settings change of it. */
  Configuration configuration() throws InterruptedException {
    Map<String, String> all = new HashMap<>();
    get("/jobmanager/config")
        .forEach(each -> all.put(each.path("key").asText(), each.path("value").asText()));
    all.putAll(overrides);
    return Configuration.fromMap(all);
  }

  /** Through Flink's own client. `verb` completes "Flink cannot". */
  <T> T ask(String verb, Function<RestClusterClient<String>, CompletableFuture<T>> request) {
    Map<String, String> settings =
        new HashMap<>(
            Map.of("rest.address", address.split(":")[0], "rest.port", address.split(":")[1]));
    settings.putAll(overrides);
    try (var client = new RestClusterClient<>(Configuration.fromMap(settings), name)) {
      return request.apply(client).get();
    } catch (Exception e) {
      String what =
          "Flink cannot " + verb + ": " + Json.shorten(RunFailure.rootCause(e).toString(), 1500);
      throw ERRORS.failure(what, "CEP_ENGINE_LOG=info shows more", e);
    }
  }

  /** The id of our job that started last, if `anyState` or it has not ended; else null. */
  String job(boolean anyState) throws InterruptedException {
    JsonNode last = null;
    for (JsonNode job : get("/jobs/overview").path("jobs")) {
      boolean wanted = job.path("name").asText().equals(name) && (anyState || !hasEnded(job));
      if (wanted
          && (last == null || job.path("start-time").asLong() > last.path("start-time").asLong())) {
        last = job;
      }
    }
    return last == null ? null : last.path("jid").asText();
  }

  static boolean hasEnded(JsonNode job) {
    return job.path("state").asText().matches("FINISHED|CANCELED|FAILED");
  }

  String require(boolean anyState) throws InterruptedException {
    String id = job(anyState);
    if (id == null) {
      throw ERRORS.notRunning(name);
    }
    return id;
  }
}
