package cepplanner.runtime;

import cepplanner.runtime.Manifest.RuleId;
import cepplanner.runtime.Message.Detection;
import cepplanner.runtime.Message.Event;
import cepplanner.runtime.stats.Counts;
import cepplanner.runtime.stats.RuleTimes;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceIdentityMap;
import org.kie.api.definition.rule.Rule;
import org.kie.api.event.rule.AfterMatchFiredEvent;
import org.kie.api.event.rule.BeforeMatchFiredEvent;
import org.kie.api.event.rule.DefaultAgendaEventListener;
import org.kie.api.event.rule.DefaultRuleRuntimeEventListener;
import org.kie.api.event.rule.ObjectInsertedEvent;
import org.kie.api.event.rule.ObjectUpdatedEvent;
import org.kie.api.runtime.KieSession;

/** Listens to a session's firings: makes a detection of each, and stops a rule that loops. */
final class Firings extends DefaultAgendaEventListener {
  /** Where an input fact was read. */
  record Origin(String stream, String source, long line) {}

  /** Thrown through Drools to the drive loop, which knows the event. */
  static final class Looping extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final transient Manifest.Rule rule;
    private final long limit;

    Looping(Manifest.Rule rule, long limit) {
      this.rule = rule;
      this.limit = limit;
    }

    Manifest.Rule rule() {
      return rule;
    }

