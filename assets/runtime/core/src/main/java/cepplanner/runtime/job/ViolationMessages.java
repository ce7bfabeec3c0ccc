package cepplanner.runtime.job;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.transport.Message.Violation;
import java.util.HashMap;
import java.util.Map;

/** Tells the user what a guard has found, and whether it can change the detections of a plan. */
public final class ViolationMessages {
  private final Map<String, Manifest.Rule> rules = new HashMap<>();
  private final Map<String, String> sessions = new HashMap<>();

  public ViolationMessages(Manifest manifest) {
    manifest.rules().forEach(rule -> rules.put(rule.name(), rule));
    manifest
        .sessions()
        .forEach(each -> each.rules().forEach(rule -> sessions.put(rule, each.id())));
  }

  public boolean crossesSessions(Violation violation) {
    return violation.key() != null
        || !sessions.get(violation.writer()).equals(sessions.get(violation.reader()));
  }

  public String describe(Violation violation, String severity) {
    String writer = Json.quote(violation.writer());
    if (violation.key() != null) {
      return RunFailure.message(
          severity,
          "foreign-key",
          "rule %s %s a %s whose `%s` belongs to another shard, where no rule can see it"
              .formatted(writer, violation.did(), violation.type(), violation.key()),
          rules.get(violation.writer()).place(),
          "give it the key of the matched facts, drop `shard_by`, or plan with --no-shards");
    }
    String reader = Json.quote(violation.reader());
    return RunFailure.message(
        severity,
        "missing-tie",
        "rule %s %s a %s, which rule %s of another handler reads"
            .formatted(writer, violation.did(), violation.type(), reader),
        rules.get(violation.writer()).place(),
        "add to cluster.json, and plan again: \"handlers\": [{\"name\": %s, \"rules\": [%s, %s]}]"
            .formatted(writer, writer, reader));
  }
}
