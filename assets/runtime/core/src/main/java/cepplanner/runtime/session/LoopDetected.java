package cepplanner.runtime.session;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import java.util.List;
import java.util.stream.Collectors;

/** A rule has passed a limit. Thrown through Drools to the drive loop, which knows the event. */
final class LoopDetected extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int RULES_SHOWN = 10;

  private final String place;
  private final String advice;

  /**
   * @param did completes "the rule"
   * @param cycle the rules that keep it firing, or none
   */
  LoopDetected(Manifest.Rule rule, String did, List<Manifest.Rule> cycle, boolean hasNoLoop) {
    super("rule " + Json.quote(rule.name()) + " " + did, null, false, false);
    place = rule.place();
    advice = advice(rule, cycle, hasNoLoop);
  }

  RunFailure failure(String when) {
    String help = advice + "; if so many firings are right, raise --max-firings";
    return new RunFailure("rule-loops", getMessage() + " " + when, place, help, this);
  }

  private static String advice(Manifest.Rule rule, List<Manifest.Rule> cycle, boolean hasNoLoop) {
    if (cycle.isEmpty()) {
      return "narrow its conditions, or make its consequence falsify them";
    }
    if (cycle.equals(List.of(rule))) {
      return "it sets itself off: make its consequence falsify its condition"
          + (hasNoLoop ? "" : ", or add `no-loop`");
    }
    String names =
        cycle.stream()
            .limit(RULES_SHOWN)
            .map(each -> Json.quote(each.name()) + " (" + each.place() + ")")
            .collect(Collectors.joining(", "));
    if (cycle.size() == 1) {
      return "rule " + names + " sets itself off: make its consequence falsify its condition";
    }
    return "the rules "
        + names
        + (cycle.size() > RULES_SHOWN ? " and " + (cycle.size() - RULES_SHOWN) + " more" : "")
        + " set each other off: give one a condition that ends this, or modify only what changes";
  }
}
