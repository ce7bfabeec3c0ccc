package cepplanner.runtime.drools;

import java.lang.reflect.Field;
import java.util.List;
import org.drools.core.phreak.RuleAgendaItem;
import org.drools.core.phreak.RuleExecutor;
import org.drools.core.reteoo.PathMemory;
import org.drools.core.reteoo.RuleTerminalNodeLeftTuple;
import org.drools.core.reteoo.TerminalNode;
import org.drools.kiesession.session.StatefulKnowledgeSessionImpl;

/**
 * A rule's matches in a restored session. Drools 10.1.0 links the waiting and the fired ones
 * through the same two fields of each. While it reads, it lists a match again that it has listed
 * already, which closes a list to a ring, and it leaves others out that it later takes for listed.
 */
final class MatchListRepair extends RuleExecutor {
  private MatchListRepair(PathMemory path, RuleAgendaItem item, boolean declarative) {
    super(path, item, declarative);
  }

  /** Call it before the session has seen a fact. */
  static void install(StatefulKnowledgeSessionImpl session) throws ReflectiveOperationException {
    Field executor = RuleAgendaItem.class.getDeclaredField("executor");
    executor.setAccessible(true);
    var byRule = session.getKnowledgeBase().getReteooBuilder().getTerminalNodes();
    for (TerminalNode node :
        byRule.values().stream().map(List::of).flatMap(List::stream).toList()) {
      if (!node.getRule().isQuery()) {
        PathMemory path = session.getNodeMemory(node);
        RuleAgendaItem item = path.getOrCreateRuleAgendaItem(session.getActivationsManager());
        boolean declarative = item.getRuleExecutor().isDeclarativeAgendaEnabled();
        executor.set(item, new MatchListRepair(path, item, declarative));
      }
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
