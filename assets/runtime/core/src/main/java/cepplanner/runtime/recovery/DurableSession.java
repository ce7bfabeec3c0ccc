package cepplanner.runtime.recovery;

import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.session.ContinuousSession;
import cepplanner.runtime.session.PerEventSession;
import cepplanner.runtime.session.Session;
import cepplanner.runtime.session.SessionContext;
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

/**
 * A session that can be saved: as Drools' snapshot, or where that is inexact as the events that
 * rebuild it. Either way it knows its standing records, which a later plan may need.
 */
public final class DurableSession implements Session {
  private static final String JOURNAL = "journal";

  private final String id;
  private final Session session;
  private final ReplayLog journal;
  private final boolean perEvent;
  private final boolean replaysAll;

  /** After a handover: it has all before this stamp, and the reference facts of these streams. */
  private long since = Event.REFERENCE;

  private Collection<String> inherited = List.of();
  private final Deque<Event> standing = new ArrayDeque<>();

  /** `saved` is null for an empty session. */
  private DurableSession(SessionContext seat, PlannedSession planned, Map<String, byte[]> saved)
      throws IOException {
    id = planned.id();
    perEvent = seat.ruleBase().base.perEvent();
    replaysAll = planned.replay() && !perEvent;
    journal =
        new ReplayLog(
            seat.streamSpecs(),
            replaysAll ? StateDependencies.horizon(seat.ruleBase(), planned) : -1);
    if (saved == null || replaysAll) {
      session = Session.of(seat);
    } else {
      session = perEvent ? new PerEventSession(seat, saved) : new ContinuousSession(seat, saved);
    }
  }

  public static DurableSession empty(SessionContext seat, PlannedSession planned)
      throws IOException {
    return new DurableSession(seat, planned, null);
  }

  /** From the session `id` of a snapshot that was taken at `stamp`. It leaves the seat muted. */
  public static DurableSession restore(
      SessionContext seat,
      PlannedSession planned,
      Map<String, byte[]> snapshot,
      String id,
      long stamp)
      throws IOException {
    Map<String, byte[]> own = new HashMap<>();
    snapshot.forEach(
        (name, bytes) -> {
          if (name.startsWith(id + "/")) {
            own.put(name.substring(id.length() + 1), bytes);
          }
        });
    seat.muting().before(Long.MAX_VALUE);
    DurableSession restored =
        new DurableSession(seat, planned, stamp == Event.REFERENCE ? null : own);
    for (Event event : events(snapshot, id)) {
      if (restored.replaysAll || restored.perEvent || stamp == Event.REFERENCE) {
        restored.take(event);
      } else {
        restored.journal.add(event);
      }
    }
    if (stamp != Event.REFERENCE) {
      restored.take(new Watermark(stamp));
    }
    return restored;
  }

  static List<Event> events(Map<String, byte[]> snapshot, String id) {
    return ReplayLog.read(snapshot.get(id + "/" + JOURNAL));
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
      journal.add(event);
    } else {
      journal.advance(message.stamp());
    }
    session.accept(message);
  }

  /** Its entries of a bolt's snapshot. */
  @Override
  public Map<String, byte[]> save() throws IOException {
    Map<String, byte[]> entries = new TreeMap<>(Map.of(id + "/" + JOURNAL, journal.bytes()));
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
