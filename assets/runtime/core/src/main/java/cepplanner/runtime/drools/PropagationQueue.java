package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import org.drools.core.common.InternalWorkingMemory;
import org.drools.core.phreak.PropagationEntry;
import org.drools.core.phreak.SynchronizedPropagationList;
import org.drools.kiesession.agenda.DefaultAgenda;

/**
 * Drools asks for waiting changes several times in each round. Here, finding none takes no lock.
 */
final class PropagationQueue extends SynchronizedPropagationList {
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
  public PropagationEntry takeAll() {
    return head == null ? null : super.takeAll();
  }
}
