package cepplanner.runtime.session;

import cepplanner.runtime.bundle.UserCode;
import cepplanner.runtime.drools.conditions.ThrowHandler;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.When;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.kie.api.event.rule.ObjectDeletedEvent;
import org.kie.api.event.rule.ObjectInsertedEvent;
import org.kie.api.event.rule.ObjectUpdatedEvent;
import org.kie.api.event.rule.RuleRuntimeEventListener;
import org.kie.api.runtime.KieSession;

/** Runs the parts of the user's driver that a session has, and holds them to what they declare. */
public final class Hooks implements RuleRuntimeEventListener {
  private record Bound(
      Manifest.Hook hook, Manifest.Rule asRule, Consumer<KieSession> code, Set<Class<?>> allowed) {}

  private final List<Bound> hooks = new ArrayList<>();
  private final Provenance provenance;
  private final Runnable afterEach;
  private Bound running;
  private RunFailure breach;

  @SuppressWarnings("unchecked")
  Hooks(List<Manifest.Hook> listed, Provenance provenance, Runnable afterEach) {
    this.provenance = provenance;
    this.afterEach = afterEach;
    for (Manifest.Hook hook : listed) {
      String base = hook.base().equals(Manifest.MAIN) ? "" : " of " + hook.base();
      String name = "hook " + hook.className() + base;
      var asRule =
          new Manifest.Rule(name, null, name, "data.json", 0, hook.handler(), null, hook.base());
      var code = (Consumer<KieSession>) UserCode.make("hook", find(hook));
      hooks.add(new Bound(hook, asRule, code, new HashSet<>()));
    }
  }

  public static Class<?> find(Manifest.Hook hook) {
    String signature = "java.util.function.Consumer<KieSession>";
    return UserCode.find("hook", hook.className(), Consumer.class, signature, "data.json");
  }

  void attach(KieSession session) {
    if (!hooks.isEmpty()) {
      session.addEventListener(this);
    }
  }

  /** The first tick after this time, or {@code Long.MAX_VALUE}. Ticks count from the epoch. */
  long tickAfter(long time) {
    long next = Long.MAX_VALUE;
    for (Bound each : hooks) {
      if (each.hook().at() == When.TICK) {
        next = Math.min(next, (Math.floorDiv(time, each.hook().every()) + 1) * each.hook().every());
      }
    }
    return next;
  }

  /** Says whether any has run. */
  boolean run(When when, KieSession session) {
    boolean ran = false;
    for (Bound each : hooks) {
      long time = session.getSessionClock().getCurrentTime();
      if (each.hook().at() == when && (when != When.TICK || time % each.hook().every() == 0)) {
        running = each;
        provenance.beginHook(each.asRule(), time);
        try {
          each.code().accept(session);
        } catch (RuntimeException | StackOverflowError | AssertionError e) {
          if (ThrowHandler.CURRENT.get() == null
              || !ThrowHandler.CURRENT.get().goesOn(null, e, List.of())) {
            throw e;
          }
        }
        afterEach.run();
        provenance.endHook();
        ran = true;
      }
      // Not from the listener, where the hook could catch it.
      if (breach != null) {
        throw breach;
      }
    }
    return ran;
  }

  private void check(Write write, Object fact) {
    if (provenance.inHook()
        && running.allowed().add(fact.getClass())
        && UserCode.nameAmong(fact.getClass(), running.hook().writes()) == null) {
      String type = FactJson.typeName(fact.getClass());
      String hook = running.hook().className();
      String what =
          "the hook %s %s a %s, which its \"writes\" do not list".formatted(hook, write.did, type);
      String help = "add " + Json.quote(type) + " to them, and write the bundle again";
      breach = new RunFailure("hook", what, "data.json", help);
    }
  }

  @Override
  public void objectInserted(ObjectInsertedEvent event) {
    check(Write.INSERT, event.getObject());
  }

  @Override
  public void objectUpdated(ObjectUpdatedEvent event) {
    check(Write.UPDATE, event.getObject());
  }

  @Override
  public void objectDeleted(ObjectDeletedEvent event) {
    // With a rule, it is a logical fact that has lost its support.
    if (event.getRule() == null) {
      check(Write.DELETE, event.getOldObject());
    }
  }
}
