package cepplanner.runtime.session;

import cepplanner.runtime.binding.Getter;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Violation;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Reports a rule in a shard that makes a fact whose key belongs to another shard. */
final class KeyGuard {
  private record Written(String rule, Class<?> type) {}

  private final Routing routing;
  private final Routing.Range shard;
  private final Consumer<Message> out;

  /** Empty for a fact that has no key, and once the write has been reported. */
  private final Map<Written, Optional<Getter>> keys = new HashMap<>();

  KeyGuard(SessionContext context) {
    routing = context.manifest().routing();
    shard = context.shard();
    out = context.out();
  }

  void check(Manifest.Rule rule, String did, Object fact) {
    Written write = new Written(rule.name(), fact.getClass());
    Optional<Getter> key = keys.computeIfAbsent(write, unknown -> find(rule, fact.getClass()));
    if (key.isPresent() && Routing.shardOf(key.get().read(fact), shard.count()) != shard.index()) {
      keys.put(write, Optional.empty());
      String type = FactJson.typeName(fact.getClass());
      out.accept(new Violation(rule.name(), did, type, rule.name(), key.get().name()));
    }
  }

  /** The planner may know a class in a jar by its simple name alone. */
  private Optional<Getter> find(Manifest.Rule rule, Class<?> type) {
    String name = ("." + type.getName()).replace('$', '.');
    return routing.derived().stream()
        .filter(key -> key.handler().equals(rule.handler()) && name.endsWith("." + key.type()))
        .findFirst()
        .flatMap(key -> Getter.of(type, key.field()));
  }
}
