package cepplanner.runtime.drools.conditions;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.drools.base.base.ClassObjectType;
import org.drools.base.definitions.InternalKnowledgePackage;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.base.rule.ConditionalBranch;
import org.drools.base.rule.Declaration;
import org.drools.base.rule.EvalCondition;
import org.drools.base.rule.From;
import org.drools.base.rule.Pattern;
import org.drools.base.rule.RuleConditionElement;
import org.drools.base.rule.accessor.ReadAccessor;
import org.drools.base.rule.constraint.Constraint;
import org.drools.compiler.builder.impl.KnowledgeBuilderImpl;
import org.drools.drl.ast.descr.PackageDescr;
import org.drools.drl.ast.descr.RuleDescr;
import org.drools.mvel.MVELConstraint;
import org.drools.mvel.accessors.ClassFieldReader;
import org.drools.mvel.dataproviders.MVELDataProvider;
import org.drools.mvel.expr.MVELCompilationUnit;
import org.drools.mvel.expr.MVELCompileable;
import org.drools.mvel.expr.MVELEvalExpression;
import org.drools.mvel.expr.MvelEvaluator;
import org.drools.mvel.extractors.MVELClassFieldReader;
import org.kie.api.definition.KiePackage;
import org.kie.internal.builder.KnowledgeBuilder;

/** Goes through the conditions of compiled packages, before they become a network. */
public final class Conditions {
  static {
    // For the expressions that are no constraints. Only the tasks of a local run share them.
    MvelEvaluator.setEvaluatorType(MvelEvaluator.EvaluatorType.FULLY_SYNCHRONIZED);
  }

  /** The constraint that has each place in the index of a class. */
  private final Map<List<Object>, MVELConstraint> indexed = new HashMap<>();

  private final Map<String, List<List<String>>> meanings = new HashMap<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private Scope scope;
  private Supplier<String> ruleText;

  private Conditions() {}

  /** `files` has the text of each rule file by its path. */
  public static void stabilise(KnowledgeBuilder builder, Map<String, String> files) {
    Conditions conditions = new Conditions();
    for (KiePackage each : builder.getKnowledgePackages()) {
      conditions.visit((InternalKnowledgePackage) each, (KnowledgeBuilderImpl) builder, files);
    }
  }

  private void visit(
      InternalKnowledgePackage rules, KnowledgeBuilderImpl builder, Map<String, String> files) {
    scope = Scope.of(rules);
    ruleText = () -> "";
    rules.getWindowDeclarations().values().forEach(window -> visit(window.getPattern()));
    List<PackageDescr> parsed = builder.getPackageDescrs(rules.getName());
    Map<String, RuleDescr> places = new HashMap<>();
    if (parsed != null) {
      parsed.forEach(file -> file.getRules().forEach(rule -> places.put(rule.getName(), rule)));
    }
    for (var rule : rules.getRules()) {
      RuleDescr place = places.get(rule.getName());
      ruleText =
          () ->
              files
                  .get(place.getResource().getSourcePath())
                  .substring(place.getStartCharacter(), place.getEndCharacter());
      visit(((RuleImpl) rule).getLhs());
    }
  }

  private void visit(RuleConditionElement element) {
    if (element == null || !seen.add(element)) {
      return;
    }
    if (element instanceof Pattern pattern) {
      pattern.getDeclarations().values().forEach(each -> qualify(each.getExtractor()));
      for (ListIterator<Constraint> all = pattern.getConstraints().listIterator();
          all.hasNext(); ) {
        if (all.next() instanceof MVELConstraint stock && !(stock instanceof StableConstraint)) {
          all.set(new StableConstraint(stock, read(stock, pattern)));
        }
      }
    } else if (element instanceof EvalCondition eval
        && eval.getEvalExpression() instanceof MVELEvalExpression test) {
      qualify(MVELEvalExpression.class, test);
    } else if (element instanceof From from
        && from.getDataProvider() instanceof MVELDataProvider source) {
      qualify(MVELDataProvider.class, source);
    } else if (element instanceof ConditionalBranch branch) {
      visit(branch.getEvalCondition());
      EvalCondition unshared = new BranchCondition(branch.getEvalCondition());
      Fields.set(ConditionalBranch.class, "condition", branch, unshared);
      visit(branch.getElseBranch());
    }
    if (element.getNestedElements() != null) {
      element.getNestedElements().forEach(this::visit);
    }
  }

