package cepplanner.runtime.drools;

import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import cepplanner.runtime.manifest.RuleBaseMetadata.Expiry;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import cepplanner.runtime.manifest.RuleBaseMetadata.KnownClass;
import cepplanner.runtime.manifest.RuleBaseMetadata.RuleInputs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.drools.base.base.ClassObjectType;
import org.drools.base.base.EnabledBoolean;
import org.drools.base.definitions.InternalKnowledgePackage;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.base.rule.Accumulate;
import org.drools.base.rule.Collect;
import org.drools.base.rule.EntryPointId;
import org.drools.base.rule.Forall;
import org.drools.base.rule.GroupElement;
import org.drools.base.rule.Pattern;
import org.drools.base.rule.QueryElement;
import org.drools.base.rule.RuleConditionElement;
import org.drools.base.rule.TypeDeclaration;
import org.drools.base.rule.WindowDeclaration;
import org.drools.base.rule.WindowReference;
import org.drools.core.reteoo.EntryPointNode;
import org.drools.core.reteoo.ObjectTypeNode;
import org.drools.kiesession.rulebase.InternalKnowledgeBase;
import org.kie.api.definition.type.Role;

/** Asks Drools what it has made of a whole rule base, which the parts must then imitate. */
public final class MetadataReader {
  private final InternalKnowledgeBase base;
  private final Map<String, List<RuleImpl>> queries;

  private MetadataReader(CompiledRules whole) {
    base = whole.base;
    queries =
        whole.rules().stream()
            .filter(RuleImpl::isQuery)
            .collect(Collectors.groupingBy(RuleImpl::getName));
  }

  public static RuleBaseMetadata read(CompiledRules whole) {
    MetadataReader reader = new MetadataReader(whole);
    List<RuleInputs> rules =
        whole.rules().stream()
            .filter(rule -> !rule.isQuery() && !rule.getPackageName().equals(RuleCompiler.GROUPS))
            .sorted(
                Comparator.comparingInt(RuleImpl::getLoadOrder).thenComparingInt(reader::nodeId))
            .map(reader::inputsOf)
            .toList();
    return new RuleBaseMetadata(reader.knownClasses(), reader.expiry(), rules, whole.networkOrder);
  }

  private List<Expiry> expiry() {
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
    return expiry;
  }

  /** Plain facts before their supertypes, so that they inherit no role; events after theirs. */
  private List<KnownClass> knownClasses() {
    List<TypeDeclaration> all = new ArrayList<>(base.getTypeDeclarations());
    all.removeIf(each -> each.getTypeClass() == null);
    ToIntFunction<TypeDeclaration> turn =
        each -> Input.matching("", each.getTypeClass()).size() * (isEvent(each) ? 1 : -1);
    all.sort(Comparator.comparingInt(turn).thenComparing(TypeDeclaration::getTypeClassName));
    List<TypeDeclaration> inDrl = all.stream().filter(each -> each.getResource() != null).toList();
    List<KnownClass> known = new ArrayList<>();
    for (TypeDeclaration each : all) {
      Class<?> type = each.getTypeClass();
      boolean inBundle = type.getClassLoader() == MetadataReader.class.getClassLoader();
      if (inBundle && !type.getName().startsWith("org.drools.")) {
        boolean declared =
            inDrl.stream().anyMatch(drl -> drl.getTypeClass().isAssignableFrom(type));
        known.add(new KnownClass(type.getName(), isEvent(each), declared));
      }
    }
    return known;
  }

  private static boolean isEvent(TypeDeclaration declaration) {
    return declaration.getRole() == Role.Type.EVENT;
  }

  private int nodeId(RuleImpl rule) {
    var nodes = base.getReteooBuilder().getTerminalNodes(rule.getFullyQualifiedName());
    return nodes == null || nodes.length == 0 ? 0 : nodes[0].getId();
  }

  private static boolean isDroolsOwn(ClassObjectType type) {
    return type.equals(ClassObjectType.InitialFact_ObjectType)
        || type.equals(ClassObjectType.DroolsQuery_ObjectType);
  }

  private RuleInputs inputsOf(RuleImpl rule) {
    Set<Input> reads = new LinkedHashSet<>();
    Set<Input> absent = new LinkedHashSet<>();
    if (rule.getEnabled() != EnabledBoolean.ENABLED_FALSE) {
      for (RuleImpl part = rule; part != null; part = part.getParent()) {
        collect(part.getLhs(), new HashSet<>(), reads);
        collectAbsent(part.getLhs(), absent);
      }
    }
    return new RuleInputs(RuleId.of(rule), List.copyOf(reads), List.copyOf(absent));
  }

  private void collectAbsent(RuleConditionElement element, Set<Input> absent) {
    if ((element instanceof GroupElement group && group.isNot())
        || element instanceof Forall
        || element instanceof Accumulate
        || element instanceof Collect
        || element instanceof QueryElement) {
      collect(element, new HashSet<>(), absent);
    } else if (element.getNestedElements() != null) {
      element.getNestedElements().forEach(nested -> collectAbsent(nested, absent));
    }
  }

  private void collect(RuleConditionElement element, Set<String> called, Set<Input> reads) {
    if (element instanceof Pattern pattern
        && (pattern.getSource() == null || pattern.getSource() instanceof EntryPointId)) {
      EntryPointId entry =
          pattern.getSource() instanceof EntryPointId id ? id : EntryPointId.DEFAULT;
      if (pattern.getObjectType() instanceof ClassObjectType type && !isDroolsOwn(type)) {
        reads.add(new Input(entry.getEntryPointId(), type.getClassName()));
      }
    } else if (element instanceof WindowReference reference) {
      for (InternalKnowledgePackage each : base.getPackagesMap().values()) {
        WindowDeclaration window = each.getWindowDeclarations().get(reference.getName());
        if (window != null) {
          collect(window.getPattern(), called, reads);
        }
      }
    } else if (element instanceof QueryElement call) {
      if (called.add(call.getQueryName())) {
        for (RuleImpl query : queries.getOrDefault(call.getQueryName(), List.of())) {
          collect(query.getLhs(), called, reads);
        }
      }
    } else if (element.getNestedElements() != null) {
      element.getNestedElements().forEach(nested -> collect(nested, called, reads));
    }
  }
}
