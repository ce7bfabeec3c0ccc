package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.LongSupplier;
import org.drools.base.InitialFact;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.core.common.InternalFactHandle;
import org.drools.core.common.ReteEvaluator;
import org.drools.core.reteoo.AlphaTerminalNode;
import org.drools.core.reteoo.ObjectTypeNode;
import org.drools.core.reteoo.PathMemory;
import org.drools.core.reteoo.TerminalNode;
import org.drools.core.reteoo.TupleImpl;
import org.drools.core.rule.SlidingTimeWindow;
import org.drools.core.time.impl.PseudoClockScheduler;
import org.drools.core.time.impl.TimerJobInstance;
import org.drools.kiesession.session.StatefulKnowledgeSessionImpl;
import org.kie.api.definition.rule.Rule;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;

/** What the runtime needs of a running session and Drools' API does not offer. */
public final class SessionInternals {
  private SessionInternals() {}

  /**
   * Takes over a new session's timers. Drools runs those of one millisecond in the order of its
   * heap, which unrelated rules disturb.
   *
   * @return when the next timer is due, or {@code Long.MAX_VALUE}
   */
  public static LongSupplier timers(KieSession session, boolean ordered) {
    PseudoClockScheduler clock = session.getSessionClock();
    Comparator<TimerJobInstance> order =
        Comparator.comparingLong(job -> job.getTrigger().hasNextFireTime().getTime());
    if (ordered) {
      order =
          order
              .thenComparingInt(SessionInternals::kind)
              .thenComparingLong(j -> j.getJobHandle().getId());
    }
    PriorityQueue<TimerJobInstance> queue = new PriorityQueue<>(order);
    var waiting = (PriorityQueue<?>) Fields.get(PseudoClockScheduler.class, "queue", clock);
    waiting.forEach(job -> queue.add((TimerJobInstance) job));
    Fields.set(PseudoClockScheduler.class, "queue", clock, queue);
    return () -> {
      long wait = clock.getTimeToNextJob();
      return queue.isEmpty() ? Long.MAX_VALUE : clock.getCurrentTime() + Math.max(wait, 0);
    };
  }

  private static int kind(TimerJobInstance job) {
    if (job.getJob() instanceof SlidingTimeWindow.BehaviorJob) {
      return 0;
    }
    return job.getJob() instanceof ObjectTypeNode.ExpireJob ? 1 : 2;
  }

  /**
   * Drools 10.1.0 keeps each fired match of a one-pattern rule, and its fact, after the fact has
   * gone (apache/incubator-kie-drools#6361). This drops those that Drools cannot reach again.
   *
   * @return how many matches are left
   */
  public static long dropDeadMatches(KieSession session) {
    long left = 0;
    for (TerminalNode[] nodes : terminalNodes(session)) {
      for (TerminalNode node : nodes) {
        if (node.getLeftTupleSource() instanceof AlphaTerminalNode
            && ((ReteEvaluator) session).getNodeMemories().peekNodeMemory(node)
                instanceof PathMemory path
            && path.getRuleAgendaItem() != null) {
          var matches = path.getRuleAgendaItem().getRuleExecutor().getDormantMatches();
          for (TupleImpl match = matches.getFirst(), next; match != null; match = next) {
            next = match.getNext();
            if (match.getFactHandle().getFirstLeftTuple() == null) {
              matches.remove(match);
            }
          }
          left += matches.size();
        }
      }
    }
    return left;
  }

  public static boolean hasNoLoop(Rule rule) {
    return ((RuleImpl) rule).isNoLoop();
  }

  public static String entryPointOf(FactHandle handle) {
    return ((InternalFactHandle) handle).getEntryPointName();
  }

  /** Whether this is the fact that Drools makes up for rules that match an empty session. */
  public static boolean isInitialFact(Object fact) {
    return fact instanceof InitialFact;
  }

  /** The memory of each rule that is no query, with its place on the agenda. */
  static List<PathMemory> rulePaths(KieSession session) {
    var engine = (StatefulKnowledgeSessionImpl) session;
    List<PathMemory> paths =
        terminalNodes(session).stream()
            .flatMap(Arrays::stream)
            .filter(node -> !node.getRule().isQuery())
            .<PathMemory>map(engine::getNodeMemory)
            .toList();
    paths.forEach(path -> path.getOrCreateRuleAgendaItem(engine.getActivationsManager()));
    return paths;
  }

  private static Collection<TerminalNode[]> terminalNodes(KieSession session) {
    return ((ReteEvaluator) session)
        .getKnowledgeBase()
        .getReteooBuilder()
        .getTerminalNodes()
        .values();
  }
}