  private StableConstraint.Reading read(MVELConstraint stock, Pattern pattern) {
    Class<?> type =
        pattern.getObjectType() instanceof ClassObjectType known
            ? known.getClassType()
            : Object.class;
    var unit = (MVELCompilationUnit) Fields.get(MVELConstraint.class, "compilationUnit", stock);
    if (unit == null) {
      return new StableConstraint.Reading(
          stock, type, scope, null, stock.getExpression(), null, null);
    }
    String text = unit.getExpression();
    boolean isDecimal =
        stock.getField() != null && stock.getField().getValue() instanceof BigDecimal;
    if (isDecimal
        || stock.getField() == null
        || !(stock.getFieldExtractor() instanceof ClassFieldReader)) {
      text = isDecimal ? Decimals.withAllDigits(text, ruleText.get()) : text;
      text = Decimals.asWritten(text, scope, part -> scope.typeIn(unit, part));
      qualify(stock.getFieldExtractor());
    }
    ConstantTest test = ConstantTest.of(stock, Scope.withText(unit, text), scope);
    if (test == null) {
      return new StableConstraint.Reading(
          stock, type, scope, text, List.of(text, scope.imports(text)), null, null);
    }
    boolean isIndexed =
        test.canBeIndexed()
            && indexed
                .computeIfAbsent(
                    List.of(pattern.getObjectType(), test.placeInIndex()), place -> stock)
                .equals(stock);
    Object meaning = List.of(test.key(), scope.imports(test.left()));
    return new StableConstraint.Reading(
        stock,
        type,
        scope,
        text,
        meaning,
        test.canBeIndexed() ? test : null,
        isIndexed ? test.indexReader() : null);
  }

  /** An `eval` or a `from`. */
  private void qualify(Class<?> kind, MVELCompileable expression) {
    var unit = (MVELCompilationUnit) Fields.get(kind, "unit", expression);
    String text = Decimals.asWritten(unit.getExpression(), scope, part -> scope.typeIn(unit, part));
    List<String> names = new ArrayList<>(scope.imports(text));
    Stream.of(unit.getPreviousDeclarations()).map(Declaration::getBindingName).forEach(names::add);
    text = distinct(text, names);
    if (!text.equals(unit.getExpression())) {
      Fields.set(MVELCompilationUnit.class, "expression", unit, text);
      expression.compile(scope.data());
    }
  }

  /**
   * What a variable is bound to, as in `$over : amount - Limits.MAX`, or what a join is indexed by.
   */
  private void qualify(ReadAccessor reader) {
    if (reader instanceof MVELClassFieldReader computed && seen.add(reader)) {
      String text =
          Decimals.asWritten(
              computed.getExpression(), scope, part -> scope.typeOn(computed.getClassName(), part));
      text = distinct(text, scope.imports(text));
      if (!text.equals(computed.getExpression())) {
        Fields.set(reader.getClass(), "expr", reader, text);
        ((MVELCompileable) reader).compile(scope.data());
      }
    }
  }

  /**
   * Drools compares these expressions by their text, so each further meaning gets one more space.
   */
  private String distinct(String text, List<String> names) {
    List<List<String>> known = meanings.computeIfAbsent(text, key -> new ArrayList<>());
    if (!known.contains(names)) {
      known.add(names);
    }
    return text + " ".repeat(known.indexOf(names));
  }
}
