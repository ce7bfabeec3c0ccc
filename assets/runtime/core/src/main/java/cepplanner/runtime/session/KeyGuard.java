package cepplanner.runtime.session;

import cepplanner.runtime.binding.KeyReader;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Violation;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Reports a rule in a shard that gives a fact a key which belongs to another shard. */
final class KeyGuard {
  private final FactKeys keys;
  private final Routing.Range shard;
  private final Consumer<Message> out;
  private final Set<Violation> reported = new HashSet<>();

  KeyGuard(SessionContext context) {
    keys = new FactKeys(context.manifest().routing().keys());
    shard = context.shard();
    out = context.out();
  }

  void check(Manifest.Rule rule, String did, String entryPoint, Object fact) {
    KeyReader key =
        keys.of(rule.handler(), entryPoint, fact).map(FactKeys.Key::reader).orElse(null);
    if (key != null && Routing.shardOf(key.text(fact), shard.count()) != shard.index()) {
      String type = FactJson.typeName(fact.getClass());
      Violation found = new Violation(rule.name(), did, type, rule.name(), key.key());
      if (reported.add(found)) {
        out.accept(found);
      }
    }
  }
}
