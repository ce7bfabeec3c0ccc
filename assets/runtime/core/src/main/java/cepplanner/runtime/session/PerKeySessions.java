package cepplanner.runtime.session;

import cepplanner.runtime.binding.KeyReader;
import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.drools.OrderedRules;
import cepplanner.runtime.drools.SessionMarshaller;
import cepplanner.runtime.json.FactJson.Origin;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.session.LatestRecords.Slot;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * A Drools session for each key. It is opened by the key's first record, and dropped once a new one
 * would do just what it does.
 */
final class PerKeySessions implements Session {
  private static final class Open {
    final String key;
    final ClockedSession session;
    long due = Long.MAX_VALUE;
    long facts;

    Open(String key, ClockedSession session) {
      this.key = key;
      this.session = session;
    }
  }

  private record SavedKey(String key, byte[] drools, ClockedSession.Saved own) {}

  private record Saved(DetectionIds.Saved ids, List<SavedKey> keys) {}

  private static final String OBJECTS = "objects";
  private static final String KEYS = "keys.json";

  private final SessionContext context;
  private final Manifest.PerKey settings;
  private final Driver driver;
  private final Map<String, KeyReader> readers = new HashMap<>();
  private final Map<String, Open> sessions = new LinkedHashMap<>();
  private final NavigableSet<Open> byDue =
      new TreeSet<>(
          Comparator.<Open>comparingLong(each -> each.due).thenComparing(each -> each.key));

  /** The records that every session gets. */
  private final LatestRecords shared = new LatestRecords();

  /** A deletion names a slot, and has no fact to read the key from. */
  private final Map<Slot, Open> owners = new HashMap<>();

  private long facts;
  private boolean started;

  PerKeySessions(SessionContext context) {
    this.context = context;
    settings = context.ruleBase().base.perKey();
    driver = new Driver(context);
  }

  /** From what {@link #save} gave. */
  PerKeySessions(SessionContext context, Map<String, byte[]> snapshot) throws IOException {
    this(context);
    started = true;
    Saved saved = Json.MAPPER.readValue(snapshot.get(KEYS), Saved.class);
    var marshaller = new SessionMarshaller(driver.read(snapshot.get(OBJECTS)));
    for (SavedKey each : saved.keys()) {
      var session =
          new ClockedSession(
              context,
              driver,
              OrderedRules.NONE,
              each.key(),
              marshaller,
              each.drools(),
              each.own());
      Open open = new Open(each.key(), session);
      sessions.put(open.key, open);
      session.slots().stream()
          .filter(slot -> settings.keys().containsKey(slot.stream()))
          .forEach(slot -> owners.put(slot, open));
      count(open);
    }
    driver.provenance.ids.restore(saved.ids());
  }

  @Override
  public void recall(Event record) {
    if (!settings.keys().containsKey(record.stream())) {
      shared.take(driver.typeOf(record).stream(), record);
    }
  }

  @Override
  public Map<String, byte[]> save() throws IOException {
    List<Object> objects = driver.newObjects();
    var marshaller = new SessionMarshaller(objects);
    List<SavedKey> keys = new ArrayList<>();
    for (Open each : sessions.values()) {
      each.session.resume();
      keys.add(new SavedKey(each.key, each.session.write(marshaller), each.session.save(null)));
    }
    Saved saved = new Saved(driver.provenance.ids.save(), keys);
    return Map.of(OBJECTS, driver.write(objects), KEYS, Json.bytes(saved));
  }

  @Override
  public void accept(Stamped message) {
    Event cause = null;
    try {
      if (message.stamp() != Event.REFERENCE) {
        start();
        while (!byDue.isEmpty() && byDue.first().due <= message.stamp()) {
          Open next = byDue.first();
          settle(advance(next, next.due));
        }
      }
      if (message instanceof Event event && driver.typeOf(event) != null) {
        cause = event;
        apply(driver.typeOf(event), event);
      }
    } catch (RuntimeException | Error e) {
      throw driver.failure(e, cause);
    }
  }

  /** For the sessions that reference facts have opened. */
  private void start() {
    if (!started) {
      started = true;
      for (Open each : List.copyOf(sessions.values())) {
        each.session.resume();
        driver.loops.reset();
        each.session.start();
        settle(each);
      }
    }
  }

  private void apply(StreamType type, Event record) {
    String field = settings.keys().get(type.name());
    if (field == null) {
      if (shared.take(type.stream(), record)) {
        for (Open each : List.copyOf(sessions.values())) {
          apply(each, record, record.deletes() ? null : driver.build(record));
        }
      }
    } else if (record.deletes()) {
      Open owner = owners.remove(Slot.of(type.stream(), record));
      if (owner != null) {
        apply(owner, record, null);
      }
    } else {
      Object fact = driver.build(record);
      KeyReader reader = readers.computeIfAbsent(type.name(), name -> type.keyReader(field));
      String key = new String(Json.bytes(reader.values(fact)), StandardCharsets.UTF_8);
      Open own = sessions.containsKey(key) ? sessions.get(key) : open(key, record.stamp());
      if (type.stream().replaces()) {
        owners.put(Slot.of(type.stream(), record), own);
      }
      apply(own, record, fact);
    }
  }

  private void apply(Open open, Event record, Object fact) {
    advance(open, record.stamp()).session.apply(record, fact);
    if (started) {
      settle(open);
    }
  }

  private Open open(String key, long stamp) {
    long now = Math.max(stamp, context.run().start());
    Open open = new Open(key, new ClockedSession(context, driver, OrderedRules.NONE, key, now));
    sessions.put(key, open);
    shared.records().removeIf(record -> driver.endOf(record) <= now);
    shared.records().forEach(record -> open.session.apply(record, driver.build(record)));
    if (started) {
      open.session.begin();
    }
    return open;
  }

  private Open advance(Open open, long stamp) {
    open.session.resume();
    if (started) {
      open.session.advanceTo(stamp);
    }
    return open;
  }

  /** Drops the session if it is empty, and otherwise notes when it is next due. */
  private void settle(Open open) {
    count(open);
    boolean mayBeEmpty = open.facts <= shared.records().size() && !settings.changesShared();
    if (mayBeEmpty && open.session.holdsOnly(this::isShared)) {
      sessions.remove(open.key);
      byDue.remove(open);
      open.session.slots().forEach(owners::remove);
      facts -= open.facts;
      open.session.close();
    }
  }

  private void count(Open open) {
    facts -= open.facts;
    open.facts = open.session.facts();
    facts += open.facts;
    long due = open.session.nextStop();
    if (due != open.due) {
      byDue.remove(open);
      open.due = due;
      if (due != Long.MAX_VALUE) {
        byDue.add(open);
      }
    }
  }

  private boolean isShared(Object fact) {
    Origin origin = driver.provenance.origins.get(fact);
    return origin != null && !settings.keys().containsKey(origin.stream());
  }

  @Override
  public long facts() {
    return facts;
  }

  @Override
  public void close() {
    sessions.values().forEach(each -> each.session.close());
  }
}
