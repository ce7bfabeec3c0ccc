package cepplanner.runtime.drools;

import cepplanner.runtime.manifest.Manifest.RuleId;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.drools.core.WorkingMemoryEntryPoint;
import org.drools.core.common.EqualityKey;
import org.drools.core.common.InternalFactHandle;
import org.drools.core.common.InternalWorkingMemory;
import org.drools.core.common.InternalWorkingMemoryEntryPoint;
import org.drools.core.common.TruthMaintenanceSystemFactory;
import org.drools.core.rule.consequence.InternalMatch;
import org.drools.serialization.protobuf.ProtobufMarshallerReaderContext;
import org.drools.serialization.protobuf.ProtobufMessages.Activation;
import org.drools.serialization.protobuf.ProtobufMessages.FactHandle;
import org.drools.serialization.protobuf.ProtobufMessages.KnowledgeSession;
import org.drools.serialization.protobuf.ProtobufMessages.LogicalDependency;
import org.kie.api.event.rule.DefaultAgendaEventListener;
import org.kie.api.event.rule.MatchCreatedEvent;

/**
 * Gives the logical facts of a restored session the matches that justify them. Drools' own reader
 * throws unless the match has just the results that it had, which a sum of fractions may not.
 */
final class LogicalFactRestorer extends DefaultAgendaEventListener {
  private final ProtobufMarshallerReaderContext context;
  private final Set<InternalMatch> created = new LinkedHashSet<>();

  LogicalFactRestorer(ProtobufMarshallerReaderContext context) {
    this.context = context;
  }

  static RuleId rule(Activation match) {
    return new RuleId(match.getPackageName(), match.getRuleName());
  }

  /**
   * Drools writes the ids of all equal facts, but only those facts that are in the session. A
   * logical fact that a stated one hides is made anew, and the others are gone for good.
   */
  void mend(KnowledgeSession.Builder saved, InternalWorkingMemory session)
      throws IOException, ClassNotFoundException {
    for (var entry : saved.getRuleDataBuilder().getEntryPointBuilderList()) {
      Map<Long, FactHandle.Builder> facts = new HashMap<>();
      entry.getHandleBuilderList().forEach(fact -> facts.put(fact.getId(), fact));
      var keys = entry.getTms().getKeyList();
      entry.clearTms();
      for (var each : keys) {
        var key = each.toBuilder().clearOtherHandle();
        List<Long> others = new ArrayList<>(each.getOtherHandleList());
        others.removeIf(id -> !facts.containsKey(id));
        // They are stated, though Drools marks them as the first is.
        others.forEach(id -> facts.get(id).setIsJustified(false));
        if (!facts.containsKey(key.getHandleId())) {
          if (key.getStatus() == EqualityKey.STATED
              && key.getBeliefSet().getLogicalDependencyCount() > 0) {
            hide(
                key.getHandleId(),
                key.getBeliefSet().getLogicalDependency(0),
                session.getEntryPoint(entry.getEntryPointId()));
          } else if (others.isEmpty()) {
            continue;
          } else {
            key.clearBeliefSet().setStatus(EqualityKey.STATED).setHandleId(others.remove(0));
          }
        }
        entry.getTmsBuilder().addKey(key.addAllOtherHandle(others));
      }
    }
  }

  private void hide(long id, LogicalDependency reason, WorkingMemoryEntryPoint point)
      throws IOException, ClassNotFoundException {
    Object fact = object(reason.getObjectStrategyIndex(), reason.getObject());
    var type =
        point
            .getObjectTypeConfigurationRegistry()
            .getOrCreateObjectTypeConf(point.getEntryPoint(), fact);
    var handle =
        point.getHandleFactory().newFactHandle(id, fact, id, type, point.getReteEvaluator(), point);
    context.getHandles().put(id, handle);
  }

