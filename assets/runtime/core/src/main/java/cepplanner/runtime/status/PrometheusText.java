package cepplanner.runtime.status;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;
import java.util.stream.Collectors;

/** The figures of status.json and stats.json, in the text that Prometheus scrapes. */
final class PrometheusText {
  private final StringBuilder text = new StringBuilder();
  private String name;

  private PrometheusText() {}

  static String of(JsonNode status, JsonNode stats) {
    PrometheusText all = new PrometheusText();
    all.health(status.get("health"));
    all.family("events_total", "Events that were read.")
        .each("stream", stats.get("streams"), "events", 1);
    all.family("late_total", "Events that came out of order.")
        .each("stream", stats.get("streams"), "late", 1);
    all.family("rejected_total", "Records that could not be read.")
        .value("", status.get("rejected"), 1);
    all.family("thrown_total", "Times that a rule threw.").value("", status.get("thrown"), 1);
    all.family("detections_total", "Firings of rules.")
        .each("rule", stats.get("rules"), "activations", 1);
    all.family("backlog_records", "Records not yet read from Kafka.")
        .value("", status.get("backlog"), 1);
    all.family("clock_seconds", "The largest event time so far.")
        .value("", status.get("clock"), 1e-3);
    JsonNode machines = status.get("machines");
    all.family("load_ratio", "CPU time over event time.").each("machine", machines, "load", 1);
    all.family("capacity_ratio", "The share of the time spent on batches.")
        .each("machine", machines, "capacity", 1);
    all.family("lag_seconds", "The delay from a reader to the sessions.")
        .each("machine", machines, "lag_ms", 1e-3);
    all.family("facts", "Facts that are held.").each("machine", machines, "facts", 1);
    all.family("heap_bytes", "The heap in use, with garbage.")
        .each("machine", machines, "heap_mb", 1 << 20);
    return all.text.toString();
  }

  private void health(JsonNode health) {
    Set<String> codes =
        health
            .get("reasons")
            .valueStream()
            .map(reason -> reason.get("code").asText())
            .collect(Collectors.toSet());
    family("unhealthy", "1 while the run is not healthy for this reason.");
    for (String code : HealthMonitor.CODES) {
      text.append(name)
          .append(label("reason", code))
          .append(codes.contains(code) ? " 1\n" : " 0\n");
    }
  }

  private PrometheusText family(String suffix, String help) {
    name = "cep_" + suffix;
    String type = name.endsWith("_total") ? "counter" : "gauge";
    text.append("# HELP %s %s\n# TYPE %s %s\n".formatted(name, help, name, type));
    return this;
  }

  private void each(String label, JsonNode list, String key, double factor) {
    list.forEach(one -> value(label(label, one.get("name").asText()), one.get(key), factor));
  }

  private static String label(String label, String value) {
    String escaped = value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    return "{" + label + "=\"" + escaped + "\"}";
  }

  private void value(String labels, JsonNode number, double factor) {
    if (number.isNumber()) {
      text.append(name).append(labels).append(' ').append(number.asDouble() * factor).append('\n');
    }
  }
}
