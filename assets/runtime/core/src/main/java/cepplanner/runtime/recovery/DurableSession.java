package cepplanner.runtime.recovery;

import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.session.Session;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.session.SessionFactory;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Watermark;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.function.Uncheck;

/**
 * A session that can be saved: as Drools' snapshot, or where that is inexact as the events that
 * rebuild it. Either way it knows its standing records, which a later plan may need.
 */
public final class DurableSession implements Session {
  private static final String JOURNAL = "journal";

  private final String id;
  private final Session session;
  private final ReplayLog log;
  private final boolean replaysAll;

  /** After a handover: it has all before this stamp, and the reference facts of these streams. */
  private long since = Event.REFERENCE;

  private Collection<String> inherited = List.of();
  private final Deque<Event> standing = new ArrayDeque<>();

  /** `saved` is null for an empty session. */
  private DurableSession(SessionContext context, PlannedSession planned, Map<String, byte[]> saved)
      throws IOException {
    id = planned.id();
    replaysAll = planned.replay() && !context.ruleBase().base.perEvent();
    log =
        new ReplayLog(
            context.streamSpecs(),
            replaysAll ? StateDependencies.horizon(context.ruleBase(), planned) : -1);
    session =
        saved == null || replaysAll
            ? SessionFactory.open(context)
            : SessionFactory.restore(context, saved);
  }

  public static DurableSession empty(SessionContext context, PlannedSession planned) {
    return Uncheck.get(() -> new DurableSession(context, planned, null));
  }

  /**
   * From the session `id` of a checkpoint that was taken at `stamp`. It leaves the context muted.
   */
  public static DurableSession restore(
      SessionContext context,
      PlannedSession planned,
      Map<String, byte[]> checkpoint,
      String id,
      long stamp)
      throws IOException {
    Map<String, byte[]> own = new HashMap<>();
    checkpoint.forEach(
        (name, bytes) -> {
          if (name.startsWith(id + "/")) {
            own.put(name.substring(id.length() + 1), bytes);
          }
        });
    context.muting().before(Long.MAX_VALUE);
    DurableSession restored =
        new DurableSession(context, planned, stamp == Event.REFERENCE ? null : own);
    for (Event event : events(checkpoint, id)) {
      if (restored.replaysAll || stamp == Event.REFERENCE) {
        restored.take(event);
      } else {
        restored.log.add(event);
        restored.session.recall(event);
      }
    }
    if (stamp != Event.REFERENCE) {
      restored.take(new Watermark(stamp));
    }
    return restored;
  }

  static List<Event> events(Map<String, byte[]> checkpoint, String id) {
    return ReplayLog.read(checkpoint.get(id + "/" + JOURNAL));
  }

  /**
   * Lets it pass over what it has from an older plan. It gets `records`, in order, before all else.
   */
  void inherit(long stamp, Collection<String> streams, List<Event> records) {
    since = stamp;
    inherited = streams;
    standing.addAll(records);
  }

  @Override
  public void accept(Stamped message) {
    if (message.stamp() == Event.REFERENCE) {
      if (!inherited.contains(((Event) message).stream())) {
        take(message);
      }
    } else if (message.stamp() >= since) {
      while (!standing.isEmpty()) {
        take(standing.remove());
      }
      take(message);
    }
  }

  private void take(Stamped message) {
    if (message instanceof Event event) {
      log.add(event);
    } else {
      log.advance(message.stamp());
    }
    session.accept(message);
  }

  /** Its entries of a task's checkpoint. */
  @Override
  public Map<String, byte[]> save() throws IOException {
    Map<String, byte[]> entries = new TreeMap<>(Map.of(id + "/" + JOURNAL, log.bytes()));
    if (!replaysAll) {
      session.save().forEach((name, bytes) -> entries.put(id + "/" + name, bytes));
    }
    return entries;
  }

  @Override
  public long facts() {
    return session.facts();
  }

  @Override
  public void close() {
    session.close();
  }
}
