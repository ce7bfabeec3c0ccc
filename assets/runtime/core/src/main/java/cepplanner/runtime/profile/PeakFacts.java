package cepplanner.runtime.profile;

import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.commons.collections4.ListValuedMap;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceIdentityMap;
import org.kie.api.event.rule.DefaultRuleRuntimeEventListener;
import org.kie.api.event.rule.ObjectInsertedEvent;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.EntryPoint;

/** The most that one session has held for each of its handlers, for a profile. */
final class PeakFacts extends DefaultRuleRuntimeEventListener {
  /** By handler: facts that its rules inserted. */
  final Map<String, Long> facts = new HashMap<>();

  /** By handler: facts from streams, of the types that its rules read. */
  final Map<String, Long> events = new HashMap<>();

  private record Kind(String entryPoint, Class<?> type) {}

  private final RuleBase ruleBase;
  private final KieSession session;
  private final ListValuedMap<Input, Manifest.Rule> readers;
  private final Set<String> own;
  private final Map<Object, String> makers =
      new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD);
  private long untilCount;

  PeakFacts(RuleBase ruleBase, Manifest.PlannedSession planned, KieSession session) {
    this.ruleBase = ruleBase;
    this.session = session;
    own = Set.copyOf(planned.rules());
    readers = ruleBase.readers();
    session.addEventListener(this);
  }

  /** The more is held, the rarer the counts, so a peak may be an eighth higher than is seen. */
  @Override
  public void objectInserted(ObjectInsertedEvent event) {
    if (event.getRule() != null) {
      makers.put(event.getObject(), ruleBase.rule(RuleId.of(event.getRule())).handler());
    }
    if (--untilCount < 0) {
      untilCount = count() / 8;
    }
  }

  private long count() {
    Map<String, Long> made = new HashMap<>();
    Map<Kind, Long> kinds = new HashMap<>();
    long all = 0;
    for (EntryPoint entry : session.getEntryPoints()) {
      for (Object fact : entry.getObjects()) {
        all++;
        if (makers.containsKey(fact)) {
          made.merge(makers.get(fact), 1L, Long::sum);
        } else {
          kinds.merge(new Kind(entry.getEntryPointId(), fact.getClass()), 1L, Long::sum);
        }
      }
    }
    Map<String, Long> read = new HashMap<>();
    kinds.forEach(
        (kind, count) ->
            Input.matching(kind.entryPoint(), kind.type()).stream()
                .flatMap(input -> readers.get(input).stream())
                .filter(rule -> own.contains(rule.name()))
                .map(Manifest.Rule::handler)
                .distinct()
                .forEach(handler -> read.merge(handler, count, Long::sum)));
    made.forEach((handler, count) -> facts.merge(handler, count, Math::max));
    read.forEach((handler, count) -> events.merge(handler, count, Math::max));
    return all;
  }
}
