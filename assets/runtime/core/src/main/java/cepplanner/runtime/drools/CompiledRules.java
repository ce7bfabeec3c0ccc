package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Conditions;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import cepplanner.runtime.manifest.RuleBaseMetadata.Expiry;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import cepplanner.runtime.manifest.RuleBaseMetadata.KnownClass;
import cepplanner.runtime.manifest.RuleBaseMetadata.RuleInputs;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.function.ToIntFunction;
import org.drools.base.InitialFact;
import org.drools.base.base.ClassObjectType;
import org.drools.base.base.EnabledBoolean;
import org.drools.base.common.RuleBasePartitionId;
import org.drools.base.definitions.InternalKnowledgePackage;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.base.factmodel.GeneratedFact;
import org.drools.base.rule.EntryPointId;
import org.drools.base.rule.Pattern;
import org.drools.base.rule.QueryElement;
import org.drools.base.rule.RuleConditionElement;
import org.drools.base.rule.TypeDeclaration;
import org.drools.base.rule.WindowDeclaration;
import org.drools.base.rule.WindowReference;
import org.drools.compiler.builder.impl.KnowledgeBuilderImpl;
import org.drools.core.common.InternalFactHandle;
import org.drools.core.common.InternalWorkingMemory;
import org.drools.core.common.ReteEvaluator;
import org.drools.core.impl.KnowledgeBaseImpl;
import org.drools.core.impl.RuleBaseFactory;
import org.drools.core.reteoo.AlphaTerminalNode;
import org.drools.core.reteoo.EntryPointNode;
import org.drools.core.reteoo.ObjectTypeNode;
import org.drools.core.reteoo.PathMemory;
import org.drools.core.reteoo.TerminalNode;
import org.drools.core.reteoo.TupleImpl;
import org.drools.core.reteoo.builder.BuildContext;
import org.drools.core.rule.SlidingTimeWindow;
import org.drools.core.time.impl.PseudoClockScheduler;
import org.drools.core.time.impl.TimerJobInstance;
import org.drools.kiesession.rulebase.InternalKnowledgeBase;
import org.drools.kiesession.rulebase.KnowledgeBaseFactory;
import org.drools.wiring.api.classloader.ProjectClassLoader;
import org.kie.api.KieBase;
import org.kie.api.KieBaseConfiguration;
import org.kie.api.KieServices;
import org.kie.api.conf.EqualityBehaviorOption;
import org.kie.api.conf.EventProcessingOption;
import org.kie.api.definition.rule.Rule;
import org.kie.api.definition.type.Role;
import org.kie.api.io.Resource;
import org.kie.api.io.ResourceType;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.KieSessionConfiguration;
import org.kie.api.runtime.conf.ClockTypeOption;
import org.kie.api.runtime.rule.FactHandle;
import org.kie.internal.builder.CompositeKnowledgeBuilder;
import org.kie.internal.builder.KnowledgeBuilder;
import org.kie.internal.builder.KnowledgeBuilderFactory;
import org.kie.internal.conf.CompositeBaseConfiguration;

/** Compiled rules. This uses Drools' internals: check it when Drools' version changes. */
public final class CompiledRules {
  /** A DRL file, under the name that messages give it. */
  public record Text(String path, String drl) {}

  private static final String GROUPS = "cepplanner.groups";

  private final InternalKnowledgeBase base;

  private final List<RuleId> networkOrder;

  /** Making one takes longer than making a session. */
  private final KieSessionConfiguration configuration = withPseudoClock();

  private CompiledRules(InternalKnowledgeBase base, List<RuleId> networkOrder) {
    this.base = base;
    this.networkOrder = networkOrder;
  }

  /**
   * Builds the network from all packages at once. Drools 10.1.0 adds each package after the first
   * as a change to a finished network, and a rule that then shares a node with an earlier one can
   * silence it. Which rules that hits would depend on the plan.
   */
  private static final class OneNetwork extends KnowledgeBaseImpl {
    private final List<RuleImpl> rules = new ArrayList<>();

