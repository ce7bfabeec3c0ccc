package cepplanner.runtime;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** The content of stats.json. Rates are per second of event time, so a replay measures the same. */
final class Stats {
  private Stats() {}

  static ObjectNode of(Job job, Outcome outcome) {
    Manifest manifest = job.bundle().manifest();
    Counts counts = outcome.counts;
    boolean timed = counts.firstStamp <= counts.lastStamp;
    double seconds = timed ? (counts.lastStamp - counts.firstStamp) / 1000.0 : 0;
    ObjectNode stats = Json.MAPPER.createObjectNode();
    stats.put("format", Manifest.FORMAT);
    stats.put("failure", outcome.failure);
    stats.put("start", job.start());
    stats.put("end", timed ? counts.lastStamp : job.start());
    stats.put("seconds", seconds);
    stats.put("events", Counts.total(counts.events));
    stats.put("late", Counts.total(counts.late));
    stats.put("untimed", counts.untimed);
    stats.put("rejected", outcome.rejected);
    stats.put("detections", outcome.detections);
    ArrayNode streams = stats.putArray("streams");
    for (Manifest.Stream stream : manifest.streams()) {
      long events = counts.events.getOrDefault(stream.name(), 0L);
      boolean flows = seconds > 0 && stream.kind() != Manifest.Kind.REFERENCE;
      streams
          .addObject()
          .put("name", stream.name())
          .put("events", events)
          .put("late", counts.late.getOrDefault(stream.name(), 0L))
          .put("rate", flows ? Double.valueOf(events / seconds) : null);
    }
    ArrayNode rules = stats.putArray("rules");
    for (Manifest.Rule rule : manifest.rules()) {
      long activations = counts.activations.getOrDefault(rule.name(), 0L);
      rules.addObject().put("name", rule.name()).put("activations", activations);
    }
    ArrayNode machines = stats.putArray("machines");
    counts.received.forEach((name, n) -> machines.addObject().put("name", name).put("events", n));
    stats.set("violations", Json.MAPPER.valueToTree(outcome.violations));
    return stats;
  }
}
