package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import org.drools.core.phreak.RuleAgendaItem;
import org.drools.core.phreak.RuleExecutor;
import org.drools.core.reteoo.PathMemory;
import org.drools.core.reteoo.RuleTerminalNodeLeftTuple;
import org.kie.api.runtime.KieSession;

/**
 * A rule's matches in a restored session. Drools 10.1.0 links the waiting and the fired ones
 * through the same two fields of each. While it reads, it lists a match again that it has listed
 * already, which closes a list to a ring, and it leaves others out that it later takes for listed.
 */
final class MatchListRepair extends RuleExecutor {
  private MatchListRepair(PathMemory path, RuleAgendaItem item) {
    super(path, item, item.getRuleExecutor().isDeclarativeAgendaEnabled());
  }

  /** Call it before the session has seen a fact. */
  static void install(KieSession session) {
    for (PathMemory path : SessionInternals.rulePaths(session)) {
      RuleAgendaItem item = path.getRuleAgendaItem();
      Fields.set(RuleAgendaItem.class, "executor", item, new MatchListRepair(path, item));
    }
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
