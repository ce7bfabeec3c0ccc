package cepplanner.runtime.session;

import cepplanner.runtime.drools.SessionInternals;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Violation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.kie.api.event.rule.ObjectDeletedEvent;
import org.kie.api.event.rule.ObjectInsertedEvent;
import org.kie.api.event.rule.ObjectUpdatedEvent;
import org.kie.api.event.rule.RuleRuntimeEventListener;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.EntryPoint;
import org.kie.api.runtime.rule.FactHandle;

/**
 * Reports a rule that writes what a rule of another handler reads. Only what happens during a
 * consequence counts, which leaves out expiry and the drive loop's own inserts and deletes.
 */
final class WriteGuard implements RuleRuntimeEventListener {
  private record Write(String rule, String entryPoint, Class<?> type) {}

  private final FactJson factJson;
  private final Consumer<Message> out;
  private final Map<Input, List<Manifest.Rule>> readers = new HashMap<>();
  private final Map<String, String> entryPoints = new HashMap<>();
  private final Set<Write> seen = new HashSet<>();
  private KieSession session;
  private Manifest.Rule writer;
  private Map<Object, String> watched = Map.of();

  WriteGuard(SessionContext context, FactJson factJson) {
    this.factJson = factJson;
    out = context.out();
    for (RuleBaseMetadata.RuleInputs inputs : context.ruleBase().metadata().rules()) {
      for (Input input : inputs.reads()) {
        readers
            .computeIfAbsent(input, key -> new ArrayList<>())
            .add(context.ruleBase().rule(inputs.rule()));
      }
    }
    context.manifest().streams().forEach(each -> entryPoints.put(each.name(), each.entryPoint()));
  }

  void attach(KieSession watched) {
    session = watched;
    session.addEventListener(this);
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

  void after() {
    watched.forEach(
        (object, state) -> {
          if (!state.equals(factJson.text(object))) {
            changed(object);
          }
        });
    watched = Map.of();
    writer = null;
  }

  private void changed(Object object) {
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

  @Override
  public void objectInserted(ObjectInsertedEvent event) {
    wrote("inserted", event.getFactHandle(), event.getObject());
  }

  @Override
  public void objectUpdated(ObjectUpdatedEvent event) {
    wrote("updated", event.getFactHandle(), event.getObject());
  }

  @Override
  public void objectDeleted(ObjectDeletedEvent event) {
    wrote("deleted", event.getFactHandle(), event.getOldObject());
  }

  private void wrote(String did, FactHandle handle, Object fact) {
    if (writer != null) {
      wrote(did, SessionInternals.entryPointOf(handle), fact);
    }
  }

  private void wrote(String did, String entryPoint, Object fact) {
    if (!seen.add(new Write(writer.name(), entryPoint, fact.getClass()))) {
      return;
    }
    String type = FactJson.typeName(fact.getClass());
    for (Input input : Input.matching(entryPoint, fact.getClass())) {
      for (Manifest.Rule reader : readers.getOrDefault(input, List.of())) {
        if (!reader.handler().equals(writer.handler())) {
          out.accept(new Violation(writer.name(), did, type, reader.name(), null));
        }
      }
    }
  }
}
