package cepplanner.runtime.drools;

import org.drools.core.common.ActivationsManager;
import org.drools.core.common.TupleSets;
import org.drools.core.marshalling.TupleKey;
import org.drools.core.phreak.PhreakNetworkNodeFactoryImpl;
import org.drools.core.phreak.PhreakTimerNode;
import org.drools.core.reteoo.LeftTupleSink;
import org.drools.core.reteoo.PathMemory;
import org.drools.core.reteoo.SegmentMemory;
import org.drools.core.reteoo.TimerNode;
import org.drools.core.reteoo.TimerNode.TimerNodeMemory;
import org.drools.core.reteoo.TupleImpl;

/**
 * While Drools 10.1.0 reads a snapshot, it puts a key where a tuple has its timer's job, and throws
 * if that tuple is updated: as when a count grows, or later when a fact changes whose absence has
 * fired. Drools finds this class by {@code META-INF/services}.
 */
public final class TimerNodeFactory extends PhreakNetworkNodeFactoryImpl {

  @Override
  public PhreakTimerNode createPhreakTimerNode() {
    return new PhreakTimerNode() {
      @Override
      public void doLeftUpdates(
          TimerNode node,
          TimerNodeMemory memory,
          PathMemory path,
          SegmentMemory segment,
          LeftTupleSink sink,
          ActivationsManager agenda,
          TupleSets source,
          TupleSets target,
          TupleSets staged) {
        for (TupleImpl each = source.getUpdateFirst(); each != null; each = each.getStagedNext()) {
          if (each.getContextObject() instanceof TupleKey) {
            each.setContextObject(null);
          }
        }
        super.doLeftUpdates(node, memory, path, segment, sink, agenda, source, target, staged);
      }
    };
  }
}
