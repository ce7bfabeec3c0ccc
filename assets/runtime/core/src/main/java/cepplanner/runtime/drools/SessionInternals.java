package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.base.reteoo.InitialFactImpl;
import org.drools.core.common.InternalFactHandle;
import org.drools.core.common.QueryElementFactHandle;
import org.drools.core.common.ReteEvaluator;
import org.drools.core.impl.InternalRuleBase;
import org.drools.core.phreak.RuleExecutor;
import org.drools.core.phreak.RuntimeSegmentUtilities;
import org.drools.core.reteoo.AlphaTerminalNode;
import org.drools.core.reteoo.PathMemory;
import org.drools.core.reteoo.TerminalNode;
import org.drools.core.reteoo.TupleImpl;
import org.drools.core.time.impl.PseudoClockScheduler;
import org.drools.core.time.impl.TimerJobInstance;
import org.kie.api.definition.rule.Rule;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;
import org.kie.api.runtime.rule.Match;
import org.kie.api.time.SessionClock;

/** What the runtime needs of a running session and Drools' API does not offer. */
public final class SessionInternals {
  private SessionInternals() {}

  /**
   * Takes over a new session's timers.
   *
   * @return when the next timer is due, or {@code Long.MAX_VALUE}
   */
  public static LongSupplier timers(KieSession session, boolean ordered) {
    PseudoClockScheduler clock = session.getSessionClock();
    TimerQueue queue = new TimerQueue(ordered);
    var waiting = (PriorityQueue<?>) Fields.get(PseudoClockScheduler.class, "queue", clock);
    waiting.forEach(job -> queue.add((TimerJobInstance) job));
    Fields.set(PseudoClockScheduler.class, "queue", clock, queue);
    // A restored timer refers to this table, which would keep the cancelled ones and their facts.
    clock.getTimerJobFactoryManager().getTimerJobInstances().clear();
    clock.setTimerJobFactoryManager(queue.jobs());
    return () -> {
      TimerJobInstance first = queue.peek();
      if (first != null && first.isCanceled()) {
        // The clock drops it, and counts that.
        clock.getTimeToNextJob();
      }
      return Math.max(queue.firstTime(), clock.getCurrentTime());
    };
  }

  /** Moves the clock on to a time by which no timer is due. */
  public static void skipTo(SessionClock clock, long time) {
    ((PseudoClockScheduler) clock).setStartupTime(time);
  }

  /**
   * Drools 10.1.0 keeps each fired match of a one-pattern rule, and its fact, after the fact has
   * gone (apache/incubator-kie-drools#6361). This drops those that Drools cannot reach again.
   *
   * @return how many matches are left
   */
  public static long dropDeadMatches(KieSession session) {
    long left = 0;
    for (TerminalNode node : terminalNodes(((ReteEvaluator) session).getKnowledgeBase())) {
      RuleExecutor rule =
          node.getLeftTupleSource() instanceof AlphaTerminalNode ? executor(session, node) : null;
      if (rule != null) {
        var matches = rule.getDormantMatches();
        for (TupleImpl match = matches.getFirst(), next; match != null; match = next) {
          next = match.getNext();
          if (match.getFactHandle().getFirstLeftTuple() == null) {
            matches.remove(match);
          }
        }
        left += matches.size();
      }
    }
    return left;
  }

  /** Whether any rule has a match, be it waiting or fired. */
  public static boolean hasMatches(KieSession session) {
    dropDeadMatches(session);
    return terminalNodes(((ReteEvaluator) session).getKnowledgeBase()).stream()
        .map(node -> executor(session, node))
        .filter(Objects::nonNull)
        .anyMatch(
            rule -> !rule.getActiveMatches().isEmpty() || !rule.getDormantMatches().isEmpty());
  }

  /** Null until Drools has had work for the rule. */
  private static RuleExecutor executor(KieSession session, TerminalNode node) {
    return ((ReteEvaluator) session).getNodeMemories().peekNodeMemory(node)
                instanceof PathMemory path
            && path.getRuleAgendaItem() != null
        ? path.getRuleAgendaItem().getRuleExecutor()
        : null;
  }

  public static boolean hasNoLoop(Rule rule) {
    return ((RuleImpl) rule).isNoLoop();
  }

  public static String entryPointOf(FactHandle handle) {
    return ((InternalFactHandle) handle).getEntryPointName();
  }

  /** As {@link Match#getObjects} gives them, but for the initial fact. */
  public static List<Object> factsOf(Match match) {
    FactHandle[] handles = ((TupleImpl) match).toFactHandles();
    List<Object> facts = new ArrayList<>(handles.length);
    for (FactHandle handle : handles) {
      Object fact = handle.getObject();
      // Drools makes up the initial fact for rules that match an empty session.
      if (!(fact instanceof InitialFactImpl || fact instanceof QueryElementFactHandle)) {
        facts.add(fact);
      }
    }
    return facts;
  }

  /**
   * The memories of these rules, each with its place on the agenda. Call {@link #makeEagerSegments}
   * for them afterwards.
   */
  static List<PathMemory> rulePaths(ReteEvaluator session, Predicate<RuleImpl> rules) {
    List<PathMemory> paths =
        terminalNodes(session.getKnowledgeBase()).stream()
            .filter(node -> !node.getRule().isQuery() && rules.test(node.getRule()))
            .<PathMemory>map(session::getNodeMemory)
            .toList();
    paths.forEach(path -> path.getOrCreateRuleAgendaItem(session.getActivationsManager()));
    return paths;
  }

  /**
   * Drools makes the segments that match without a fact, as a `not` does, along with the rule's
   * memory. It leaves them out if that is there already, and the rule then waits for ever.
   */
  static void makeEagerSegments(ReteEvaluator session, Predicate<RuleImpl> rules) {
    for (PathMemory path : rulePaths(session, rules)) {
      RuntimeSegmentUtilities.initializePathMemory(session, path.getPathEndNode(), path);
    }
  }

  static List<TerminalNode> terminalNodes(InternalRuleBase base) {
    return base.getReteooBuilder().getTerminalNodes().values().stream()
        .flatMap(Arrays::stream)
        .toList();
  }
}
