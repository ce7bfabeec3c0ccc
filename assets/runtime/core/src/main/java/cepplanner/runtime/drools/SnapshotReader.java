package cepplanner.runtime.drools;

import com.google.protobuf.ExtensionRegistry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.drools.core.SessionConfiguration;
import org.drools.core.marshalling.TupleKey;
import org.drools.core.phreak.PhreakTimerNode.Scheduler;
import org.drools.kiesession.factory.PhreakWorkingMemoryFactory;
import org.drools.kiesession.rulebase.InternalKnowledgeBase;
import org.drools.kiesession.session.StatefulKnowledgeSessionImpl;
import org.drools.serialization.protobuf.PersisterHelper;
import org.drools.serialization.protobuf.ProtobufInputMarshaller;
import org.drools.serialization.protobuf.ProtobufMarshaller;
import org.drools.serialization.protobuf.ProtobufMarshallerReaderContext;
import org.drools.serialization.protobuf.ProtobufMessages.KnowledgeSession;
import org.drools.serialization.protobuf.marshalling.RuleBaseNodes;
import org.kie.api.KieServices;
import org.kie.api.marshalling.ObjectMarshallingStrategyStore;
import org.kie.api.runtime.KieSession;

/**
 * Reads Drools' snapshot in the order that its parts need: facts, timers, and then what justifies
 * the logical facts. Drools' own reader looks for a justifying match before its timer has made it.
 */
final class SnapshotReader extends ProtobufMarshallerReaderContext {

  private record Slot(int node, TupleKey tuple) {}

  private final Map<Slot, Scheduler> schedulers = new LinkedHashMap<>();

  SnapshotReader(
      byte[] bytes, InternalKnowledgeBase base, ObjectMarshallingStrategyStore strategies)
      throws IOException {
    super(
        new ByteArrayInputStream(bytes),
        base,
        RuleBaseNodes.getNodeMap(base),
        strategies,
        ProtobufMarshaller.TIMER_READERS,
        KieServices.get().newEnvironment());
    setObjectInputFilter(SnapshotClasses.OF_DROOLS);
  }

  /** `prepare` gets the session before its facts, whose conditions may need globals. */
  KieSession session(List<TimerRestorer.Past> pasts, Consumer<KieSession> prepare)
      throws IOException, ClassNotFoundException {
    var registry = ExtensionRegistry.newInstance();
    var header = PersisterHelper.readFromStreamWithHeaderPreloaded(this, registry);
    KnowledgeSession saved = KnowledgeSession.parseFrom(header.getPayload(), registry);
    StatefulKnowledgeSessionImpl session = empty(saved);
    MatchListRepair.install(session, rule -> true);
    prepare.accept(session);
    LogicalFactRestorer logicalFacts = new LogicalFactRestorer(this);
    session.addEventListener(logicalFacts);
    KnowledgeSession.Builder facts = saved.toBuilder();
    logicalFacts.mend(facts, session);
    saved = facts.build();
    TimerRestorer.takeFrom(facts);
    LogicalFactRestorer.takeFrom(facts);
    ExpiringEvents expiring = new ExpiringEvents(this);
    expiring.takeFrom(facts, session);
    // The ids of queries' results: Drools throws if a query now has more of them than it had.
    facts.getRuleDataBuilder().clearNodeMemory();
    ProtobufInputMarshaller.readSession(facts.build(), session, session.getAgenda(), this);
    expiring.store(session);
    // Drools forgets this one, and so never again starts the timers of rules that begin with `not`.
    session
        .getInitialFactHandle()
        .forEachLeftTuple(tuple -> tuple.getPropagationContext().cleanReaderContext());
    session.getAgenda().setActivationsFilter(getFilter());
    new TimerRestorer(this, saved, pasts).start(schedulers.values());
    session.getAgenda().setActivationsFilter(null);
    session.removeEventListener(logicalFacts);
    logicalFacts.attach(saved);
    return session;
  }

  private StatefulKnowledgeSessionImpl empty(KnowledgeSession saved) throws IOException {
    InternalKnowledgeBase base = getKnowledgeBase();
    var rules = saved.getRuleData();
    var session =
        (StatefulKnowledgeSessionImpl)
            PhreakWorkingMemoryFactory.getInstance()
                .createWorkingMemory(
                    base.nextWorkingMemoryCounter(),
                    base,
                    base.newFactHandleFactory(rules.getLastId(), rules.getLastRecency()),
                    1,
                    CompiledRules.withPseudoClock().as(SessionConfiguration.KEY),
                    env);
    ProtobufInputMarshaller.readAgenda(this, rules, session.getAgenda());
    return session;
  }

  @Override
  public void addTimerNodeScheduler(int node, TupleKey tuple, Scheduler scheduler) {
    schedulers.put(new Slot(node, tuple), scheduler);
  }

  @Override
  public Scheduler removeTimerNodeScheduler(int node, TupleKey tuple) {
    return schedulers.remove(new Slot(node, tuple));
  }
}