    OneNetwork(KieBaseConfiguration configuration) {
      super(UUID.randomUUID().toString(), (CompositeBaseConfiguration) configuration);
    }

    @Override
    public void kBaseInternal_addRules(
        Collection<? extends Rule> more, Collection<InternalWorkingMemory> sessions) {
      more.forEach(rule -> rules.add((RuleImpl) rule));
    }

    /** Gives the order in which the rules were added: `order`, or Drools' own if that is empty. */
    List<RuleId> finish(List<RuleId> order) {
      Map<RuleId, Integer> ranks = new HashMap<>();
      order.forEach(rule -> ranks.put(rule, ranks.size()));
      rules.sort(Comparator.comparingInt(rule -> ranks.getOrDefault(RuleId.of(rule), 0)));
      super.kBaseInternal_addRules(rules, List.of());
      return rules.stream().map(RuleId::of).toList();
    }
  }

  /**
   * `classes` and `networkOrder` are those of the whole rule base, or empty. With no order at all,
   * the rules are left out.
   */
  public static CompiledRules compile(
      ClassLoader parent,
      Manifest.Base settings,
      List<Text> own,
      List<KnownClass> classes,
      List<RuleId> networkOrder) {
    return CompileErrors.locating(
        own, files -> attempt(parent, settings, files, classes, networkOrder));
  }

  private static CompiledRules attempt(
      ClassLoader parent,
      Manifest.Base settings,
      List<Text> own,
      List<KnownClass> classes,
      List<RuleId> networkOrder) {
    List<Text> files = withGroups(own, settings.focus());
    // Declared classes go into this loader, so they are collected with the rule base.
    ClassLoader loader = ProjectClassLoader.createProjectClassLoader(parent);
    KnowledgeBuilder builder =
        KnowledgeBuilderFactory.newKnowledgeBuilder(
            CompilerProperties.of(settings.kmodule(), loader));
    CompositeKnowledgeBuilder batch = builder.batch();
    for (Text file : files) {
      byte[] drl = file.drl().getBytes(StandardCharsets.UTF_8);
      Resource resource = KieServices.get().getResources().newByteArrayResource(drl, "UTF-8");
      batch.add(resource.setSourcePath(file.path()), ResourceType.DRL);
    }
    CompileErrors errors = new CompileErrors(files);
    try {
      // Drools must not meet a class before the `declare` that speaks of it.
      classes.stream()
          .filter(each -> !each.declared())
          .forEach(each -> meet(builder, each, parent));
      batch.build();
      builder.getErrors().forEach(error -> DroolsErrors.report(error, errors));
      errors.failIfAny();
      classes.forEach(each -> meet(builder, each, parent));
      Map<String, String> texts = new HashMap<>();
      files.forEach(file -> texts.put(file.path(), file.drl()));
      Conditions.stabilise(builder, texts);
      KieBaseConfiguration configuration =
          RuleBaseFactory.newKnowledgeBaseConfiguration(null, loader);
      configuration.setOption(
          settings.cloud() ? EventProcessingOption.CLOUD : EventProcessingOption.STREAM);
      configuration.setOption(
          settings.equality() ? EqualityBehaviorOption.EQUALITY : EqualityBehaviorOption.IDENTITY);
      OneNetwork network = new OneNetwork(configuration);
      InternalKnowledgeBase base = KnowledgeBaseFactory.newKnowledgeBase(network);
      base.addPackages(builder.getKnowledgePackages());
      return new CompiledRules(
          base, networkOrder == null ? List.of() : network.finish(networkOrder));
    } catch (RunFailure e) {
      throw e;
    } catch (RuntimeException | LinkageError e) {
      builder.getErrors().forEach(error -> DroolsErrors.report(error, errors));
      throw errors.crashed(e);
    }
  }

