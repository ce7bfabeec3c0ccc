package cepplanner.runtime.drools;

import cepplanner.runtime.manifest.Manifest.RuleId;
import java.util.Set;
import org.drools.base.reteoo.NodeTypeEnums;
import org.drools.core.common.ReteEvaluator;
import org.drools.core.phreak.RuntimeSegmentUtilities;
import org.drools.core.reteoo.PathEndNode;
import org.drools.core.reteoo.SegmentMemory.SegmentPrototype;
import org.drools.core.reteoo.TerminalNode;

/**
 * Drools puts a rule off while one of its patterns has no fact of any key, and then evaluates all
 * that has come meanwhile as one batch, which gives the matches another order. A linked rule is
 * never put off.
 */
final class RuleLinker {
  private RuleLinker() {}

  /** Call it before the session has seen a fact. */
  static void link(ReteEvaluator session, Set<RuleId> rules) {
    for (TerminalNode node : SessionInternals.terminalNodes(session.getKnowledgeBase())) {
      if (rules.contains(RuleId.of(node.getRule()))
          && node.getLeftTupleSource().getType() != NodeTypeEnums.AlphaTerminalNode) {
        for (PathEndNode end : node.getPathEndNodes()) {
          link(session, end);
        }
      }
    }
  }

  private static void link(ReteEvaluator session, PathEndNode end) {
    for (SegmentPrototype segment : end.getSegmentPrototypes()) {
      if (segment != null) {
        // Drools would make a segment only at its first fact.
        RuntimeSegmentUtilities.getOrCreateSegmentMemory(segment.getRootNode(), session)
            .setAllLinkedMaskTest(0);
      }
    }
    session.getNodeMemory(end).setAllLinkedMaskTest(0);
  }
}
