package cepplanner.runtime.session;

import cepplanner.runtime.drools.SessionInternals;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.json.FactJson.Origin;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.metrics.RuleMetrics;
import cepplanner.runtime.transport.Message.Detection;
import cepplanner.runtime.transport.Message.Event;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceIdentityMap;
import org.kie.api.definition.rule.Rule;
import org.kie.api.event.rule.AfterMatchFiredEvent;
import org.kie.api.event.rule.BeforeMatchFiredEvent;
import org.kie.api.event.rule.DefaultAgendaEventListener;
import org.kie.api.event.rule.DefaultRuleRuntimeEventListener;
import org.kie.api.event.rule.MatchCancelledEvent;
import org.kie.api.event.rule.MatchCreatedEvent;
import org.kie.api.event.rule.ObjectDeletedEvent;
import org.kie.api.event.rule.ObjectInsertedEvent;
import org.kie.api.event.rule.ObjectUpdatedEvent;
import org.kie.api.runtime.KieSession;

/** Listens to a session's firings: makes a detection of each, and tells {@link LoopGuard} of it. */
public final class FiringListener extends DefaultAgendaEventListener {
  /** What is kept of a rule that has fired. */
  private static final class Fired {
    Manifest.Rule rule;
    RuleMetrics times;
    LoopGuard.Tally tally;

    /** Its detections' JSON between the id and the time, and between the time and the facts. */
    SerializedString beforeTime;

    SerializedString afterTime;
  }

  private static final SerializedString BEFORE_ID = new SerializedString("{\"id\":\"");

  final LoopGuard loops;

  private final SessionContext context;
  private final Muting muting;
  private final WriteGuard guard;
  private final Derivations derivations;
  private final DetectionIds ids = new DetectionIds();

  /** Null if the session has none. */
  private Outputs outputs;

