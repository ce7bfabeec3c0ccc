package cepplanner.runtime.session;

import cepplanner.runtime.drools.SessionInternals;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.json.JsonBytes;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.metrics.RuleMetrics;
import cepplanner.runtime.transport.Message.Detection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.kie.api.definition.rule.Rule;
import org.kie.api.event.rule.AfterMatchFiredEvent;
import org.kie.api.event.rule.BeforeMatchFiredEvent;
import org.kie.api.event.rule.DefaultAgendaEventListener;
import org.kie.api.event.rule.MatchCancelledEvent;
import org.kie.api.event.rule.MatchCreatedEvent;
import org.kie.api.event.rule.ObjectDeletedEvent;
import org.kie.api.event.rule.ObjectInsertedEvent;
import org.kie.api.event.rule.ObjectUpdatedEvent;
import org.kie.api.event.rule.RuleRuntimeEventListener;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;

/** Listens to a session's firings: makes a detection of each, and tells the guards of it. */
final class FiringListener extends DefaultAgendaEventListener {
  /** What is kept of a rule that has fired, with the JSON around the time in its detections. */
  private record Fired(
      LoopGuard.Tally tally, RuleMetrics metrics, byte[] beforeTime, byte[] afterTime) {}

  private static final byte[] BEFORE_ID = JsonBytes.piece("{\"id\":");

  private final SessionContext context;
  private final Provenance provenance;
  private final LoopGuard loops;
  private final FactJson factJson;
  private final WriteGuard guard;
  private final Writes writes;

  /** Null if the project has none. */
  private final Outputs outputs;

  private final Map<Rule, Fired> fired = new IdentityHashMap<>();
  private final JsonBytes json = new JsonBytes();
  private RuleMetrics currentMetrics;
  private long currentBegan;

  FiringListener(SessionContext context, Provenance provenance, LoopGuard loops, Outputs outputs) {
    this.context = context;
    this.provenance = provenance;
    this.loops = loops;
    this.outputs = outputs;
    factJson = new FactJson(provenance.origins::get);
    guard = new WriteGuard(context, factJson);
    writes = new Writes();
  }

  void attach(KieSession session) {
    session.addEventListener(this);
    session.addEventListener(writes);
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
    Manifest.Rule rule = own.tally().rule;
    loops.before(own.tally(), event.getMatch());
    List<Object> facts = SessionInternals.factsOf(event.getMatch());
    currentMetrics = own.metrics();
    long time = event.getKieRuntime().getSessionClock().getCurrentTime();
    provenance.identity = provenance.identityOf(rule, time, facts);
    String id = provenance.ids.next(time, provenance.identity);
    if (!context.muting().replays()) {
      currentMetrics.activations++;
      loops.report(detection(own, id, time, facts));
    }
    provenance.rule = rule;
    if (outputs != null) {
      outputs.before(facts);
    }
    guard.before(rule, context.run().settings().compareFacts() ? facts : List.of());
  }

  @Override
  public void afterMatchFired(AfterMatchFiredEvent event) {
    guard.after(event.getKieRuntime());
    if (outputs != null) {
      outputs.after();
    }
    loops.after();
    provenance.resumeHook(event.getKieRuntime().getSessionClock().getCurrentTime());
    if (!context.muting().replays()) {
      currentMetrics.took(System.nanoTime() - currentBegan);
    }
  }

  private Fired firstFiring(Rule fired) {
    LoopGuard.Tally tally = loops.tallyOf(fired);
    Manifest.Rule rule = tally.rule;
    String machine = context.metrics().machine;
    return new Fired(
        tally,
        context.metrics().rule(rule.name()),
        JsonBytes.piece(",\"rule\":%s,\"time\":", rule.name()),
        rule.action() == null
            ? JsonBytes.piece(",\"machine\":%s,\"facts\":", machine)
            : JsonBytes.piece(",\"machine\":%s,\"action\":%s,\"facts\":", machine, rule.action()));
  }

  private Detection detection(Fired own, String id, long time, List<Object> facts) {
    json.clear();
    json.raw(BEFORE_ID).string(id).raw(own.beforeTime()).number(time).raw(own.afterTime());
    factJson.writeAll(facts, json);
    String rule = own.tally().rule.name();
    return new Detection(id, rule, context.metrics().machine, json.raw('}').toBytes(), false);
  }

  /** Follows what consequences and hooks write, which leaves out expiry and the drive loop. */
  private final class Writes implements RuleRuntimeEventListener {
    private final Set<String> justifying = context.manifest().routing().justifying();
    private final KeyGuard keys = context.shard() == null ? null : new KeyGuard(context);
    private final FactKeys turns = new FactKeys(context.ruleBase().base.turns());

    @Override
    public void objectInserted(ObjectInsertedEvent event) {
      if (provenance.rule == null) {
        return;
      }
      Object fact = event.getObject();
      // Which firing comes first to a logical fact or a shared constant may vary with the plan.
      boolean shared = fact instanceof Enum || fact.getClass().getClassLoader() == null;
      String origin =
          justifying.contains(provenance.rule.name())
              ? originOfLogical(event.getFactHandle(), fact)
              : provenance.identity;
      if (!shared && origin != null) {
        provenance.lineages.put(fact, provenance.ids.shortHash(origin));
      }
      wrote(Write.INSERT, event.getFactHandle(), fact);
    }

    /** What sets it apart from those of other shards, or null if its handler has none. */
    private String originOfLogical(FactHandle handle, Object fact) {
      return turns
          .of(provenance.rule.handler(), SessionInternals.entryPointOf(handle), fact)
          .map(key -> key.reader() == null ? provenance.identity : key.reader().text(fact))
          .orElse(null);
    }

    @Override
    public void objectUpdated(ObjectUpdatedEvent event) {
      wrote(Write.UPDATE, event.getFactHandle(), event.getObject());
    }

    @Override
    public void objectDeleted(ObjectDeletedEvent event) {
      wrote(Write.DELETE, event.getFactHandle(), event.getOldObject());
    }

    private void wrote(Write write, FactHandle handle, Object fact) {
      if (provenance.rule != null) {
        String entryPoint = SessionInternals.entryPointOf(handle);
        guard.wrote(write.did, entryPoint, fact);
        loops.wrote(write, entryPoint, fact);
        if (keys != null && write != Write.DELETE) {
          keys.check(provenance.rule, write.did, entryPoint, fact);
        }
      }
    }
  }
}
