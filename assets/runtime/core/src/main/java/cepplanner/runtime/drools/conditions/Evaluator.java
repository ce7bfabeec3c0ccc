package cepplanner.runtime.drools.conditions;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;
import org.drools.base.base.ValueResolver;
import org.drools.base.reteoo.BaseTuple;
import org.drools.mvel.ConditionEvaluator;
import org.drools.mvel.expr.MVELCompilationUnit;
import org.kie.api.runtime.rule.FactHandle;
import org.mvel2.ast.ASTNode;
import org.mvel2.compiler.CompiledExpression;
import org.mvel2.compiler.ExecutableStatement;
import org.mvel2.integration.VariableResolverFactory;

/**
 * Evaluates one constraint on one thread: with MVEL's interpreter, and once that has found the
 * methods to call, with {@link Terms} that do the same faster.
 */
final class Evaluator implements ConditionEvaluator {
  private static final MethodHandle NODE = Handles.own(MethodHandles.lookup(), "interpret");

  private static final int FIRST_COMPILE = 20;

  /** While some of it is interpreted, it is compiled again after so many times as many runs. */
  private static final int BACK_OFF = 100;

  private final MVELCompilationUnit unit;
  private final Class<?> factType;
  private final ExecutableStatement statement;
  private final VariableResolverFactory variables;
  private final VariableResolverFactory withImports;
  private final Consumer<MethodHandle> share;
  private MethodHandle compiled;
  private long runs;
  private long nextCompile = FIRST_COMPILE;

  /** `share` is given the terms if they need no interpreter, and so suit any thread. */
  Evaluator(
      MVELCompilationUnit unit, Class<?> factType, Scope scope, Consumer<MethodHandle> share) {
    this.share = share;
    this.unit = unit;
    this.factType = factType;
    this.statement = (ExecutableStatement) unit.getCompiledExpression(scope.data());
    this.variables = unit.createFactory();
    this.withImports = scope.data().getParserConfiguration().getVariableFactory(variables);
  }

  @Override
  public boolean evaluate(FactHandle handle, ValueResolver resolver, BaseTuple tuple) {
    if (++runs == nextCompile) {
      compile();
    }
    if (compiled != null) {
      try {
        return (boolean) compiled.invokeExact(handle, resolver, tuple);
      } catch (Error e) {
        throw e;
      } catch (Throwable e) {
        // The interpreter converts some values that the terms cannot, or throws with its own words.
        return interpretAll(handle, resolver, tuple);
      }
    }
    return interpretAll(handle, resolver, tuple);
  }

  private void compile() {
    if (statement instanceof CompiledExpression whole && whole.isSingleNode()) {
      compiled = new Terms(unit, factType, this::interpreted).test(whole.getFirstNode());
      if (nextCompile == runs) {
        share.accept(compiled);
      }
    }
  }

  private MethodHandle interpreted(ASTNode node) {
    nextCompile = runs * BACK_OFF;
    return MethodHandles.insertArguments(NODE, 0, this, node);
  }

  boolean interpretAll(FactHandle handle, ValueResolver resolver, BaseTuple tuple) {
    unit.updateFactory(handle, tuple, null, resolver, resolver.getGlobalResolver(), variables);
    return (Boolean) statement.getValue(handle.getObject(), variables);
  }

  private Object interpret(
      ASTNode node, FactHandle handle, ValueResolver resolver, BaseTuple tuple) {
    unit.updateFactory(handle, tuple, null, resolver, resolver.getGlobalResolver(), variables);
    return node.getReducedValueAccelerated(handle.getObject(), handle.getObject(), withImports);
  }
}