  /** Weak, since Drools does not say when it drops an expired event. */
  final Map<Object, Origin> origins =
      new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD);

  private final FactJson factJson = new FactJson(origins);

  /** For a fact that a rule made, a hash of that firing: two shards must not give out one id. */
  final Map<Object, Long> lineages =
      new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD);

  private final Map<Rule, Fired> fired = new IdentityHashMap<>();
  private final ByteArrayBuilder bytes = new ByteArrayBuilder();
  private final JsonGenerator json;
  private KieSession session;
  private String scope = "";
  private String currentIdentity;
  private Manifest.Rule current;
  private RuleMetrics currentTimes;
  private long currentBegan;

  /** The hook that is running, as a rule; or null. */
  private Manifest.Rule hook;

  FiringListener(SessionContext context, Muting muting) {
    this.context = context;
    this.muting = muting;
    loops = new LoopGuard(context);
    guard = new WriteGuard(context, factJson);
    derivations =
        new Derivations(
            context.shard() == null
                ? null
                : new KeyGuard(context.manifest().routing(), context.shard(), context.out()));
    try {
      json = Json.MAPPER.createGenerator(bytes).setRootValueSeparator(null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * @param scope sets this session's ids apart from those of others at the same time
   * @param outputs may be null
   */
  void attach(KieSession session, String scope, Outputs outputs) {
    this.session = session;
    this.scope = scope;
    this.outputs = outputs;
    session.addEventListener(this);
    guard.attach(session);
    session.addEventListener(derivations);
  }

  DetectionIds ids() {
    return ids;
  }

  /** Runs a hook, whose writes count as those of a rule of this name. */
  void asRule(Manifest.Rule rule, Runnable code) {
    hook = rule;
    resumeHook();
    code.run();
    hook = null;
    current = null;
  }

  /** A hook may fire rules itself. */
  private void resumeHook() {
    current = hook;
    if (hook != null) {
      currentIdentity = identity(hook, List.of());
    }
  }

  /** What sets the firing that is running apart, but for its occurrence. */
  String currentIdentity() {
    return currentIdentity;
  }

  boolean inHook() {
    return hook != null && current == hook;
  }

  void cameFrom(Object fact, Event event) {
    origins.put(fact, new Origin(event.stream(), event.source(), event.line()));
  }

  /** The rule whose consequence is running or has thrown, or null. */
  Manifest.Rule current() {
    return current;
  }

  @Override
  public void matchCreated(MatchCreatedEvent event) {
    loops.matched(event.getMatch());
  }

  @Override
  public void matchCancelled(MatchCancelledEvent event) {
    loops.cancelled(event.getMatch());
  }

  @Override
  public void beforeMatchFired(BeforeMatchFiredEvent event) {
    currentBegan = System.nanoTime();
    Fired own = fired.computeIfAbsent(event.getMatch().getRule(), this::firstFiring);
    Manifest.Rule rule = own.rule;
    loops.before(own.tally, event.getMatch());
    List<Object> facts = new ArrayList<>(event.getMatch().getObjects());
    facts.removeIf(SessionInternals::isInitialFact);
    currentTimes = own.times;
    currentIdentity = identity(rule, facts);
    long time = session.getSessionClock().getCurrentTime();
    String id = ids.next(time, currentIdentity);
    if (!muting.replays()) {
      currentTimes.activations++;
      loops.report(detection(own, id, time, facts));
    }
    current = rule;
    if (outputs != null) {
      outputs.before(facts);
    }
    guard.before(rule, context.run().settings().compareFacts() ? facts : List.of());
  }

  @Override
  public void afterMatchFired(AfterMatchFiredEvent event) {
    guard.after();
    if (outputs != null) {
      outputs.after();
    }
    loops.after();
    resumeHook();
    if (!muting.replays()) {
      currentTimes.took(System.nanoTime() - currentBegan);
    }
  }

  private Fired firstFiring(Rule rule) {
    Fired own = new Fired();
    own.rule = context.ruleBase().rule(RuleId.of(rule));
    own.tally = loops.tallyOf(rule);
    own.times = context.counts().rule(own.rule.name());
    String action = own.rule.action() == null ? "" : ",\"action\":" + escaped(own.rule.action());
    own.beforeTime = new SerializedString("\",\"rule\":" + escaped(own.rule.name()) + ",\"time\":");
    own.afterTime =
        new SerializedString(
            ",\"machine\":" + escaped(context.counts().machine) + action + ",\"facts\":");
    return own;
  }

  private static String escaped(String text) {
    return new String(Json.bytes(text), StandardCharsets.UTF_8);
  }

  private Detection detection(Fired own, String id, long time, List<Object> facts) {
    bytes.reset();
    try {
      json.writeRaw(BEFORE_ID);
      json.writeRaw(id);
      json.writeRaw(own.beforeTime);
      json.writeNumber(time);
      json.writeRaw(own.afterTime);
      factJson.write(facts, json);
      json.writeRaw('}');
      json.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Detection(id, own.rule.name(), context.counts().machine, bytes.toByteArray(), false);
  }

  /** Made only of what every plan agrees on: never of Drools' handles or of computed values. */
  private String identity(Manifest.Rule rule, List<Object> facts) {
    StringBuilder identity = new StringBuilder(160).append(rule.name()).append('\0');
    identity.append(session.getSessionClock().getCurrentTime()).append(scope);
    for (Object fact : facts) {
      Origin origin = fact == null ? null : origins.get(fact);
      if (origin != null) {
        identity.append('\0').append(origin.stream()).append('\0').append(origin.source());
        identity.append('\0').append(origin.line());
      } else if (fact != null && lineages.containsKey(fact)) {
        identity.append('\0').append(lineages.get(fact));
      }
    }
    return identity.toString();
  }

  /** Follows the facts that consequences make. */
  private final class Derivations extends DefaultRuleRuntimeEventListener {
    private final Set<String> justifying = context.manifest().routing().justifying();
    private final KeyGuard keys;

    Derivations(KeyGuard keys) {
      this.keys = keys;
    }

    @Override
    public void objectInserted(ObjectInsertedEvent event) {
      if (current == null) {
        return;
      }
      Object fact = event.getObject();
      loops.wrote(event.getFactHandle(), fact, LoopGuard.Write.INSERT);
      // Which firing comes first to a logical fact, or to a shared constant, may vary with the
      // plan.
      boolean shared = fact instanceof Enum || fact.getClass().getClassLoader() == null;
      if (!shared && !justifying.contains(current.name())) {
        lineages.put(fact, ids.shortHash(currentIdentity));
      }
      if (keys != null) {
        keys.check(current, "inserted", fact);
      }
    }

    @Override
    public void objectUpdated(ObjectUpdatedEvent event) {
      loops.wrote(event.getFactHandle(), event.getObject(), LoopGuard.Write.UPDATE);
      if (current != null && keys != null) {
        keys.check(current, "updated", event.getObject());
      }
    }

    @Override
    public void objectDeleted(ObjectDeletedEvent event) {
      loops.wrote(event.getFactHandle(), event.getOldObject(), LoopGuard.Write.DELETE);
    }
  }
}
