package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import cepplanner.runtime.manifest.Manifest.RuleId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.drools.core.common.DefaultEventHandle;
import org.drools.core.common.InternalWorkingMemory;
import org.drools.core.common.PhreakPropagationContextFactory;
import org.drools.core.common.PropagationContext;
import org.drools.core.impl.WorkingMemoryReteExpireAction;
import org.drools.core.phreak.PhreakTimerNode.TimerAction;
import org.drools.core.phreak.PropagationEntry;
import org.drools.core.reteoo.ObjectTypeNode;
import org.drools.core.reteoo.RightTuple;
import org.drools.core.reteoo.TupleImpl;
import org.drools.core.rule.SlidingTimeWindow;
import org.drools.core.rule.SlidingTimeWindow.BehaviorExpireWMAction;
import org.drools.core.rule.SlidingTimeWindow.SlidingTimeWindowContext;
import org.drools.kiesession.agenda.DefaultAgenda;
import org.kie.api.runtime.KieSession;

/**
 * Carries the changes that reach several keys at once into a session's network, so that no key's
 * matches depend on which other keys the session has.
 */
public final class Propagations {
  private record Leaving(DefaultEventHandle event, int window) {}

  private static final UnaryOperator<Object> WINDOW = field("behavior");
  private static final UnaryOperator<Object> EVENTS = field("context");
  private static final UnaryOperator<Object> NODE = field("nodeId");
  private static final Comparator<Leaving> AS_INSERTED =
      Comparator.<Leaving>comparingLong(each -> each.event().getId())
          .thenComparingInt(Leaving::window);

  private final InternalWorkingMemory session;
  private final boolean ordersWindows;

  /** Null in a session without ordered rules. */
  private final KeyTurns turns;

  /** Call it before the session has seen a fact. */
  public Propagations(KieSession driven, OrderedRules ordered, boolean ordersWindows) {
    session = (InternalWorkingMemory) driven;
    this.ordersWindows = ordersWindows;
    PropagationQueue.install(session);
    boolean isOrdered = !ordered.linked().isEmpty() || !ordered.keyed().isEmpty();
    turns = isOrdered ? new KeyTurns(session, ordered) : null;
    if (isOrdered) {
      RuleLinker.link(session, ordered.linked());
      SessionInternals.makeEagerSegments(
          session, rule -> ordered.keyed().containsKey(RuleId.of(rule)));
    }
  }

  private static UnaryOperator<Object> field(String name) {
    return Fields.reader(BehaviorExpireWMAction.class, name);
  }

  /** For inserts and deletes that Drools is to see as one change. Call it before the round. */
  public void ofSharedFacts() {
    if (turns != null) {
      session.flushPropagations();
      turns.gather();
    }
  }

  /** For all that has fallen due in one millisecond. Call it before the round. */
  public void ofClock() {
    PropagationEntry first = ((DefaultAgenda) session.getAgenda()).getPropagationList().takeAll();
    leaveWindows(first);
    List<PropagationEntry> others = new ArrayList<>();
    // The timers are one change, which the expiry of another key's event must not cut in two.
    for (PropagationEntry entry = first; entry != null; entry = entry.getNext()) {
      if (entry instanceof TimerAction || entry instanceof BehaviorExpireWMAction) {
        entry.execute(session);
      } else {
        others.add(entry);
      }
    }
    for (PropagationEntry entry : others) {
      evaluate();
      if (entry instanceof WorkingMemoryReteExpireAction expiry) {
        expire(expiry.getFactHandle());
      } else {
        entry.execute(session);
      }
      evaluate();
    }
    if (turns != null) {
      turns.gather();
    }
  }

  /** Drools takes events of one time from a heap, whose order would change how sums round. */
  private void leaveWindows(PropagationEntry first) {
    List<Leaving> due = new ArrayList<>();
    long now = session.getTimerService().getCurrentTime();
    for (PropagationEntry entry = first; entry != null; entry = entry.getNext()) {
      if (entry instanceof BehaviorExpireWMAction) {
        long length = ((SlidingTimeWindow) WINDOW.apply(entry)).getSize();
        var events = (SlidingTimeWindowContext) EVENTS.apply(entry);
        while (!events.isEmpty() && events.peek().getStartTimestamp() + length <= now) {
          due.add(new Leaving(events.poll(), (Integer) NODE.apply(entry)));
        }
      }
    }
    if (ordersWindows) {
      due.sort(AS_INSERTED);
    }
    for (Leaving each : due) {
      if (each.event().isValid()) {
        ObjectTypeNode.doRetractObject(each.event(), expiryOf(each.event()), session);
        evaluate();
      }
    }
  }

  /**
   * Drools 10.1.0 walks the wrong list for an event's matches. It marks those of other, living
   * events as expired, which then never join again.
   */
  private void expire(DefaultEventHandle event) {
    if (!event.isValid()) {
      return;
    }
    PropagationContext cause = expiryOf(event);
    session.getActivationsManager().registerExpiration(cause);
    event.forEachLeftTuple(ObjectTypeNode::expireLeftTuple);
    event.forEachRightTuple(
        tuple -> {
          ((RightTuple) tuple).setExpired(session, cause);
          for (TupleImpl own = tuple.getFirstChild(); own != null; own = own.getRightParentNext()) {
            ObjectTypeNode.expireLeftTuple(own);
          }
        });
    event.decreaseOtnCount();
    if (event.getOtnCount() <= 0) {
      event.setExpired(true);
      event.setPendingRemoveFromStore(true);
    }
  }

  private PropagationContext expiryOf(DefaultEventHandle event) {
    return PhreakPropagationContextFactory.createPropagationContextForFact(
        session, event, PropagationContext.Type.EXPIRATION);
  }

  private void evaluate() {
    if (turns != null) {
      turns.evaluate();
    }
  }
}