    long limit() {
      return limit;
    }
  }

  /** What is kept of a rule that has fired. */
  private static final class Fired {
    Manifest.Rule rule;
    RuleTimes times;

    /** Its detections' JSON between the id and the time, and between the time and the facts. */
    SerializedString beforeTime;

    SerializedString afterTime;

    /** Its firings in the stretch of that number, which an event or a timer begins. */
    long count;

    long stretch;
  }

  private static final SerializedString BEFORE_ID = new SerializedString("{\"id\":\"");

  private final Job job;
  private final Bundle bundle;
  private final KieSession session;
  private final String machine;
  private final Counts counts;
  private final Consumer<Message> out;
  private final Guard guard;
  private final MessageDigest digest;

  /** Weak, since Drools does not say when it drops an expired event. */
  private final Map<Object, Origin> origins =
      new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD);

  private final FactJson factJson = new FactJson(origins);

  /** For a fact that a rule made, a hash of that firing: two shards must not give out one id. */
  private final Map<Object, Long> lineages =
      new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD);

  private final Map<Rule, Fired> fired = new IdentityHashMap<>();
  private final ByteArrayBuilder bytes = new ByteArrayBuilder();
  private final JsonGenerator json;
  private String currentIdentity;
  private long stretch;
  private Map<String, Integer> occurrences = new HashMap<>();
  private long occurrencesTime;
  private Manifest.Rule current;
  private RuleTimes currentTimes;
  private long currentBegan;

  /** `shard` is null in a session that serves all keys. */
  Firings(
      Job job,
      KieSession session,
      Routing.Range shard,
      String machine,
      Counts counts,
      Consumer<Message> out) {
    this.job = job;
    bundle = job.bundle();
    this.session = session;
    this.machine = machine;
    this.counts = counts;
    this.out = out;
    guard = new Guard(job.bundle(), session, factJson, out);
    try {
      digest = MessageDigest.getInstance("SHA-256");
      json = Json.MAPPER.createGenerator(bytes).setRootValueSeparator(null);
    } catch (NoSuchAlgorithmException | IOException e) {
      throw new IllegalStateException(e);
    }
    session.addEventListener(this);
    session.addEventListener(guard);
    session.addEventListener(
        new Derivations(shard == null ? null : new KeyGuard(bundle, shard, out)));
  }

  void cameFrom(Object fact, Event event) {
    origins.put(fact, new Origin(event.stream(), event.source(), event.line()));
  }

  /** The limit is per rule, so that the rules beside it in a session do not count. */
  void resetLimit() {
    stretch++;
  }

  /** The rule whose consequence is running or has thrown, or null. */
  Manifest.Rule current() {
    return current;
  }

  @Override
  public void beforeMatchFired(BeforeMatchFiredEvent event) {
    currentBegan = System.nanoTime();
    Fired own = fired.computeIfAbsent(event.getMatch().getRule(), this::firstFiring);
    Manifest.Rule rule = own.rule;
    own.count = own.stretch == stretch ? own.count + 1 : 1;
    own.stretch = stretch;
    if (own.count > job.settings().maxFirings()) {
      throw new Looping(rule, job.settings().maxFirings());
    }
    List<Object> facts = new ArrayList<>(event.getMatch().getObjects());
    facts.removeIf(RuleBase::isInitialFact);
    currentTimes = own.times;
    currentTimes.activations++;
    out.accept(detection(own, facts));
    current = rule;
    guard.before(rule, job.settings().compareFacts() ? facts : List.of());
  }

  @Override
  public void afterMatchFired(AfterMatchFiredEvent event) {
    guard.after();
    current = null;
    currentTimes.took(System.nanoTime() - currentBegan);
  }

  private Fired firstFiring(Rule rule) {
    Fired own = new Fired();
    own.rule = bundle.rule(RuleId.of(rule));
    own.times = counts.rule(own.rule.name());
    String action = own.rule.action() == null ? "" : ",\"action\":" + escaped(own.rule.action());
    own.beforeTime = new SerializedString("\",\"rule\":" + escaped(own.rule.name()) + ",\"time\":");
    own.afterTime =
        new SerializedString(",\"machine\":" + escaped(machine) + action + ",\"facts\":");
    return own;
  }

  private static String escaped(String text) {
    return new String(Json.bytes(text), StandardCharsets.UTF_8);
  }

  private Detection detection(Fired own, List<Object> facts) {
    long time = session.getSessionClock().getCurrentTime();
    String id = id(own.rule, time, facts);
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
    return new Detection(id, own.rule.name(), machine, bytes.toByteArray());
  }

  /** Made only of what every plan agrees on: never of Drools' handles or of computed values. */
  private String id(Manifest.Rule rule, long time, List<Object> facts) {
    StringBuilder identity = new StringBuilder(160).append(rule.name()).append('\0').append(time);
    for (Object fact : facts) {
      Origin origin = fact == null ? null : origins.get(fact);
      if (origin != null) {
        identity.append('\0').append(origin.stream()).append('\0').append(origin.source());
        identity.append('\0').append(origin.line());
      } else if (fact != null && lineages.containsKey(fact)) {
        identity.append('\0').append(lineages.get(fact));
      }
    }
    if (time != occurrencesTime) {
      occurrencesTime = time;
      occurrences = new HashMap<>();
    }
    currentIdentity = identity.toString();
    int occurrence = occurrences.merge(currentIdentity, 1, Integer::sum);
    identity.append('\0').append(occurrence);
    byte[] hash = digest.digest(identity.toString().getBytes(StandardCharsets.UTF_8));
    return HexFormat.of().formatHex(hash, 0, 16);
  }

  /** Follows the facts that consequences make. */
  private final class Derivations extends DefaultRuleRuntimeEventListener {
    private final Set<String> justifying = bundle.manifest().routing().justifying();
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
      // Which firing comes first to a logical fact, or to a shared constant, may vary with the
      // plan.
      boolean shared = fact instanceof Enum || fact.getClass().getClassLoader() == null;
      if (!shared && !justifying.contains(current.name())) {
        byte[] hash = digest.digest(currentIdentity.getBytes(StandardCharsets.UTF_8));
        lineages.put(fact, ByteBuffer.wrap(hash).getLong());
      }
      if (keys != null) {
        keys.check(current, "inserted", fact);
      }
    }

    @Override
    public void objectUpdated(ObjectUpdatedEvent event) {
      if (current != null && keys != null) {
        keys.check(current, "updated", event.getObject());
      }
    }
  }
}