  /**
   * Drools knows a group only by its rules. Every session must push the same groups, since
   * `lock-on-active` depends on which has the focus, so each gets a rule that is switched off.
   */
  private static List<Text> withGroups(List<Text> own, List<String> focus) {
    if (focus.isEmpty()) {
      return own;
    }
    StringBuilder drl = new StringBuilder("package " + GROUPS + ";\n");
    for (String group : new LinkedHashSet<>(focus)) {
      drl.append(
          "rule %1$s agenda-group %1$s enabled false when then end\n".formatted(Json.quote(group)));
    }
    List<Text> files = new ArrayList<>(own);
    files.add(new Text("focus.drl", drl.toString()));
    return files;
  }

  private static void meet(KnowledgeBuilder builder, KnownClass known, ClassLoader parent) {
    Class<?> type = ClassNames.find(known.name(), parent).orElseThrow();
    TypeDeclaration declaration =
        ((KnowledgeBuilderImpl) builder).getAndRegisterTypeDeclaration(type, type.getPackageName());
    if (isEvent(declaration) != known.event()) {
      String what = "whether " + known.name() + " is an event depends on the order of the rules";
      throw new RunFailure("role", what, null, "give the class a `@role` of its own");
    }
  }

  private static boolean isEvent(TypeDeclaration declaration) {
    return declaration.getRole() == Role.Type.EVENT;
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

  public RuleBaseMetadata metadata() {
    List<Expiry> expiry = new ArrayList<>();
    for (EntryPointNode entry : base.getRete().getEntryPointNodes().values()) {
      for (ObjectTypeNode node : entry.getObjectTypeNodes().values()) {
        if (node.getObjectType() instanceof ClassObjectType type && !isDroolsOwn(type)) {
          Input input = new Input(entry.getEntryPoint().getEntryPointId(), type.getClassName());
          expiry.add(new Expiry(input, type.isEvent(), node.getExpirationOffset()));
        }
      }
    }
    expiry.sort(Comparator.comparing(each -> each.input().toString()));
    List<RuleImpl> rules = rules();
    rules.removeIf(rule -> rule.getPackageName().equals(GROUPS));
    Map<String, List<RuleImpl>> queries = new HashMap<>();
    for (RuleImpl query : rules.stream().filter(RuleImpl::isQuery).toList()) {
      queries.computeIfAbsent(query.getName(), name -> new ArrayList<>()).add(query);
    }
    List<RuleInputs> ranked = new ArrayList<>();
    rules.sort(Comparator.comparingInt(RuleImpl::getLoadOrder).thenComparingInt(this::nodeId));
    for (RuleImpl rule : rules.stream().filter(each -> !each.isQuery()).toList()) {
      Set<Input> reads = new LinkedHashSet<>();
      if (rule.getEnabled() != EnabledBoolean.ENABLED_FALSE) {
        for (RuleImpl part = rule; part != null; part = part.getParent()) {
          collect(part.getLhs(), queries, new HashSet<>(), reads);
        }
      }
      ranked.add(new RuleInputs(RuleId.of(rule), List.copyOf(reads)));
    }
    return new RuleBaseMetadata(knownClasses(), expiry, ranked, networkOrder);
  }

  /** Plain facts before their supertypes, so that they inherit no role; events after theirs. */
  private List<KnownClass> knownClasses() {
    List<TypeDeclaration> all =
        base.getTypeDeclarations().stream().filter(each -> each.getTypeClass() != null).toList();
    List<TypeDeclaration> fromDrl =
        all.stream().filter(each -> each.getResource() != null).toList();
    ToIntFunction<TypeDeclaration> turn =
        each -> Input.matching("", each.getTypeClass()).size() * (isEvent(each) ? 1 : -1);
    List<KnownClass> known = new ArrayList<>();
    for (TypeDeclaration each :
        all.stream()
            .sorted(Comparator.comparingInt(turn).thenComparing(TypeDeclaration::getTypeClassName))
            .toList()) {
      Class<?> type = each.getTypeClass();
      if (type.getClassLoader() == CompiledRules.class.getClassLoader()
          && !type.getName().startsWith("org.drools.")) {
        boolean declared =
            fromDrl.stream().anyMatch(drl -> drl.getTypeClass().isAssignableFrom(type));
        known.add(new KnownClass(type.getName(), isEvent(each), declared));
      }
    }
    return known;
  }

  private List<RuleImpl> rules() {
    List<RuleImpl> rules = new ArrayList<>();
    for (InternalKnowledgePackage each : base.getPackagesMap().values()) {
      each.getRules().forEach(rule -> rules.add((RuleImpl) rule));
    }
    return rules;
  }

  private int nodeId(RuleImpl rule) {
    var nodes = base.getReteooBuilder().getTerminalNodes(rule.getFullyQualifiedName());
    return nodes == null || nodes.length == 0 ? 0 : nodes[0].getId();
  }

  private static boolean isDroolsOwn(ClassObjectType type) {
    return type.equals(ClassObjectType.InitialFact_ObjectType)
        || type.equals(ClassObjectType.DroolsQuery_ObjectType);
  }

  private void collect(
      RuleConditionElement element,
      Map<String, List<RuleImpl>> queries,
      Set<String> called,
      Set<Input> reads) {
    if (element instanceof Pattern pattern
        && (pattern.getSource() == null || pattern.getSource() instanceof EntryPointId)) {
      EntryPointId entry = pattern.getSource() instanceof EntryPointId id ? id : null;
      if (pattern.getObjectType() instanceof ClassObjectType type && !isDroolsOwn(type)) {
        String name = entry == null ? Manifest.DEFAULT_ENTRY_POINT : entry.getEntryPointId();
        reads.add(new Input(name, type.getClassName()));
      }
    } else if (element instanceof WindowReference reference) {
      for (InternalKnowledgePackage each : base.getPackagesMap().values()) {
        WindowDeclaration window = each.getWindowDeclarations().get(reference.getName());
        if (window != null) {
          collect(window.getPattern(), queries, called, reads);
        }
      }
    } else if (element instanceof QueryElement call) {
      if (called.add(call.getQueryName())) {
        for (RuleImpl query : queries.getOrDefault(call.getQueryName(), List.of())) {
          collect(query.getLhs(), queries, called, reads);
        }
      }
    } else if (element.getNestedElements() != null) {
      element.getNestedElements().forEach(nested -> collect(nested, queries, called, reads));
    }
  }

  public void addEntryPoint(String name) {
    if (base.getRete().getEntryPointNode(new EntryPointId(name)) == null) {
      base.getReteooBuilder().addEntryPoint(name, List.of());
    }
  }

  /** Makes events live as long as in the whole rule base. Call it before the first session. */
  public void applyExpiry(RuleBaseMetadata metadata) {
    for (Expiry each : metadata.expiry()) {
      EntryPointId id = new EntryPointId(each.input().entryPoint());
      EntryPointNode entry = base.getRete().getEntryPointNode(id);
      Optional<Class<?>> known = findClass(each.input().type());
      if (entry != null && known.isPresent()) {
        var type = new ClassObjectType(known.get(), each.event());
        ObjectTypeNode node = entry.getObjectTypeNodes().get(type);
        (node == null ? anchor(entry, type) : node).setExpirationOffset(each.offset());
      }
    }
  }

  /** An event expires once for each type in the network that it has, even if no rule is behind. */
  private ObjectTypeNode anchor(EntryPointNode entry, ClassObjectType type) {
    BuildContext context = new BuildContext(base, Collections.emptyList());
    context.setCurrentEntryPoint(entry.getEntryPoint());
    context.setPartitionId(RuleBasePartitionId.MAIN_PARTITION);
    ObjectTypeNode node = new ObjectTypeNode(context.getNextNodeId(), entry, type, context);
    node.attach(context);
    return node;
  }

  /** Makes rules of equal salience fire in the order of the whole rule base. */
  public void applyLoadOrder(RuleBaseMetadata metadata) {
    Map<RuleId, Integer> ranks = new HashMap<>();
    metadata.rules().forEach(each -> ranks.put(each.rule(), ranks.size()));
    for (RuleImpl rule : rules()) {
      rule.setLoadOrder(ranks.getOrDefault(RuleId.of(rule), rule.getLoadOrder()));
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

  public KieSession newSession(long start) {
    KieSession session = base.newKieSession(configuration, null);
    session.<PseudoClockScheduler>getSessionClock().setStartupTime(start);
    return session;
  }

  /**
   * Takes over a new session's timers. Drools runs those of one millisecond in the order of its
   * heap, which unrelated rules disturb.
   *
   * @return when the next timer is due, or {@code Long.MAX_VALUE}
   */
  public static LongSupplier timers(KieSession session, boolean ordered) {
    PseudoClockScheduler clock = session.getSessionClock();
    Comparator<TimerJobInstance> order =
        Comparator.comparingLong(job -> job.getTrigger().hasNextFireTime().getTime());
    if (ordered) {
      order =
          order
              .thenComparingInt(CompiledRules::kind)
              .thenComparingLong(j -> j.getJobHandle().getId());
    }
    PriorityQueue<TimerJobInstance> queue = new PriorityQueue<>(order);
    try {
      Field field = PseudoClockScheduler.class.getDeclaredField("queue");
      field.setAccessible(true);
      ((PriorityQueue<?>) field.get(clock)).forEach(job -> queue.add((TimerJobInstance) job));
      field.set(clock, queue);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this version of Drools keeps its timers elsewhere", e);
    }
    return () -> {
      long wait = clock.getTimeToNextJob();
      return queue.isEmpty() ? Long.MAX_VALUE : clock.getCurrentTime() + Math.max(wait, 0);
    };
  }

  private static int kind(TimerJobInstance job) {
    if (job.getJob() instanceof SlidingTimeWindow.BehaviorJob) {
      return 0;
    }
    return job.getJob() instanceof ObjectTypeNode.ExpireJob ? 1 : 2;
  }

  /**
   * Drools 10.1.0 keeps each fired match of a one-pattern rule, and its fact, after the fact has
   * gone (apache/incubator-kie-drools#6361). This drops those that Drools cannot reach again.
   *
   * @return how many matches are left
   */
  public long dropDeadMatches(KieSession session) {
    long left = 0;
    for (TerminalNode[] nodes : base.getReteooBuilder().getTerminalNodes().values()) {
      for (TerminalNode node : nodes) {
        if (node.getLeftTupleSource() instanceof AlphaTerminalNode
            && ((ReteEvaluator) session).getNodeMemories().peekNodeMemory(node)
                instanceof PathMemory path
            && path.getRuleAgendaItem() != null) {
          var matches = path.getRuleAgendaItem().getRuleExecutor().getDormantMatches();
          for (TupleImpl match = matches.getFirst(), next; match != null; match = next) {
            next = match.getNext();
            if (match.getFactHandle().getFirstLeftTuple() == null) {
              matches.remove(match);
            }
          }
          left += matches.size();
        }
      }
    }
    return left;
  }

  public static boolean hasNoLoop(Rule rule) {
    return ((RuleImpl) rule).isNoLoop();
  }

  public static String entryPointOf(FactHandle handle) {
    return ((InternalFactHandle) handle).getEntryPointName();
  }

  /** Whether this is the fact that Drools makes up for rules that match an empty session. */
  public static boolean isInitialFact(Object fact) {
    return fact instanceof InitialFact;
  }

  /** The rule whose condition threw: Drools names it, or the class that it generated for it. */
  public Optional<RuleId> blame(Throwable thrown) {
    StringBuilder clues = new StringBuilder();
    for (Throwable each : List.of(thrown, RunFailure.rootCause(thrown))) {
      clues.append(each.getMessage()).append(List.of(each.getStackTrace()));
    }
    for (RuleImpl rule : rules().stream().filter(each -> each.getConsequence() != null).toList()) {
      String invoker = rule.getConsequence().getClass().getName();
      String generated = invoker.replaceFirst("DefaultConsequenceInvoker.*", "");
      if (clues.indexOf("\"" + rule.getName() + "\"") >= 0
          || (!generated.equals(invoker) && clues.indexOf(generated) >= 0)) {
        return Optional.of(RuleId.of(rule));
      }
    }
    return Optional.empty();
  }
}
