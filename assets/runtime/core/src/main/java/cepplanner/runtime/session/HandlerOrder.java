package cepplanner.runtime.session;

import cepplanner.runtime.config.Safeguard;
import cepplanner.runtime.drools.OrderedRules;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.RuleId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Tells Drools' side which of a session's rules the manifest orders, and by which keys. */
final class HandlerOrder {
  private record Turn(String handler, String key) {}

  /** A fact that is a key of its own, whatever its `equals` says. */
  private record Alone(String handler, Object fact) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Alone alone && alone.fact == fact && alone.handler.equals(handler);
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(fact);
    }
  }

  private HandlerOrder() {}

  static OrderedRules of(SessionContext context) {
    Manifest.Base base = context.ruleBase().base;
    Set<String> handlers = Set.copyOf(base.ordered());
    FactKeys keys = new FactKeys(base.turns());
    Set<RuleId> linked = new HashSet<>();
    Map<RuleId, OrderedRules.Keys> keyed = new HashMap<>();
    Set<RuleId> own = context.rules().ruleIds();
    for (Manifest.Rule rule : context.manifest().rules()) {
      String handler = rule.handler();
      if (rule.base().equals(base.name())
          && handlers.contains(handler)
          && own.contains(rule.id())) {
        if (context.guards(Safeguard.LINKING)) {
          linked.add(rule.id());
        }
        if (keys.covers(handler) && context.guards(Safeguard.KEY_TURNS)) {
          keyed.put(rule.id(), (entryPoint, fact) -> turn(keys, handler, entryPoint, fact));
        }
      }
    }
    return new OrderedRules(linked, keyed, base.focus());
  }

  private static Object turn(FactKeys keys, String handler, String entryPoint, Object fact) {
    FactKeys.Key key = keys.of(handler, entryPoint, fact).orElse(null);
    if (key == null) {
      return null;
    }
    return key.reader() == null
        ? new Alone(handler, fact)
        : new Turn(handler, key.reader().text(fact));
  }
}
