package cepplanner.runtime.session;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.drools.SessionInternals;
import cepplanner.runtime.drools.conditions.ThrowHandler;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.internal.Replaying;
import cepplanner.runtime.json.FactJson.Origin;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Kmodule;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.When;
import cepplanner.runtime.transport.Message.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.AgendaGroup;
import org.kie.api.runtime.rule.EntryPoint;
import org.kie.api.runtime.rule.FactHandle;

/** Does to a Drools session what the user's own driver did. It can go on with another session. */
final class Driver {
  final Provenance provenance = new Provenance();
  final LoopGuard loops;
  final Hooks hooks;

  private final Globals globals;
  private final FiringListener firings;
  private final BooleanSupplier isMuted;
  private final SessionContext context;
  private final StreamTypes types;
  private final List<String> focus;

  /** Null if the project has none. */
  private final Outputs outputs;

  /** Null in a run that ends when a rule throws. */
  private final ThrowReporter throwReporter;

  private KieSession session;

  Driver(SessionContext context) {
    this.context = context;
    Manifest manifest = context.manifest();
    types = new StreamTypes(context.streamSpecs(), context.rules(), manifest.zone().id());
    types.all().stream().filter(type -> !type.isDecoded()).forEach(StreamType::prepare);
    focus = context.ruleBase().base.focus();
    isMuted = context.muting()::isOn;
    loops = new LoopGuard(context);
    Kmodule kmodule = context.ruleBase().base.kmodule();
    globals =
        new Globals(context.rules(), manifest, kmodule, context.run().services(), context.muting());
    outputs =
        Outputs.exist(manifest) ? new Outputs(context, provenance, loops, globals.drained) : null;
    firings = new FiringListener(context, provenance, loops, outputs);
    hooks = new Hooks(context.hooks(), provenance, outputs == null ? () -> {} : outputs::after);
    if (context.run().outlivesThrows()) {
      context.rules().catchThrows();
      throwReporter =
          new ThrowReporter(context, provenance, () -> session.getSessionClock().getCurrentTime());
    } else {
      throwReporter = null;
    }
  }

  /** Call it before and after a snapshot is read. */
  void restoring(boolean isOn) {
    if (throwReporter != null) {
      throwReporter.restoring = isOn;
    }
  }

  /** `scope` sets its ids apart from those of other sessions at the same time. */
  void attach(KieSession next, String scope) {
    resume(next, scope);
    firings.attach(session);
    hooks.attach(session);
    if (outputs != null) {
      outputs.attach(session);
    }
    globals.supply(session, (channel, value) -> outputs.sent(channel, value));
  }

  /** Goes on with a session that was attached before. */
  void resume(KieSession next, String scope) {
    session = next;
    enter();
    provenance.scope = scope;
    context.muting().follow(session.getSessionClock());
    if (outputs != null) {
      outputs.follow(session.getSessionClock());
    }
  }

  /** Call it whenever this thread turns to its session. */
  void enter() {
    Replaying.CURRENT.set(isMuted);
    ThrowHandler.CURRENT.set(throwReporter);
  }

  /** The stream of an event, or null if this session does not get it. */
  StreamType typeOf(Event event) {
    return types.get(event.stream());
  }

  Object build(Event event) {
    try {
      return typeOf(event).newFact(event.fields(), event.fact());
    } catch (BadRecord e) {
      String what = "a record that was built once cannot be built again: " + e.getMessage();
      throw new RunFailure("type", what, event.place(), null, e);
    }
  }

  /** Gives null if no rule has the stream's entry point. */
  FactHandle insert(Event event, Object fact) {
    EntryPoint entry = session.getEntryPoint(typeOf(event).stream().entryPoint());
    if (entry == null) {
      return null;
    }
    provenance.origins.put(fact, new Origin(event.stream(), event.source(), event.line()));
    return LocalTimes.insert(entry, fact, event.stamp());
  }

  /** When `retain` deletes the record's fact, or {@code Long.MAX_VALUE}. */
  long endOf(Event record) {
    Long retain = typeOf(record).stream().retain();
    return retain == null
        ? Long.MAX_VALUE
        : Math.max(record.stamp(), context.run().start()) + retain;
  }

  /** It may have expired, or a rule may have deleted it. */
  void delete(FactHandle handle) {
    EntryPoint entry = session.getEntryPoint(SessionInternals.entryPointOf(handle));
    if (entry.getObject(handle) != null) {
      entry.delete(handle);
    }
  }

  void focus() {
    for (int index = focus.size() - 1; index >= 0; index--) {
      // A profile's session without rules has no groups.
      AgendaGroup group = session.getAgenda().getAgendaGroup(focus.get(index));
      if (group != null) {
        group.setFocus();
      }
    }
  }

  void round() {
    focus();
    session.fireAllRules();
    if (outputs != null) {
      outputs.flush();
    }
  }

  /** Says whether any has run. */
  boolean runHooks(When when) {
    return hooks.run(when, session);
  }

  /** What a hook sets off must not wait for the next round, whose time depends on the plan. */
  void roundOfEvent() {
    loops.reset();
    round();
    if (runHooks(When.FIRED)) {
      round();
    }
    loops.release();
  }

  /** The objects of a snapshot, to which its facts are to be added. The globals come first. */
  List<Object> newObjects() {
    return new ArrayList<>(List.of(globals.memory));
  }

  byte[] write(List<Object> objects) {
    return new FactSerializer(context.rules().classes()).write(objects, provenance);
  }

  /** Reads what {@link #write} gave, and fills the globals from it. */
  List<Object> read(byte[] bytes) {
    List<Object> objects = new FactSerializer(context.rules().classes()).read(bytes, provenance);
    globals.remember((Map<?, ?>) objects.get(0));
    return objects;
  }

  /** `event` is null if the clock set it off. */
  RunFailure failure(Throwable thrown, Event event) {
    if (thrown instanceof RunFailure known) {
      return known;
    } else if (thrown instanceof OutOfMemoryError full) {
      throw full;
    }
    String when =
        event == null
            ? "at time " + TimeParser.show(session.getSessionClock().getCurrentTime())
            : "on the event of %s at %s".formatted(Json.quote(event.stream()), event.place());
    if (thrown instanceof LoopDetected loop) {
      return loop.failure(when);
    }
    loops.release();
    String threw = " threw " + when + ": " + RunFailure.rootCause(thrown);
    Manifest.Rule rule = provenance.rule;
    String part = rule == null ? "a condition" : "the consequence";
    if (rule == null) {
      rule = context.rules().blame(thrown).map(context.ruleBase()::rule).orElse(null);
    }
    if (rule == null) {
      return new RunFailure("rule-threw", "Drools" + threw, null, null, thrown);
    }
    String who =
        provenance.inHook() ? "the " + rule.name() : part + " of rule " + Json.quote(rule.name());
    return new RunFailure("rule-threw", who + threw, rule.place(), null, thrown);
  }
}
