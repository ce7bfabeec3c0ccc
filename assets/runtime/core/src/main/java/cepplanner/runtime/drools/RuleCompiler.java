package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Conditions;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Kmodule;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.manifest.RuleBaseMetadata.KnownClass;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.base.rule.TypeDeclaration;
import org.drools.compiler.builder.impl.KnowledgeBuilderImpl;
import org.drools.core.common.InternalWorkingMemory;
import org.drools.core.impl.KnowledgeBaseImpl;
import org.drools.core.impl.RuleBaseFactory;
import org.drools.kiesession.rulebase.InternalKnowledgeBase;
import org.drools.kiesession.rulebase.KnowledgeBaseFactory;
import org.drools.wiring.api.classloader.ProjectClassLoader;
import org.kie.api.KieBaseConfiguration;
import org.kie.api.KieServices;
import org.kie.api.conf.EqualityBehaviorOption;
import org.kie.api.conf.EventProcessingOption;
import org.kie.api.definition.rule.Rule;
import org.kie.api.definition.type.Role;
import org.kie.api.io.Resource;
import org.kie.api.io.ResourceType;
import org.kie.internal.builder.CompositeKnowledgeBuilder;
import org.kie.internal.builder.KnowledgeBuilder;
import org.kie.internal.builder.KnowledgeBuilderConfiguration;
import org.kie.internal.builder.KnowledgeBuilderFactory;
import org.kie.internal.conf.CompositeBaseConfiguration;

/**
 * Compiles a rule base, or a part of one.
 *
 * @param parent has the user's classes
 * @param classes those of the whole rule base, or none
 * @param networkOrder that of the whole rule base, or empty for Drools' own; with null, the rules
 *     are left out
 */
public record RuleCompiler(
    ClassLoader parent,
    Manifest.Base settings,
    List<KnownClass> classes,
    List<RuleId> networkOrder) {
  /** The package of the rules that stand for agenda groups. */
  static final String GROUPS = "cepplanner.groups";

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

  /** For rules that are a whole rule base. */
  public RuleCompiler(ClassLoader parent, Manifest.Base settings) {
    this(parent, settings, List.of(), List.of());
  }

  public CompiledRules compile(List<DrlFile> own) {
    List<DrlFile> files = withGroups(own);
    CompileErrors errors = new CompileErrors(files);
    return attempt(files, errors).orElseThrow(() -> errors.failure(this::attempt));
  }

  /** Gives nothing if Drools rejects the files, and `errors` then says why. */
  private Optional<CompiledRules> attempt(List<DrlFile> files, CompileErrors errors) {
    // Declared classes go into this loader, so they are collected with the rule base.
    ClassLoader loader = ProjectClassLoader.createProjectClassLoader(parent);
    KnowledgeBuilder builder = KnowledgeBuilderFactory.newKnowledgeBuilder(compilerOptions(loader));
    CompositeKnowledgeBuilder batch = builder.batch();
    Map<String, String> texts = new HashMap<>();
    for (DrlFile file : files) {
      byte[] drl = file.drl().getBytes(StandardCharsets.UTF_8);
      Resource resource = KieServices.get().getResources().newByteArrayResource(drl, "UTF-8");
      batch.add(resource.setSourcePath(file.path()), ResourceType.DRL);
      texts.put(file.path(), file.drl());
    }
    try {
      // Drools must not meet a class before the `declare` that speaks of it.
      classes.stream().filter(each -> !each.declared()).forEach(each -> meet(builder, each));
      batch.build();
      builder.getErrors().forEach(error -> DroolsErrors.report(error, errors));
      if (!errors.isEmpty()) {
        return Optional.empty();
      }
      classes.forEach(each -> meet(builder, each));
      Conditions.stabilise(builder, texts);
      return Optional.of(buildNetwork(builder, loader));
    } catch (RunFailure e) {
      throw e;
    } catch (RuntimeException | LinkageError e) {
      builder.getErrors().forEach(error -> DroolsErrors.report(error, errors));
      errors.addThrown(e);
      return Optional.empty();
    }
  }

  private KnowledgeBuilderConfiguration compilerOptions(ClassLoader loader) {
    var options = KnowledgeBuilderFactory.newKnowledgeBuilderConfiguration(loader);
    for (Map.Entry<String, String> each : settings.kmodule().properties().entrySet()) {
      try {
        options.setProperty(each.getKey(), each.getValue());
      } catch (RuntimeException e) {
        String what = "Drools rejects the property " + each.getKey() + ": " + e.getMessage();
        String help = "correct its value, or add the class under java/ or lib/";
        throw new RunFailure("settings", what, Kmodule.FILE, help, e);
      }
    }
    return options;
  }

  private CompiledRules buildNetwork(KnowledgeBuilder builder, ClassLoader loader) {
    KieBaseConfiguration options = RuleBaseFactory.newKnowledgeBaseConfiguration(null, loader);
    options.setOption(
        settings.cloud() ? EventProcessingOption.CLOUD : EventProcessingOption.STREAM);
    options.setOption(
        settings.equality() ? EqualityBehaviorOption.EQUALITY : EqualityBehaviorOption.IDENTITY);
    OneNetwork network = new OneNetwork(options);
    InternalKnowledgeBase base = KnowledgeBaseFactory.newKnowledgeBase(network);
    base.addPackages(builder.getKnowledgePackages());
    List<RuleId> order = networkOrder == null ? List.of() : network.finish(networkOrder);
    base.getTypeDeclarations().forEach(TimestampReader::install);
    return new CompiledRules(base, order);
  }

  /**
   * Drools knows a group only by its rules. Every session must push the same groups, since
   * `lock-on-active` depends on which has the focus, so each gets a rule that is switched off.
   */
  private List<DrlFile> withGroups(List<DrlFile> own) {
    if (settings.focus().isEmpty()) {
      return own;
    }
    StringBuilder drl = new StringBuilder("package " + GROUPS + ";\n");
    for (String group : new LinkedHashSet<>(settings.focus())) {
      drl.append(
          "rule %1$s agenda-group %1$s enabled false when then end\n".formatted(Json.quote(group)));
    }
    List<DrlFile> files = new ArrayList<>(own);
    files.add(new DrlFile("focus.drl", drl.toString()));
    return files;
  }

  private void meet(KnowledgeBuilder builder, KnownClass known) {
    Class<?> type = ClassNames.find(known.name(), parent).orElseThrow();
    TypeDeclaration declaration =
        ((KnowledgeBuilderImpl) builder).getAndRegisterTypeDeclaration(type, type.getPackageName());
    if ((declaration.getRole() == Role.Type.EVENT) != known.event()) {
      String what = "whether " + known.name() + " is an event depends on the order of the rules";
      throw new RunFailure("role", what, null, "give the class a `@role` of its own");
    }
  }
}
