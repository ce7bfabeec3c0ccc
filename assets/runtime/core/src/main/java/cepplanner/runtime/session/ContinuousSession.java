package cepplanner.runtime.session;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.config.Safeguard;
import cepplanner.runtime.drools.SessionInternals;
import cepplanner.runtime.drools.SessionMarshaller;
import cepplanner.runtime.drools.TimerRestorer;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.When;
import cepplanner.runtime.session.LatestRecords.Slot;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.EntryPoint;
import org.kie.api.runtime.rule.FactHandle;
import org.kie.api.time.SessionPseudoClock;

/** One Drools session for a whole run. */
final class ContinuousSession implements Session {
  /** A fact that is to be deleted at `due`. */
  private record Retained(long due, long number, FactHandle handle) {}

  /** A fact as Drools numbers it, with the slot that it fills or the time at which it is due. */
  private record Held(long fact, Slot slot, Long due) {}

  /** What a snapshot holds beside Drools' own. */
  private record Saved(
      List<Held> held, DetectionIds.Saved ids, boolean halted, List<TimerRestorer.Past> timers) {
    Saved {
      timers = timers == null ? List.of() : timers;
    }
  }

  private static final Comparator<Retained> BY_DUE =
      Comparator.comparingLong(Retained::due).thenComparingLong(Retained::number);
  private static final String DROOLS = "drools";
  private static final String OBJECTS = "objects";
  private static final String OWN = "session.json";

  private final SessionContext context;
  private final Driver driver;
  private final KieSession session;
  private final SessionPseudoClock clock;
  private final LongSupplier nextTimer;
  private final boolean stepped;
  private final Map<Slot, FactHandle> slots = new HashMap<>();
  private final PriorityQueue<Retained> retained = new PriorityQueue<>(BY_DUE);
  private long retentions;
  private long nextTick;
  private boolean started;
  private long eventsUntilSweep;

  ContinuousSession(SessionContext context) {
    this.context = context;
    driver = new Driver(context);
    session = context.rules().newSession(context.run().start());
    clock = session.getSessionClock();
    nextTimer = SessionInternals.timers(session, context.guards(Safeguard.TIMER_ORDER));
    stepped = context.guards(Safeguard.CLOCK_STEPS);
    nextTick = driver.hooks.tickAfter(clock.getCurrentTime());
    driver.attach(session, "");
    context.watcher().accept(session);
  }

  /** From what {@link #save} gave. */
  ContinuousSession(SessionContext context, Map<String, byte[]> snapshot) throws IOException {
    this.context = context;
    driver = new Driver(context);
    Saved saved = Json.MAPPER.readValue(snapshot.get(OWN), Saved.class);
    session =
        new SessionMarshaller(driver.read(snapshot.get(OBJECTS)))
            .read(
                snapshot.get(DROOLS),
                saved.timers(),
                context.rules().drools(),
                made -> driver.attach(made, ""));
    clock = session.getSessionClock();
    nextTimer = SessionInternals.timers(session, true);
    stepped = true;
    started = true;
    nextTick = driver.hooks.tickAfter(clock.getCurrentTime());
    driver.provenance.ids.restore(saved.ids());
    Map<Long, FactHandle> handles = new HashMap<>();
    for (EntryPoint entry : session.getEntryPoints()) {
      entry.getFactHandles().forEach(handle -> handles.put(handle.getId(), handle));
    }
    for (Held each : saved.held()) {
      FactHandle handle = handles.get(each.fact());
      if (handle != null && each.slot() != null) {
        slots.put(each.slot(), handle);
      } else if (handle != null) {
        retained.add(new Retained(each.due(), retentions++, handle));
      }
    }
    if (!saved.halted()) {
      dropRepeats();
    }
  }

