package cepplanner.runtime;

import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Stamped;
import cepplanner.runtime.stats.Counts;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.EntryPoint;
import org.kie.api.runtime.rule.FactHandle;
import org.kie.api.time.SessionPseudoClock;

/** A Drools session under the drive loop, which is the same for the reference and every bolt. */
final class Session implements AutoCloseable {
  private record Slot(String stream, String key) {}

  private final RuleBase base;
  private final Bundle bundle;
  private final Set<String> streams;
  private final StreamTypes types;
  private final KieSession session;
  private final SessionPseudoClock clock;
  private final LongSupplier nextTimer;
  private final boolean stepped;
  private final Firings firings;
  private final Map<Slot, FactHandle> latest = new HashMap<>();
  private boolean started;
  private long eventsUntilSweep;

  /** Events of other streams than `streams` only move the clock. `shard` is null for all keys. */
  Session(
      Job job,
      RuleBase base,
      Set<String> streams,
      Routing.Range shard,
      String machine,
      Counts counts,
      Consumer<Message> out) {
    this.base = base;
    this.streams = streams;
    bundle = job.bundle();
    types = new StreamTypes(bundle.manifest(), base);
    streams.forEach(stream -> types.get(stream).prepare());
    session = base.newSession(job.start());
    clock = session.getSessionClock();
    nextTimer = RuleBase.timers(session, !job.settings().off().contains(Safeguard.TIMER_ORDER));
    stepped = !job.settings().off().contains(Safeguard.CLOCK_STEPS);
    firings = new Firings(job, session, shard, machine, counts, out);
    Globals.supply(session, base.globals(), bundle.manifest(), job.services());
  }

  void accept(Stamped message) {
    Event cause = null;
    try {
      if (message.stamp() != Event.REFERENCE) {
        start();
        advanceTo(message.stamp());
      }
      if (message instanceof Event event && streams.contains(event.stream())) {
        cause = event;
        insert(event);
        if (started) {
          firings.resetLimit();
          session.fireAllRules();
          sweep();
        }
      }
    } catch (RunFailure | OutOfMemoryError e) {
      throw e;
    } catch (RuntimeException | Error e) {
      throw failure(e, cause);
    }
  }

  KieSession drools() {
    return session;
  }

  long facts() {
    return session.getEntryPoints().stream().mapToLong(EntryPoint::getFactCount).sum();
  }

  /** Rules such as `not Zone()` fire before any event, but after the reference facts are in. */
  private void start() {
    if (!started) {
      started = true;
      session.fireAllRules();
    }
  }

  /** Stops at every timer, so that what fires does not depend on which events come this way. */
  private void advanceTo(long stamp) {
    for (long due; (due = nextTimer.getAsLong()) <= stamp; ) {
      if (due > clock.getCurrentTime()) {
        firings.resetLimit();
      }
      clock.advanceTime((stepped ? due : stamp) - clock.getCurrentTime(), TimeUnit.MILLISECONDS);
      session.fireAllRules();
    }
    if (stamp > clock.getCurrentTime()) {
      clock.advanceTime(stamp - clock.getCurrentTime(), TimeUnit.MILLISECONDS);
    }
  }

  private void insert(Event event) {
    StreamType type = types.get(event.stream());
    EntryPoint entry = session.getEntryPoint(type.stream().entryPoint());
    if (entry == null) {
      return;
    }
    Object fact;
    try {
      fact = type.newFact(event.fields());
    } catch (BadRecord e) {
      String what = "a record that was built once cannot be built again: " + e.getMessage();
      throw new RunFailure("type", what, event.place(), null);
    }
    firings.cameFrom(fact, event);
    if (type.stream().kind() != Manifest.Kind.LATEST) {
      entry.insert(fact);
      return;
    }
    Slot slot = new Slot(event.stream(), event.key());
    FactHandle previous = latest.get(slot);
    // It may have expired, or a rule may have deleted it.
    if (previous != null && entry.getObject(previous) != null) {
      entry.delete(previous);
    }
    latest.put(slot, entry.insert(fact));
  }

  /** The more matches are alive, the rarer the sweeps, so their cost per event stays constant. */
  private void sweep() {
    if (--eventsUntilSweep < 0) {
      eventsUntilSweep = Math.max(256, base.dropDeadMatches(session));
    }
  }

  private RunFailure failure(Throwable thrown, Event event) {
    String when = "at time " + Times.show(clock.getCurrentTime());
    if (event != null) {
      when = "on the event of %s at %s".formatted(Json.quote(event.stream()), event.place());
    }
    if (thrown instanceof Firings.Looping loop) {
      return new RunFailure(
          "rule-loops",
          "rule %s fired more than %d times %s"
              .formatted(Json.quote(loop.rule().name()), loop.limit(), when),
          loop.rule().place(),
          "make its consequence falsify its condition, or add `no-loop`;"
              + " if so many firings are right, raise --max-firings");
    }
    Manifest.Rule rule = firings.current();
    String part = rule == null ? "a condition" : "the consequence";
    if (rule == null) {
      rule = base.blame(thrown).map(bundle::rule).orElse(null);
    }
    String who = rule == null ? "Drools" : part + " of rule " + Json.quote(rule.name());
    String what = who + " threw " + when + ": " + RunFailure.rootCause(thrown);
    return new RunFailure("rule-threw", what, rule == null ? null : rule.place(), null);
  }

  @Override
  public void close() {
    session.dispose();
  }
}
