package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import cepplanner.runtime.manifest.Manifest.RuleId;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.drools.base.reteoo.NodeTypeEnums;
import org.drools.core.common.InternalFactHandle;
import org.drools.core.common.InternalWorkingMemory;
import org.drools.core.common.PropagationContext;
import org.drools.core.common.ReteEvaluator;
import org.drools.core.common.SuperCacheFixer;
import org.drools.core.conflict.RuleAgendaConflictResolver;
import org.drools.core.phreak.PropagationEntry;
import org.drools.core.phreak.RuleAgendaItem;
import org.drools.core.phreak.RuleExecutor;
import org.drools.core.reteoo.LeftTupleNode;
import org.drools.core.reteoo.PathMemory;
import org.drools.core.reteoo.RuleTerminalNodeLeftTuple;
import org.drools.core.reteoo.TupleImpl;
import org.drools.kiesession.agenda.DefaultAgenda;

/**
 * Fires key by key where one moment gives several keys a match, as when their timers run out
 * together. Otherwise the keys would share the focus, and one key's delete would make Drools
 * evaluate another's half-finished changes.
 *
 * <p>Such matches are set aside as if they had fired. Whenever the engine comes to rest, it gets
 * those of the next key back, and events expire only after the last key. All of that is one call of
 * {@code fireAllRules}, so the session's other rules run as they would alone.
 */
final class KeyTurns {
  private record Waiting(KeyedRule rule, RuleTerminalNodeLeftTuple match) {}

  /** A rule's flag changes often, and need not wait for memory each time. */
  private static final VarHandle DIRTY = Fields.handle(RuleExecutor.class, "dirty");

  private final DefaultAgenda agenda;
  private final List<String> focus;

  /** In the agenda's order, by which the two sets below number them. */
  private final List<KeyedRule> rules = new ArrayList<>();

  private final BitSet dirty = new BitSet();
  private final BitSet matched = new BitSet();
  private final Deque<List<Waiting>> turns = new ArrayDeque<>();
  private final Set<TupleImpl> setAside = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Call it before the session has seen a fact. */
  KeyTurns(InternalWorkingMemory session, OrderedRules ordered) {
    agenda = (DefaultAgenda) session.getAgenda();
    focus = ordered.focus();
    List<PathMemory> paths =
        SessionInternals.rulePaths(session, rule -> ordered.keyed().containsKey(RuleId.of(rule)));
    paths.stream()
        .sorted(
            Comparator.comparing(
                PathMemory::getRuleAgendaItem, RuleAgendaConflictResolver.INSTANCE.reversed()))
        .forEach(
            path -> rules.add(new KeyedRule(path, ordered.keyed().get(RuleId.of(path.getRule())))));
    rules.forEach(MatchListRepair::takeOver);
    Fields.set(DefaultAgenda.class, "expirationContexts", agenda, new Expirations());
  }

  /** Leaves nothing half-finished for the next change, which may be another key's. */
  void evaluate() {
    for (int index; (index = dirty.nextSetBit(0)) >= 0; ) {
      rules.get(index).evaluateNetwork(agenda);
    }
  }

  /** Finishes the changes so far, and sets their matches aside. */
  void gather() {
    evaluate();
    // These are logical facts that have lost their support.
    for (PropagationEntry entry; (entry = agenda.getPropagationList().takeAll()) != null; ) {
      for (; entry != null; entry = entry.getNext()) {
        entry.execute(agenda.getReteEvaluator());
        evaluate();
      }
    }
    if (!matched.isEmpty()) {
      Map<Object, List<Waiting>> byKey = new LinkedHashMap<>();
      matched.stream().forEach(index -> rules.get(index).setAside(byKey));
      matched.clear();
      turns.addAll(byKey.values());
    }
  }

  private void begin(List<Waiting> turn) {
    for (int index = focus.size() - 1; index >= 0; index--) {
      agenda.setFocus(focus.get(index));
    }
    for (Waiting each : turn) {
      if (setAside.remove(each.match()) && each.match().isMatched()) {
        each.rule().takeBack(each.match());
      }
    }
  }

  private final class KeyedRule extends MatchListRepair {
    private final int index = rules.size();
    private final OrderedRules.Keys keys;

    KeyedRule(PathMemory path, OrderedRules.Keys keys) {
      super(path);
      this.keys = keys;
    }

    @Override
    public void setDirty(boolean isDirty) {
      if (isDirty != dirty.get(index)) {
        DIRTY.setRelease((RuleExecutor) this, isDirty);
        dirty.set(index, isDirty);
      }
    }

    @Override
    public void addActiveTuple(RuleTerminalNodeLeftTuple match) {
      super.addActiveTuple(match);
      matched.set(index);
      if (!setAside.isEmpty()) {
        setAside.remove(match);
      }
    }

    /** A computed salience would otherwise stay that of the last key's match. */
    @Override
    public void removeRuleAgendaItemWhenEmpty(ReteEvaluator session) {
      super.removeRuleAgendaItemWhenEmpty(session);
      RuleAgendaItem item = getRuleAgendaItem();
      if (!item.isQueued() && item.getRule().getSalience().isDynamic()) {
        item.setSalience(0);
      }
    }

    void setAside(Map<Object, List<Waiting>> byKey) {
      while (getActiveMatches().getFirst() instanceof RuleTerminalNodeLeftTuple match) {
        removeActiveTuple(match);
        setAside.add(match);
        byKey.computeIfAbsent(keyOf(match), key -> new ArrayList<>()).add(new Waiting(this, match));
      }
    }

    void takeBack(RuleTerminalNodeLeftTuple match) {
      modifyActiveTuple(match);
      getPathMemory().queueRuleAgendaItem(agenda);
      RuleAgendaItem item = getRuleAgendaItem();
      if (item.getRule().getAutoFocus() && !item.getAgendaGroup().isActive()) {
        agenda.getAgendaGroupsManager().setFocus(item.getAgendaGroup());
      }
    }

    /** That of its first fact which has one. A result of `from` or `accumulate` is no fact. */
    private Object keyOf(TupleImpl tuple) {
      Object earlier = tuple.getParent() == null ? null : keyOf(tuple.getParent());
      LeftTupleNode source = SuperCacheFixer.getLeftTupleSource(tuple);
      boolean isFact =
          NodeTypeEnums.isLeftInputAdapterNode(source)
              || (source.getType() == NodeTypeEnums.JoinNode && !source.isRightInputIsRiaNode());
      if (earlier != null || !isFact) {
        return earlier;
      }
      InternalFactHandle handle = tuple.getFactHandle();
      return keys.of(handle.getEntryPointName(), handle.getObject());
    }
  }

  /**
   * Stands in for the agenda's list of expired events. At rest, Drools asks whether that is empty;
   * if not, it retracts each event, clears the list, and goes on firing.
   */
  @SuppressWarnings("serial")
  private final class Expirations extends ArrayList<PropagationContext> {
    private boolean isRetracting;

    @Override
    public boolean isEmpty() {
      return turns.isEmpty() && super.isEmpty();
    }

    @Override
    public Iterator<PropagationContext> iterator() {
      isRetracting = turns.isEmpty();
      Iterator<PropagationContext> due =
          isRetracting ? super.iterator() : Collections.emptyIterator();
      return new Iterator<>() {
        @Override
        public boolean hasNext() {
          return due.hasNext();
        }

        @Override
        public PropagationContext next() {
          evaluate();
          return due.next();
        }
      };
    }

    @Override
    public void clear() {
      if (isRetracting) {
        super.clear();
        gather();
      } else if (!turns.isEmpty()) {
        begin(turns.remove());
      }
    }
  }
}
