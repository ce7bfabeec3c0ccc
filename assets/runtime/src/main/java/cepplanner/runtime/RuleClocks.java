package cepplanner.runtime;

import cepplanner.runtime.Manifest.RuleId;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import org.drools.core.common.ActivationsManager;
import org.drools.core.common.ReteEvaluator;
import org.drools.core.phreak.RuleAgendaItem;
import org.drools.core.phreak.RuleExecutor;
import org.drools.core.reteoo.PathMemory;
import org.drools.core.reteoo.TerminalNode;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.AgendaFilter;

/**
 * Times each rule's joins and firings, for a profile. Drools has no listener for matching, so this
 * takes the place of its executors: check it when Drools' version changes.
 */
final class RuleClocks {
  /** Without the time of rules that ran within this one's turns. */
  static final class Clock {
    long nanos;
    long turns;
  }

  private final Map<RuleId, Clock> clocks = new HashMap<>();
  private Clock running;
  private long since;

  Clock of(RuleId rule) {
    return clocks.computeIfAbsent(rule, key -> new Clock());
  }

  /** What a turn's own timing adds to it. */
  static double overheadNanos() {
    RuleClocks idle = new RuleClocks();
    Clock clock = new Clock();
    double least = Double.MAX_VALUE;
    for (int round = 0; round < 200; round++) {
      clock.nanos = 0;
      for (int turn = 0; turn < 1000; turn++) {
        idle.change(idle.change(clock));
      }
      least = Math.min(least, clock.nanos / 1000.0);
    }
    return least;
  }

  /** Call it before the session has seen a fact. */
  void attach(KieSession session) {
    ReteEvaluator engine = (ReteEvaluator) session;
    for (TerminalNode[] nodes :
        engine.getKnowledgeBase().getReteooBuilder().getTerminalNodes().values()) {
      for (TerminalNode node : nodes) {
        if (!node.getRule().isQuery()) {
          PathMemory path = engine.getNodeMemory(node);
          RuleAgendaItem item = path.getOrCreateRuleAgendaItem(engine.getActivationsManager());
          replaceExecutor(item, new Timed(path, item, of(RuleId.of(node.getRule()))));
        }
      }
    }
  }

  private static void replaceExecutor(RuleAgendaItem item, RuleExecutor executor) {
    try {
      Field field = RuleAgendaItem.class.getDeclaredField("executor");
      field.setAccessible(true);
      executor.setDirty(item.getRuleExecutor().isDirty());
      field.set(item, executor);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this version of Drools keeps its executors elsewhere", e);
    }
  }

  /** Gives the clock that ran until now, or null. */
  private Clock change(Clock next) {
    long now = System.nanoTime();
    Clock previous = running;
    if (previous != null) {
      previous.nanos += now - since;
    }
    running = next;
    since = now;
    return previous;
  }

  private final class Timed extends RuleExecutor {
    private final Clock clock;

    Timed(PathMemory path, RuleAgendaItem item, Clock clock) {
      super(path, item, false);
      this.clock = clock;
    }

    @Override
    public int evaluateNetworkAndFire(
        ActivationsManager agenda, AgendaFilter filter, int fired, int limit) {
      clock.turns++;
      Clock outer = change(clock);
      try {
        return super.evaluateNetworkAndFire(agenda, filter, fired, limit);
      } finally {
        change(outer);
      }
    }

    /** Rules with `no-loop`, timers and the like are matched ahead of their turn. */
    @Override
    public void evaluateNetwork(ActivationsManager agenda) {
      if (running == clock) {
        super.evaluateNetwork(agenda);
        return;
      }
      clock.turns++;
      Clock outer = change(clock);
      try {
        super.evaluateNetwork(agenda);
      } finally {
        change(outer);
      }
    }
  }
}
