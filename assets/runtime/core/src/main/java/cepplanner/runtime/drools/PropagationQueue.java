package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import java.lang.invoke.VarHandle;
import org.drools.core.common.InternalWorkingMemory;
import org.drools.core.phreak.PropagationEntry;
import org.drools.core.phreak.SynchronizedPropagationList;
import org.drools.kiesession.agenda.DefaultAgenda;

/**
 * Drools asks for waiting changes several times in each round. Here, finding none takes no lock,
 * and what is written under the lock takes no memory fence of its own.
 */
final class PropagationQueue extends SynchronizedPropagationList {
  private static final VarHandle HEAD = Fields.handle(SynchronizedPropagationList.class, "head");
  private static final VarHandle TAIL = Fields.handle(SynchronizedPropagationList.class, "tail");

  private PropagationQueue(InternalWorkingMemory session) {
    super(session);
  }

  static void install(InternalWorkingMemory session) {
    if (session.getAgenda() instanceof DefaultAgenda agenda
        && agenda.getPropagationList().getClass() == SynchronizedPropagationList.class) {
      PropagationQueue queue = new PropagationQueue(session);
      for (var entry = agenda.getPropagationList().takeAll();
          entry != null;
          entry = entry.getNext()) {
        queue.addEntry(entry);
      }
      Fields.set(DefaultAgenda.class, "propagationList", agenda, queue);
    }
  }

  @Override
  public void addEntry(PropagationEntry entry) {
    if (entry.requiresImmediateFlushing() || entry.defersExpiration() || firingUntilHalt) {
      super.addEntry(entry);
      return;
    }
    synchronized (this) {
      if (head == null) {
        HEAD.setRelease(this, entry);
      } else {
        tail.setNext(entry);
      }
      TAIL.setRelease(this, entry);
    }
  }

  @Override
  public PropagationEntry takeAll() {
    if (head == null) {
      return null;
    }
    synchronized (this) {
      if (hasEntriesDeferringExpiration) {
        return super.takeAll();
      }
      PropagationEntry first = head;
      HEAD.setRelease(this, (PropagationEntry) null);
      TAIL.setRelease(this, (PropagationEntry) null);
      return first;
    }
  }
}