  /** Leaves the logical facts, but nothing that justifies them. */
  static void takeFrom(KnowledgeSession.Builder saved) {
    for (var entry : saved.getRuleDataBuilder().getEntryPointBuilderList()) {
      for (var fact : entry.getTmsBuilder().getKeyBuilderList()) {
        if (fact.hasBeliefSet()) {
          fact.getBeliefSetBuilder().clearLogicalDependency();
        }
      }
    }
  }

  @Override
  public void matchCreated(MatchCreatedEvent event) {
    created.add((InternalMatch) event.getMatch());
  }

  /**
   * Call it when all matches are there. A fact goes if none of its matches has come back, as when a
   * query that is asked only once has another answer now.
   */
  void attach(KnowledgeSession saved) throws IOException, ClassNotFoundException {
    List<Runnable> deletions = new ArrayList<>();
    Map<MatchKey, List<InternalMatch>> byFacts = new HashMap<>();
    for (InternalMatch match : created.stream().filter(InternalMatch::isMatched).toList()) {
      MatchKey key = MatchKey.of(context, RuleId.of(match.getRule()), match.getTuple());
      byFacts.computeIfAbsent(key, unused -> new ArrayList<>()).add(match);
    }
    for (var entry : saved.getRuleData().getEntryPointList()) {
      var point =
          (InternalWorkingMemoryEntryPoint)
              context.getWorkingMemory().getEntryPoint(entry.getEntryPointId());
      var truth = TruthMaintenanceSystemFactory.get().getOrCreateTruthMaintenanceSystem(point);
      for (var fact : entry.getTms().getKeyList()) {
        InternalFactHandle handle = context.getHandles().get(fact.getHandleId());
        var type =
            point
                .getObjectTypeConfigurationRegistry()
                .getOrCreateObjectTypeConf(point.getEntryPoint(), handle.getObject());
        Set<InternalMatch> taken = new HashSet<>();
        for (LogicalDependency each : fact.getBeliefSet().getLogicalDependencyList()) {
          Activation was = each.getActivation();
          List<InternalMatch> alike = byFacts.get(MatchKey.of(context, rule(was), was.getTuple()));
          if (alike != null) {
            truth.readLogicalDependency(
                handle,
                each.hasObject() ? object(each.getObjectStrategyIndex(), each.getObject()) : null,
                each.hasValue() ? object(each.getValueStrategyIndex(), each.getValue()) : null,
                closest(alike, was, taken),
                type);
          }
        }
        if (taken.isEmpty() && fact.getStatus() == EqualityKey.JUSTIFIED) {
          deletions.add(
              () -> {
                truth.remove(handle.getEqualityKey());
                point.immediateDelete(handle, handle.getObject(), type, null, null);
              });
        }
      }
    }
    deletions.forEach(Runnable::run);
  }

  /** Among matches of the same facts, one that is not yet `taken` and has the same results. */
  private InternalMatch closest(List<InternalMatch> alike, Activation was, Set<InternalMatch> taken)
      throws IOException, ClassNotFoundException {
    List<Object> objects = new ArrayList<>();
    for (var each : was.getTuple().getObjectList()) {
      objects.add(object(each.getStrategyIndex(), each.getObject()));
    }
    List<InternalMatch> free = alike.stream().filter(match -> !taken.contains(match)).toList();
    InternalMatch found =
        free.stream()
            .filter(match -> Arrays.deepEquals(objects.toArray(), match.getTuple().toObjects(true)))
            .findFirst()
            .orElse((free.isEmpty() ? alike : free).get(0));
    taken.add(found);
    return found;
  }

  private Object object(int strategyIndex, ByteString bytes)
      throws IOException, ClassNotFoundException {
    var strategy = context.getUsedStrategies().get(strategyIndex);
    return strategy.unmarshal(
        context.getStrategyContexts().get(strategy),
        context,
        bytes.toByteArray(),
        context.getKnowledgeBase().getRootClassLoader());
  }
}
