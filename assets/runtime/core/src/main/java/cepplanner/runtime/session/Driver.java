package cepplanner.runtime.session;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.drools.SessionInternals;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.internal.Replaying;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.When;
import cepplanner.runtime.transport.Message.Event;
import java.util.List;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.AgendaGroup;
import org.kie.api.runtime.rule.EntryPoint;
import org.kie.api.runtime.rule.FactHandle;

/** Does to a Drools session what the user's own driver did. It can go on with another session. */
final class Driver {
  final FiringListener firings;
  final Hooks hooks;
  final Globals globals;

  private final Muting muting;
  private final SessionContext context;
  private final StreamTypes types;
  private final List<String> focus;

  /** Null if the project has none. */
  private final Outputs outputs;

  private KieSession session;

  Driver(SessionContext context) {
    this.context = context;
    Manifest manifest = context.manifest();
    types = new StreamTypes(context.streamSpecs(), context.rules(), manifest.zone().id());
    types.all().stream().filter(type -> type.decoder() == null).forEach(StreamType::prepare);
    focus = context.ruleBase().base.focus();
    muting = context.muting();
    firings = new FiringListener(context, muting);
    globals =
        new Globals(
            context.rules(),
            manifest,
            context.ruleBase().base.kmodule(),
            context.run().services(),
            muting);
    outputs =
        Outputs.exist(manifest) ? new Outputs(context, firings, muting, globals.drained()) : null;
    hooks = new Hooks(context.hooks(), firings, outputs == null ? () -> {} : outputs::after);
  }

  /** `scope` sets its ids apart from those of other sessions at the same time. */
  void attach(KieSession next, String scope) {
    session = next;
    muting.follow(session.getSessionClock());
    firings.attach(session, scope, outputs);
    hooks.attach(session);
    if (outputs != null) {
      outputs.attach(session);
    }
    globals.supply(session, (channel, value) -> outputs.sent(channel, value));
  }

  /** The stream of an event, or null if this session does not get it. */
  StreamType typeOf(Event event) {
    return types.get(event.stream());
  }

  /** Gives null if no rule has the stream's entry point. */
  FactHandle insert(StreamType type, Event event) {
    EntryPoint entry = session.getEntryPoint(type.stream().entryPoint());
    if (entry == null) {
      return null;
    }
    Object fact;
    try {
      fact = type.newFact(event.fields());
    } catch (BadRecord e) {
      String what = "a record that was built once cannot be built again: " + e.getMessage();
      throw new RunFailure("type", what, event.place(), null);
    }
    firings.cameFrom(fact, event);
    return LocalTimes.insert(entry, fact, event.stamp());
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
    Replaying.CURRENT.set(muting);
    focus();
    session.fireAllRules();
    if (outputs != null) {
      outputs.flush();
    }
  }

  /** Says whether any has run. */
  boolean runHooks(When when) {
    Replaying.CURRENT.set(muting);
    return hooks.run(when);
  }

  /** What a hook sets off must not wait for the next round, whose time depends on the plan. */
  void roundOfEvent() {
    firings.loops.reset();
    round();
    if (runHooks(When.FIRED)) {
      round();
    }
    firings.loops.release();
  }

  /** `event` is null if the clock set it off. */
  RunFailure failure(Throwable thrown, Event event) {
    String when =
        event == null
            ? "at time " + TimeParser.show(session.getSessionClock().getCurrentTime())
            : "on the event of %s at %s".formatted(Json.quote(event.stream()), event.place());
    if (thrown instanceof LoopDetected loop) {
      return loop.failure(when);
    }
    firings.loops.release();
    Manifest.Rule rule = firings.current();
    String part = rule == null ? "a condition" : "the consequence";
    if (rule == null) {
      rule = context.rules().blame(thrown).map(context.ruleBase()::rule).orElse(null);
    }
    String who =
        rule == null
            ? "Drools"
            : firings.inHook()
                ? "the " + rule.name()
                : part + " of rule " + Json.quote(rule.name());
    String what = who + " threw " + when + ": " + RunFailure.rootCause(thrown);
    return new RunFailure("rule-threw", what, rule == null ? null : rule.place(), null);
  }
}
