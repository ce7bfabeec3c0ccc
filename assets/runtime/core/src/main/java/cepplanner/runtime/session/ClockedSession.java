package cepplanner.runtime.session;

import cepplanner.runtime.config.Safeguard;
import cepplanner.runtime.drools.OrderedRules;
import cepplanner.runtime.drools.Propagations;
import cepplanner.runtime.drools.SessionInternals;
import cepplanner.runtime.drools.SessionMarshaller;
import cepplanner.runtime.drools.TimerRestorer;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.When;
import cepplanner.runtime.session.LatestRecords.Slot;
import cepplanner.runtime.transport.Message.Event;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.EntryPoint;
import org.kie.api.runtime.rule.FactHandle;
import org.kie.api.time.SessionPseudoClock;

/** A Drools session that outlasts its events, with all that falls due as its clock moves. */
final class ClockedSession {
  /** A fact that is to be deleted at `due`. */
  private record Retained(long due, long number, FactHandle handle) {}

  /** A fact as Drools numbers it, with the slot that it fills or the time at which it is due. */
  private record Held(long fact, Slot slot, Long due) {}

  /** What a snapshot holds beside Drools' own. */
  record Saved(
      List<Held> held, DetectionIds.Saved ids, boolean halted, List<TimerRestorer.Past> timers) {
    Saved {
      timers = timers == null ? List.of() : timers;
    }
  }

  private static final Comparator<Retained> BY_DUE =
      Comparator.comparingLong(Retained::due).thenComparingLong(Retained::number);

  private final Driver driver;
  private final String scope;
  private final KieSession session;
  private final SessionPseudoClock clock;
  private final LongSupplier nextTimer;
  private final boolean stepped;
  private final Map<Slot, FactHandle> slots = new HashMap<>();
  private final PriorityQueue<Retained> retained = new PriorityQueue<>(1, BY_DUE);
  private Propagations propagations;
  private long retentions;
  private long nextTick;
  private boolean started;
  private long eventsUntilSweep;

  /** `scope` sets its ids apart from those of other sessions. Its clock begins at `start`. */
  ClockedSession(
      SessionContext context, Driver driver, OrderedRules ordered, String scope, long start) {
    this.driver = driver;
    this.scope = scope;
    session = context.rules().newSession(start, context.watcher());
    clock = session.getSessionClock();
    nextTimer = SessionInternals.timers(session, context.guards(Safeguard.TIMER_ORDER));
    stepped = context.guards(Safeguard.CLOCK_STEPS);
    nextTick = driver.hooks.tickAfter(start);
    propagations = new Propagations(session, ordered, context.guards(Safeguard.WINDOW_ORDER));
    driver.attach(session, scope);
  }

  /** From what {@link #write} and {@link #save} gave. */
  ClockedSession(
      SessionContext context,
      Driver driver,
      OrderedRules ordered,
      String scope,
      SessionMarshaller marshaller,
      byte[] drools,
      Saved saved)
      throws IOException {
    this.driver = driver;
    this.scope = scope;
    driver.restoring(true);
    session =
        marshaller.read(
            drools,
            saved.timers(),
            context.rules().drools(),
            made -> {
              propagations = new Propagations(made, ordered, true);
              driver.attach(made, scope);
            });
    clock = session.getSessionClock();
    nextTimer = SessionInternals.timers(session, true);
    stepped = true;
    started = true;
    nextTick = driver.hooks.tickAfter(clock.getCurrentTime());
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
    driver.restoring(false);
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

  byte[] write(SessionMarshaller marshaller) throws IOException {
    return marshaller.write(session);
  }

  /** Call it after {@link #write}. */
  Saved save(DetectionIds.Saved ids) {
    List<Held> held = new ArrayList<>();
    slots.forEach((slot, handle) -> held.add(new Held(handle.getId(), slot, null)));
    retained.stream()
        .sorted(BY_DUE)
        .forEach(each -> held.add(new Held(each.handle().getId(), null, each.due())));
    return new Saved(held, ids, SessionMarshaller.isHalted(session), TimerRestorer.save(session));
  }

  /** Makes it the one that its driver works on. */
  void resume() {
    driver.resume(session, scope);
  }

  /** Rules such as `not Zone()` fire before any event, but after the reference facts are in. */
  void start() {
    if (!started) {
      begin();
      driver.round();
    }
  }

  /** The same, where the first round is to be that of an event. */
  void begin() {
    started = true;
    propagations.ofSharedFacts();
    driver.runHooks(When.START);
  }

  /** Stops at every timer, so that what fires does not depend on which events come this way. */
  void advanceTo(long stamp) {
    for (long due; (due = nextStop()) <= stamp; ) {
      if (due > clock.getCurrentTime()) {
        driver.loops.reset();
      }
      clock.advanceTime((stepped ? due : stamp) - clock.getCurrentTime(), TimeUnit.MILLISECONDS);
      while (!retained.isEmpty() && retained.peek().due() <= due) {
        driver.delete(retained.remove().handle());
      }
      propagations.ofClock();
      driver.round();
      if (nextTick <= due) {
        nextTick = driver.hooks.tickAfter(due);
        driver.runHooks(When.TICK);
        driver.round();
      }
    }
    if (stamp > clock.getCurrentTime()) {
      SessionInternals.skipTo(clock, stamp);
    }
    driver.loops.release();
  }

  /** When something next falls due, or {@code Long.MAX_VALUE}. */
  long nextStop() {
    long next = Math.min(nextTimer.getAsLong(), nextTick);
    return retained.isEmpty() ? next : Math.min(next, retained.peek().due());
  }

  /** Runs the record's round too, once the session has started. `fact` is null for a deletion. */
  void apply(Event record, Object fact) {
    Manifest.Stream stream = driver.typeOf(record).stream();
    Slot slot = stream.replaces() ? Slot.of(stream, record) : null;
    FactHandle previous = slot == null ? null : slots.remove(slot);
    if (previous != null) {
      driver.delete(previous);
    }
    FactHandle handle = fact == null ? null : driver.insert(record, fact);
    if (handle != null && slot != null) {
      slots.put(slot, handle);
    }
    if (handle != null && stream.retain() != null) {
      retained.add(new Retained(driver.endOf(record), retentions++, handle));
    }
    if (started) {
      if (stream.kind() == Manifest.Kind.REFERENCE) {
        propagations.ofSharedFacts();
      }
      driver.roundOfEvent();
      sweep();
    }
  }

  /** The more matches are alive, the rarer the sweeps, so their cost per event stays constant. */
  private void sweep() {
    if (--eventsUntilSweep < 0) {
      eventsUntilSweep = Math.max(256, SessionInternals.dropDeadMatches(session));
    }
  }

  Set<Slot> slots() {
    return slots.keySet();
  }

  long facts() {
    long facts = 0;
    for (EntryPoint entry : session.getEntryPoints()) {
      facts += entry.getFactCount();
    }
    return facts;
  }

  /** Whether it has only such facts, and no timer and no match. */
  boolean holdsOnly(Predicate<Object> facts) {
    return Math.min(nextTimer.getAsLong(), nextTick) == Long.MAX_VALUE
        && session.getEntryPoints().stream()
            .allMatch(entry -> entry.getObjects().stream().allMatch(facts))
        && !SessionInternals.hasMatches(session);
  }

  void close() {
    session.dispose();
  }
}
