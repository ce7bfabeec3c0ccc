package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.ThrowHandler;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.manifest.Manifest.RuleId;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.drools.base.definitions.InternalKnowledgePackage;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.base.factmodel.GeneratedFact;
import org.drools.base.rule.EntryPointId;
import org.drools.base.rule.TypeDeclaration;
import org.drools.core.common.ReteEvaluator;
import org.drools.core.time.impl.PseudoClockScheduler;
import org.drools.kiesession.rulebase.InternalKnowledgeBase;
import org.kie.api.KieBase;
import org.kie.api.KieServices;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.KieSessionConfiguration;
import org.kie.api.runtime.conf.ClockTypeOption;

/** Compiled rules: their classes and globals, and new sessions of them. */
public final class CompiledRules {

  final InternalKnowledgeBase base;
  final List<RuleId> networkOrder;

  /** Making one takes longer than making a session. */
  private final KieSessionConfiguration configuration = withPseudoClock();

  private final boolean losesMatches;
  private boolean catches;

  CompiledRules(InternalKnowledgeBase base, List<RuleId> networkOrder) {
    this.base = base;
    this.networkOrder = networkOrder;
    losesMatches = rules().stream().anyMatch(CompiledRules::losesMatches);
  }

  public Optional<Class<?>> findClass(String name) {
    return ClassNames.find(name, base.getRootClassLoader());
  }

  /** The fields to which a `declare` gives an initial value. */
  public Set<String> initialisedFields(Class<?> type) {
    Set<String> names = new HashSet<>();
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      TypeDeclaration declared = base.getExactTypeDeclaration(each);
      if (declared != null && declared.getTypeClassDef() != null) {
        declared.getTypeClassDef().getFieldsDefinitions().stream()
            .filter(field -> field.getInitExpr() != null)
            .forEach(field -> names.add(field.getName()));
      }
    }
    return names;
  }

  /** Whether Drools made the class, from a `declare`. */
  public static boolean isDeclared(Class<?> type) {
    return GeneratedFact.class.isAssignableFrom(type);
  }

  /** What `@timestamp` names for this class, or null. */
  public String timestampField(Class<?> type) {
    TypeDeclaration declaration = base.getTypeDeclaration(type);
    return declaration == null ? null : declaration.getTimestampAttribute();
  }

  public Map<String, Type> globals() {
    return base.getGlobals();
  }

  List<RuleImpl> rules() {
    List<RuleImpl> rules = new ArrayList<>();
    for (InternalKnowledgePackage each : base.getPackagesMap().values()) {
      each.getRules().forEach(rule -> rules.add((RuleImpl) rule));
    }
    return rules;
  }

  public Set<RuleId> ruleIds() {
    return rules().stream().map(RuleId::of).collect(Collectors.toSet());
  }

  public void addEntryPoint(String name) {
    if (base.getRete().getEntryPointNode(new EntryPointId(name)) == null) {
      base.getReteooBuilder().addEntryPoint(name, List.of());
    }
  }

  static KieSessionConfiguration withPseudoClock() {
    KieSessionConfiguration configuration = KieServices.get().newKieSessionConfiguration();
    configuration.setOption(ClockTypeOption.PSEUDO);
    return configuration;
  }

  public KieBase drools() {
    return base;
  }

  /** It has the declared classes too. */
  public ClassLoader classes() {
    return base.getRootClassLoader();
  }

  private static boolean losesMatches(RuleImpl rule) {
    return rule.isNoLoop() || rule.isLockOnActive() || rule.getTimer() != null;
  }

  /** `watcher` sees it before anything else does. */
  public KieSession newSession(long start, Consumer<KieSession> watcher) {
    KieSession session = base.newKieSession(configuration, null);
    session.<PseudoClockScheduler>getSessionClock().setStartupTime(start);
    watcher.accept(session);
    if (losesMatches) {
      MatchListRepair.install((ReteEvaluator) session, CompiledRules::losesMatches);
    }
    return session;
  }

  /** Lets sessions that are made later have a {@link ThrowHandler}. */
  public synchronized void catchThrows() {
    if (!catches) {
      catches = true;
      CatchingParts.install(this);
    }
  }

  /** The rule whose condition threw: Drools names it, or the class that it generated for it. */
  public Optional<RuleId> blame(Throwable thrown) {
    StringBuilder clues = new StringBuilder();
    for (Throwable each : List.of(thrown, RunFailure.rootCause(thrown))) {
      clues.append(each.getMessage()).append(List.of(each.getStackTrace()));
    }
    for (RuleImpl rule : rules().stream().filter(each -> each.getConsequence() != null).toList()) {
      String invoker = CatchingParts.original(rule.getConsequence()).getClass().getName();
      String generated = invoker.replaceFirst("DefaultConsequenceInvoker.*", "");
      if (clues.indexOf("\"" + rule.getName() + "\"") >= 0
          || (!generated.equals(invoker) && clues.indexOf(generated) >= 0)) {
        return Optional.of(RuleId.of(rule));
      }
    }
    return Optional.empty();
  }
}
