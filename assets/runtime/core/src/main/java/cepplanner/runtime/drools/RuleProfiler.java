package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import cepplanner.runtime.manifest.Manifest.RuleId;
import java.util.HashMap;
import java.util.Map;
import org.drools.core.phreak.RuleAgendaItem;
import org.drools.core.phreak.RuleExecutor;
import org.drools.core.reteoo.PathMemory;
import org.drools.core.rule.consequence.InternalMatch;
import org.drools.kiesession.session.StatefulKnowledgeSessionImpl;
import org.kie.api.event.rule.BeforeMatchFiredEvent;
import org.kie.api.event.rule.DefaultAgendaEventListener;
import org.kie.api.runtime.KieSession;

/**
 * Times each rule's joins and firings, for a profile. Drools has no listener for matching, but asks
 * for a rule's executor before any work on the rule, also when it joins an event as it comes in. So
 * the time goes to the rule that it last asked about.
 */
public final class RuleProfiler {
  private static final class Clock {
    long nanos;
    long turns;
  }

  private record Key(String base, RuleId rule) {}

  private final Map<Key, Clock> clocks = new HashMap<>();
  private Clock running;
  private long since;

  public long nanos(String base, RuleId rule) {
    return of(base, rule).nanos;
  }

  /** How often the time has gone to this rule. */
  public long turns(String base, RuleId rule) {
    return of(base, rule).turns;
  }

  private Clock of(String base, RuleId rule) {
    return clocks.computeIfAbsent(new Key(base, rule), key -> new Clock());
  }

  /** What a turn's own timing adds to it. */
  public static double overheadNanos() {
    RuleProfiler idle = new RuleProfiler();
    Clock clock = new Clock();
    double least = Double.MAX_VALUE;
    for (int round = 0; round < 200; round++) {
      clock.nanos = 0;
      for (int turn = 0; turn < 1000; turn++) {
        idle.turnTo(clock);
        idle.turnTo(null);
      }
      least = Math.min(least, clock.nanos / 1000.0);
    }
    return least;
  }

  /** Call it before the session has seen a fact. */
  public void attach(String base, KieSession session) {
    var engine = (StatefulKnowledgeSessionImpl) session;
    engine.setEndOperationListener(runtime -> turnTo(null));
    for (PathMemory path : SessionInternals.rulePaths(engine, rule -> true)) {
      RuleAgendaItem own = path.getRuleAgendaItem();
      if (!own.isQueued()) {
        TimedItem timed = new TimedItem(path, own, of(base, RuleId.of(own.getRule())));
        Fields.set(PathMemory.class, "agendaItem", path, timed);
      }
    }
    SessionInternals.makeEagerSegments(engine, rule -> true);
    // What the firing before inserted may have turned the clock to other rules.
    session.addEventListener(
        new DefaultAgendaEventListener() {
          @Override
          public void beforeMatchFired(BeforeMatchFiredEvent event) {
            if (((InternalMatch) event.getMatch()).getRuleAgendaItem() instanceof TimedItem item) {
              turnTo(item.clock);
            }
          }
        });
  }

  private void turnTo(Clock next) {
    if (next != running) {
      long now = System.nanoTime();
      if (running != null) {
        running.nanos += now - since;
        running.turns++;
      }
      running = next;
      since = now;
    }
  }

  private final class TimedItem extends RuleAgendaItem {
    private final Clock clock;

    TimedItem(PathMemory path, RuleAgendaItem own, Clock clock) {
      super(own.getSalience(), path, own.getTerminalNode(), false, own.getAgendaGroup());
      this.clock = clock;
    }

    @Override
    public RuleExecutor getRuleExecutor() {
      turnTo(clock);
      return super.getRuleExecutor();
    }
  }
}
