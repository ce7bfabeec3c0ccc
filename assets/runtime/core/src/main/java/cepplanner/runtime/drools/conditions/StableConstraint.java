package cepplanner.runtime.drools.conditions;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.drools.base.RuleBase;
import org.drools.base.base.ValueResolver;
import org.drools.base.reteoo.BaseTuple;
import org.drools.base.rule.Declaration;
import org.drools.base.rule.accessor.ReadAccessor;
import org.drools.base.util.IndexedValueReader;
import org.drools.base.util.index.ConstraintTypeOperator;
import org.drools.compiler.rule.builder.EvaluatorWrapper;
import org.drools.mvel.ConditionEvaluator;
import org.drools.mvel.ConstraintEvaluationException;
import org.drools.mvel.MVELConstraint;
import org.drools.mvel.expr.MVELCompilationUnit;
import org.kie.api.runtime.rule.FactHandle;

/**
 * Stands in for one of Drools' constraints. Drools' compiler never gets it, an index only if that
 * agrees with the interpreter, and it shares a node only with a constraint of the same meaning.
 */
@SuppressWarnings({"serial", "unchecked"})
final class StableConstraint extends MVELConstraint {
  private static final List<String> COPIED =
      List.of(
          "packageNames",
          "expression",
          "constraintType",
          "declarations",
          "operators",
          "leftIndexingDeclaration",
          "extractor",
          "isUnification",
          "isDynamic",
          "fieldValue",
          "compilationUnit");

  /**
   * What does not change when Drools copies a constraint.
   *
   * @param text what is evaluated
   * @param meaning what it says, whatever the rule that it stands in
   * @param constant null unless it compares a field with a constant as an index would
   * @param indexReader null unless it may be in an index of constants
   */
  record Reading(
      MVELConstraint stock,
      Class<?> factType,
      Scope scope,
      String text,
      Object meaning,
      ConstantTest constant,
      ReadAccessor indexReader) {}

  private record Owned(Thread thread, ConditionEvaluator evaluator) {}

  private final Reading reading;

  /** The shards in one JVM share their rules, and MVEL changes an expression as it runs it. */
  private final Map<Thread, ConditionEvaluator> evaluators = new ConcurrentHashMap<>(2);

  private Owned first;

  /** Null until a thread has compiled all of it. The JVM then warms it up once for all threads. */
  private volatile MethodHandle compiled;

  StableConstraint(MVELConstraint source, Reading reading) {
    this.reading = reading;
    setType(source.getType());
    for (String name : COPIED) {
      Fields.set(MVELConstraint.class, name, this, Fields.get(MVELConstraint.class, name, source));
    }
  }

  @Override
  public MVELConstraint clone() {
    return new StableConstraint(super.clone(), reading);
  }

  @Override
  protected boolean evaluate(FactHandle handle, ValueResolver resolver, BaseTuple tuple) {
    try {
      ConstantTest constant = reading.constant();
      Boolean answer = constant == null ? null : constant.answer(handle.getObject());
      return answer != null ? answer : compute(handle, resolver, tuple);
    } catch (RuntimeException e) {
      var thrown = new ConstraintEvaluationException(expression, getEvaluationContext(), e);
      if (ThrowHandler.ask(this, thrown, tuple, handle.getObject())) {
        return false;
      }
      throw thrown;
    }
  }

  private boolean compute(FactHandle handle, ValueResolver resolver, BaseTuple tuple) {
    MethodHandle terms = compiled;
    if (terms == null) {
      return evaluator(resolver).evaluate(handle, resolver, tuple);
    }
    try {
      return (boolean) terms.invokeExact(handle, resolver, tuple);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      return ((Evaluator) evaluator(resolver)).interpretAll(handle, resolver, tuple);
    }
  }

  private ConditionEvaluator evaluator(ValueResolver resolver) {
    Owned owned = first;
    if (owned != null && owned.thread() == Thread.currentThread()) {
      return owned.evaluator();
    }
    ConditionEvaluator own = evaluators.get(Thread.currentThread());
    if (own == null) {
      synchronized (reading.scope().data()) {
        own = newEvaluator(resolver);
        evaluators.put(Thread.currentThread(), own);
        first = first == null ? new Owned(Thread.currentThread(), own) : first;
      }
    }
    return own;
  }

  private ConditionEvaluator newEvaluator(ValueResolver resolver) {
    if (compilationUnit == null) {
      return createMvelConditionEvaluator(resolver);
    }
    MVELCompilationUnit unit = Scope.withText(compilationUnit, reading.text());
    if (getOperators().length == 0) {
      return new Evaluator(unit, reading.factType(), reading.scope(), terms -> compiled = terms);
    }
    Evaluator evaluator = new Evaluator(unit, reading.factType(), reading.scope(), terms -> {});
    // An operator such as `after` within `||` keeps its operands in fields.
    return (handle, values, tuple) -> {
      synchronized (reading) {
        return evaluator.evaluate(handle, values, tuple);
      }
    };
  }

  @Override
  public ConstraintTypeOperator getConstraintType() {
    boolean isKeptOut = getField() != null && reading.indexReader() == null;
    return isKeptOut ? ConstraintTypeOperator.UNKNOWN : super.getConstraintType();
  }

  /** A fact whose value throws joins nothing. */
  @Override
  public IndexedValueReader getFieldIndex() {
    IndexedValueReader plain = super.getFieldIndex();
    return new IndexedValueReader(plain.getLeftExtractor(), plain.getRightExtractor()) {
      @Override
      public Object indexedValueOf(BaseTuple tuple, boolean left) {
        try {
          return super.indexedValueOf(tuple, left);
        } catch (RuntimeException e) {
          var thrown = new ConstraintEvaluationException(expression, getEvaluationContext(), e);
          if (ThrowHandler.ask(
              StableConstraint.this,
              thrown,
              left ? tuple : null,
              tuple.getFactHandle().getObject())) {
            return getConstraintType() == ConstraintTypeOperator.EQUAL ? new Object() : null;
          }
          throw thrown;
        }
      }
    };
  }

  @Override
  public ReadAccessor getFieldExtractor() {
    return reading.indexReader() == null ? super.getFieldExtractor() : reading.indexReader();
  }

  /** Never true where Drools' own is false: which nodes are shared decides the order of matches. */
  @Override
  public boolean equals(Object object) {
    return this == object
        || (object instanceof StableConstraint other
            && reading.stock().equals(other.reading.stock())
            && reading.meaning().equals(other.reading.meaning())
            && variables().equals(other.variables()));
  }

  @Override
  public boolean equals(Object object, RuleBase base) {
    return equals(object);
  }

  @Override
  public int hashCode() {
    return reading.stock().hashCode();
  }

  /** Their places are known only once Drools builds the network. */
  private List<Object> variables() {
    List<Object> variables = new ArrayList<>();
    for (EvaluatorWrapper operator : getOperators()) {
      variables.add(Fields.get(EvaluatorWrapper.class, "evaluator", operator));
    }
    for (Declaration each : getRequiredDeclarations()) {
      boolean isJoined = getType() == ConstraintType.BETA && !each.isGlobal();
      variables.add(List.of(each.getBindingName(), isJoined ? each.getTupleIndex() : -1));
    }
    return variables;
  }
}
