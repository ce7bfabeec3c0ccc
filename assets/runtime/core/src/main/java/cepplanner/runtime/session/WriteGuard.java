package cepplanner.runtime.session;

import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Violation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.collections4.ListValuedMap;
import org.kie.api.runtime.KieRuntime;
import org.kie.api.runtime.rule.EntryPoint;

/**
 * Reports a rule that writes what a rule of another handler reads. Only what happens during a
 * consequence counts, which leaves out expiry and the drive loop's own inserts and deletes.
 */
final class WriteGuard {
  private record Seen(String rule, String entryPoint, Class<?> type) {}

  private final FactJson factJson;
  private final Consumer<Message> out;
  private final ListValuedMap<Input, Manifest.Rule> readers;
  private final Map<String, String> entryPoints = new HashMap<>();
  private final Set<Seen> seen = new HashSet<>();
  private Manifest.Rule writer;
  private Map<Object, String> watched = Map.of();

  WriteGuard(SessionContext context, FactJson factJson) {
    this.factJson = factJson;
    out = context.out();
    readers = context.ruleBase().readers();
    context.manifest().streams().forEach(each -> entryPoints.put(each.name(), each.entryPoint()));
  }

  /** A bare setter raises no event, so the facts given here, and those in them, are remembered. */
  void before(Manifest.Rule rule, List<Object> facts) {
    writer = rule;
    if (!facts.isEmpty()) {
      Map<Object, String> states = new IdentityHashMap<>();
      factJson.visit(facts, object -> states.put(object, null));
      facts.stream().filter(fact -> fact != null).forEach(fact -> states.put(fact, null));
      states.replaceAll((object, unknown) -> factJson.text(object));
      watched = states;
    }
  }

  void after(KieRuntime session) {
    watched.forEach(
        (object, state) -> {
          if (!state.equals(factJson.text(object))) {
            changed(session, object);
          }
        });
    watched = Map.of();
    writer = null;
  }

  private void changed(KieRuntime session, Object object) {
    String stream = factJson.streamOf(object);
    for (EntryPoint entry : session.getEntryPoints()) {
      String id = entry.getEntryPointId();
      if (stream == null
          ? entry.getFactHandle(object) != null
          : id.equals(entryPoints.get(stream))) {
        wrote("changed", id, object);
      }
    }
  }

  void wrote(String did, String entryPoint, Object fact) {
    if (writer == null || !seen.add(new Seen(writer.name(), entryPoint, fact.getClass()))) {
      return;
    }
    String type = FactJson.typeName(fact.getClass());
    for (Input input : Input.matching(entryPoint, fact.getClass())) {
      for (Manifest.Rule reader : readers.get(input)) {
        if (!reader.handler().equals(writer.handler())) {
          out.accept(new Violation(writer.name(), did, type, reader.name(), null));
        }
      }
    }
  }
}
