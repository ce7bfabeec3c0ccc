package cepplanner.runtime.session;

import cepplanner.runtime.bundle.UserCode;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.transport.Message.Detection;
import com.fasterxml.jackson.databind.util.RawValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.kie.api.event.rule.ObjectDeletedEvent;
import org.kie.api.event.rule.ObjectInsertedEvent;
import org.kie.api.event.rule.ObjectUpdatedEvent;
import org.kie.api.event.rule.RuleRuntimeEventListener;
import org.kie.api.runtime.KieSession;
import org.kie.api.time.SessionClock;

/** Gathers what a driver would take from a session after firing: facts, lists and channels. */
public final class Outputs implements RuleRuntimeEventListener {
  /** Who wrote last. */
  private record Writer(Manifest.Rule rule, String identity) {}

  private record Line(
      String id, String rule, long time, String machine, String output, RawValue value) {}

  private final SessionContext context;
  private final Provenance provenance;
  private final LoopGuard loops;
  private final Map<String, Collection<?>> lists;
  private final Map<String, List<Writer>> adders = new HashMap<>();
  private final Map<Class<?>, Boolean> outputClasses = new HashMap<>();
  private final FactJson plain = FactJson.plain();

  /** The facts of this round in the order of their first writes. A deleted one has no writer. */
  private final List<Object> written = new ArrayList<>();

  private final Map<Object, Writer> writers = new IdentityHashMap<>();
  private final Map<Object, String> watched = new IdentityHashMap<>();
  private List<Object> matched = List.of();
  private SessionClock clock;

  Outputs(
      SessionContext context,
      Provenance provenance,
      LoopGuard loops,
      Map<String, Collection<?>> lists) {
    this.context = context;
    this.provenance = provenance;
    this.loops = loops;
    this.lists = lists;
    lists.keySet().forEach(name -> adders.put(name, new ArrayList<>()));
  }

  public static boolean exist(Manifest manifest) {
    return !manifest.channels().isEmpty()
        || manifest.globals().stream().anyMatch(Manifest.Global::drain)
        || manifest.bases().stream().anyMatch(base -> !base.outputs().isEmpty());
  }

  void attach(KieSession session) {
    session.addEventListener(this);
    // What a list held before the rules ran is no result of theirs.
    lists.values().forEach(Collection::clear);
  }

  void follow(SessionClock followed) {
    clock = followed;
  }

  private boolean isOutput(Object fact) {
    return fact != null && outputClasses.computeIfAbsent(fact.getClass(), this::isListed);
  }

  private boolean isListed(Class<?> type) {
    return UserCode.nameAmong(type, context.ruleBase().base.outputs()) != null;
  }

  /** A bare setter raises no event, so the matched facts are compared. */
  void before(List<Object> facts) {
    matched = facts;
    for (Object fact : facts) {
      if (isOutput(fact)) {
        watched.put(fact, plain.text(fact));
      }
    }
  }

  /** After a consequence or a hook. */
  void after() {
    for (Object fact : matched) {
      String state = watched.remove(fact);
      if (state != null && !state.equals(plain.text(fact))) {
        wrote(fact);
      }
    }
    matched = List.of();
    lists.forEach(
        (name, list) -> {
          List<Writer> known = adders.get(name);
          known.subList(Math.min(known.size(), list.size()), known.size()).clear();
          while (known.size() < list.size()) {
            known.add(writer());
          }
        });
  }

  private Writer writer() {
    return new Writer(provenance.rule, provenance.identity);
  }

  private void wrote(Object fact) {
    if (provenance.rule != null && isOutput(fact) && writers.put(fact, writer()) == null) {
      written.add(fact);
    }
  }

  @Override
  public void objectInserted(ObjectInsertedEvent event) {
    wrote(event.getObject());
  }

  @Override
  public void objectUpdated(ObjectUpdatedEvent event) {
    if (event.getOldObject() != event.getObject()) {
      forget(event.getOldObject());
    }
    wrote(event.getObject());
  }

  @Override
  public void objectDeleted(ObjectDeletedEvent event) {
    forget(event.getOldObject());
  }

  private void forget(Object fact) {
    writers.remove(fact);
    watched.remove(fact);
  }

  void sent(String channel, Object value) {
    emit(channel, value, writer());
  }

  /** At the end of a round. */
  void flush() {
    for (Object fact : written) {
      Writer writer = writers.remove(fact);
      if (writer != null) {
        emit(FactJson.typeName(fact.getClass()), fact, writer);
      }
    }
    written.clear();
    lists.forEach(
        (name, list) -> {
          List<Writer> known = adders.get(name);
          int index = 0;
          for (Object item : list) {
            emit(name, item, index < known.size() ? known.get(index++) : writer());
          }
          list.clear();
          known.clear();
        });
  }

  /** Code in a condition, or on a thread of its own, is no rule's consequence. */
  private void emit(String output, Object value, Writer writer) {
    long time = clock.getCurrentTime();
    String rule = writer.rule() == null ? "" : writer.rule().name();
    String identity = output + '\0' + (writer.rule() == null ? time : writer.identity());
    String id = provenance.ids.next(time, identity);
    if (!context.muting().replays()) {
      String machine = context.metrics().machine;
      Line line = new Line(id, rule, time, machine, output, new RawValue(plain.text(value)));
      loops.report(new Detection(id, rule, machine, Json.bytes(line), true));
    }
  }
}
