package cepplanner.runtime.drools.conditions;

import org.drools.base.base.ValueResolver;
import org.drools.base.reteoo.BaseTuple;
import org.drools.base.rule.Declaration;
import org.drools.base.rule.EvalCondition;

/**
 * The test of `if (...) do[name]`, which equals no other. Drools would share its node among rules
 * with the same test, and then fire the named consequence of the first alone.
 */
@SuppressWarnings({"serial", "unchecked"})
final class BranchCondition extends EvalCondition {
  private final EvalCondition test;

  BranchCondition(EvalCondition test) {
    super(test.getEvalExpression(), test.getRequiredDeclarations());
    this.test = test;
  }

  @Override
  public Object createContext() {
    return test.createContext();
  }

  @Override
  public boolean isAllowed(BaseTuple tuple, ValueResolver resolver, Object context) {
    try {
      return test.isAllowed(tuple, resolver, context);
    } catch (RuntimeException e) {
      if (ThrowHandler.ask(this, e, tuple, null)) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void replaceDeclaration(Declaration old, Declaration resolved) {
    test.replaceDeclaration(old, resolved);
  }

  @Override
  public EvalCondition clone() {
    return new BranchCondition(test.clone());
  }

  @Override
  public boolean equals(Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return test.hashCode();
  }
}