  /**
   * Drools finds its matches anew, and knows one that has fired only if all its results are equal.
   * Nothing was left to fire or due at the snapshot, so whatever is now has fired before.
   */
  private void dropRepeats() {
    do {
      clock.advanceTime(0, TimeUnit.MILLISECONDS);
      driver.focus();
      session.fireAllRules(match -> false);
    } while (nextTimer.getAsLong() <= clock.getCurrentTime());
  }

  @Override
  public Map<String, byte[]> save() throws IOException {
    List<Object> objects = driver.newObjects();
    byte[] drools = new SessionMarshaller(objects).write(session);
    List<Held> held = new ArrayList<>();
    slots.forEach((slot, handle) -> held.add(new Held(handle.getId(), slot, null)));
    retained.stream()
        .sorted(BY_DUE)
        .forEach(each -> held.add(new Held(each.handle().getId(), null, each.due())));
    boolean halted = SessionMarshaller.isHalted(session);
    Saved saved =
        new Saved(held, driver.provenance.ids.save(), halted, TimerRestorer.save(session));
    return Map.of(DROOLS, drools, OBJECTS, driver.write(objects), OWN, Json.bytes(saved));
  }

  @Override
  public void accept(Stamped message) {
    Event cause = null;
    try {
      if (message.stamp() != Event.REFERENCE) {
        start();
        advanceTo(message.stamp());
        driver.loops.release();
      }
      StreamType type = message instanceof Event event ? driver.typeOf(event) : null;
      if (type != null) {
        cause = (Event) message;
        apply(type, cause);
        if (started) {
          driver.roundOfEvent();
          sweep();
        }
      }
    } catch (RunFailure | OutOfMemoryError e) {
      throw e;
    } catch (RuntimeException | Error e) {
      throw driver.failure(e, cause);
    }
  }

  @Override
  public long facts() {
    return session.getEntryPoints().stream().mapToLong(EntryPoint::getFactCount).sum();
  }

  /** Rules such as `not Zone()` fire before any event, but after the reference facts are in. */
  private void start() {
    if (!started) {
      started = true;
      driver.runHooks(When.START);
      driver.round();
    }
  }

  /** Stops at every timer, so that what fires does not depend on which events come this way. */
  private void advanceTo(long stamp) {
    for (long due; (due = nextStop()) <= stamp; ) {
      if (due > clock.getCurrentTime()) {
        driver.loops.reset();
      }
      clock.advanceTime((stepped ? due : stamp) - clock.getCurrentTime(), TimeUnit.MILLISECONDS);
      while (!retained.isEmpty() && retained.peek().due() <= due) {
        driver.delete(retained.remove().handle());
      }
      driver.round();
      if (nextTick <= due) {
        nextTick = driver.hooks.tickAfter(due);
        driver.runHooks(When.TICK);
        driver.round();
      }
    }
    if (stamp > clock.getCurrentTime()) {
      clock.advanceTime(stamp - clock.getCurrentTime(), TimeUnit.MILLISECONDS);
    }
  }

  private long nextStop() {
    long next = Math.min(nextTimer.getAsLong(), nextTick);
    return retained.isEmpty() ? next : Math.min(next, retained.peek().due());
  }

  private void apply(StreamType type, Event event) {
    Manifest.Stream stream = type.stream();
    Slot slot = stream.replaces() ? Slot.of(stream, event) : null;
    FactHandle previous = slot == null ? null : slots.remove(slot);
    if (previous != null) {
      driver.delete(previous);
    }
    FactHandle handle = event.deletes() ? null : driver.insert(type, event);
    if (handle != null && slot != null) {
      slots.put(slot, handle);
    }
    if (handle != null && stream.retain() != null) {
      retained.add(new Retained(clock.getCurrentTime() + stream.retain(), retentions++, handle));
    }
  }

  /** The more matches are alive, the rarer the sweeps, so their cost per event stays constant. */
  private void sweep() {
    if (--eventsUntilSweep < 0) {
      eventsUntilSweep = Math.max(256, SessionInternals.dropDeadMatches(session));
    }
  }

  @Override
  public void close() {
    session.dispose();
  }
}
