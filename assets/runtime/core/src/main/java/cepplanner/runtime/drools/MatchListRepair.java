package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import java.util.function.Predicate;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.core.common.ReteEvaluator;
import org.drools.core.phreak.RuleAgendaItem;
import org.drools.core.phreak.RuleExecutor;
import org.drools.core.reteoo.PathMemory;
import org.drools.core.reteoo.RuleTerminalNodeLeftTuple;

/**
 * A rule's matches. Drools 10.1.0 links the waiting and the fired ones through the same two fields
 * of each. While it reads a snapshot, it lists a match again that it has listed already, which
 * closes a list to a ring. There, and under `no-loop`, `lock-on-active` and timers, it leaves
 * others out that it later takes for listed, and throws.
 */
class MatchListRepair extends RuleExecutor {
  MatchListRepair(PathMemory path) {
    super(path, path.getRuleAgendaItem(), false);
  }

  /** Call it before the session has seen a fact. */
  static void install(ReteEvaluator session, Predicate<RuleImpl> rules) {
    SessionInternals.rulePaths(session, rules)
        .forEach(path -> new MatchListRepair(path).takeOver());
    SessionInternals.makeEagerSegments(session, rules);
  }

  final void takeOver() {
    RuleAgendaItem item = getRuleAgendaItem();
    setDirty(item.getRuleExecutor().isDirty());
    Fields.set(RuleAgendaItem.class, "executor", item, this);
  }

  @Override
  public void addDormantTuple(RuleTerminalNodeLeftTuple match) {
    if (match.getMemory() != null) {
      // It comes back here, once it waits no more.
      removeActiveTuple(match);
    } else if (!isDormant(match)) {
      super.addDormantTuple(match);
    }
  }

  @Override
  public void removeDormantTuple(RuleTerminalNodeLeftTuple match) {
    if (isDormant(match)) {
      super.removeDormantTuple(match);
    }
  }

  private boolean isDormant(RuleTerminalNodeLeftTuple match) {
    return match.getMemory() == null
        && (match.getPrevious() != null || getDormantMatches().getFirst() == match);
  }
}
