package cepplanner.runtime.session;

import cepplanner.runtime.binding.Getter;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.ConstantTest;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Violation;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.collections4.ListValuedMap;
import org.apache.commons.collections4.multimap.ArrayListValuedHashMap;
import org.kie.api.runtime.KieRuntime;
import org.kie.api.runtime.rule.EntryPoint;

/**
 * Reports a rule that writes what a rule of another handler reads. Only what happens during a
 * consequence counts, which leaves out expiry and the drive loop's own inserts and deletes.
 */
final class WriteGuard {
  private record Seen(String rule, String entryPoint, Class<?> type) {}

  /** The other handlers' readers of a type that test one field, by the values that they match. */
  private record Testers(Getter field, ListValuedMap<String, String> byValue) {}

  private final FactJson factJson;
  private final Consumer<Message> out;
  private final ListValuedMap<Input, Manifest.Rule> readers;
  private final Map<String, String> entryPoints = new HashMap<>();
  private final ListValuedMap<String, ConstantTest> tests = new ArrayListValuedHashMap<>();
  private final Map<Seen, Collection<Testers>> seen = new HashMap<>();
  private final boolean isOneHandler;
  private Manifest.Rule writer;
  private Map<Object, String> watched = Map.of();

  WriteGuard(SessionContext context, FactJson factJson) {
    this.factJson = factJson;
    out = context.out();
    readers = context.ruleBase().readers();
    isOneHandler =
        context.manifest().rules().stream().map(Manifest.Rule::handler).distinct().count() == 1;
    context.ruleBase().base.constants().forEach(each -> tests.put(each.rule(), each));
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
    if (writer == null || isOneHandler) {
      return;
    }
    Class<?> type = fact.getClass();
    Seen write = new Seen(writer.name(), entryPoint, type);
    for (Testers testers : seen.computeIfAbsent(write, first -> firstWrite(first, did))) {
      Object value = testers.field().readOrNull(fact);
      if (value != null) {
        testers.byValue().remove(Routing.text(value)).forEach(reader -> report(did, type, reader));
      }
    }
  }

  /** Reports the readers that any such fact can reach, and gives the others. */
  private Collection<Testers> firstWrite(Seen write, String did) {
    Map<String, Testers> byField = new HashMap<>();
    for (Input input : Input.matching(write.entryPoint(), write.type())) {
      for (Manifest.Rule reader : readers.get(input)) {
        if (reader.handler().equals(writer.handler())) {
          continue;
        }
        ConstantTest test = testOf(reader, input);
        Getter field = test == null ? null : Getter.of(write.type(), test.field()).orElse(null);
        if (field == null) {
          report(did, write.type(), reader.name());
          continue;
        }
        Testers testers =
            byField.computeIfAbsent(
                field.name(), name -> new Testers(field, new ArrayListValuedHashMap<>()));
        test.values().forEach(value -> testers.byValue().put(value, reader.name()));
      }
    }
    return List.copyOf(byField.values());
  }

  /** Null if it has none. The planner may know a class in a jar by its simple name alone. */
  private ConstantTest testOf(Manifest.Rule reader, Input input) {
    String type = "." + input.type().replace('$', '.');
    return tests.get(reader.name()).stream()
        .filter(each -> each.entryPoint().equals(input.entryPoint()))
        .filter(each -> type.endsWith("." + each.type()))
        .findFirst()
        .orElse(null);
  }

  private void report(String did, Class<?> type, String reader) {
    out.accept(new Violation(writer.name(), did, FactJson.typeName(type), reader, null));
  }
}
