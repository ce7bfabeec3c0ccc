package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import cepplanner.runtime.drools.conditions.ThrowHandler;
import cepplanner.runtime.manifest.Manifest.RuleId;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Map;
import org.drools.base.base.ValueResolver;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.base.reteoo.BaseTuple;
import org.drools.base.rule.accessor.DataProvider;
import org.drools.base.rule.accessor.EvalExpression;
import org.drools.base.rule.consequence.Consequence;
import org.drools.core.common.BaseNode;
import org.drools.core.reteoo.EvalConditionNode;
import org.drools.core.reteoo.FromNode;
import org.drools.core.rule.consequence.KnowledgeHelper;
import org.drools.serialization.protobuf.marshalling.RuleBaseNodes;

/**
 * Stands in for a consequence, an `eval` or a `from`, and takes what it throws to the session's
 * {@link ThrowHandler}. Drools' own handler of consequences would fire the match again.
 *
 * @param tester a rule that has this test; null for a consequence
 * @param otherwise the result in place of a throw
 */
record CatchingParts(Object part, RuleId tester, Object otherwise) implements InvocationHandler {

  /** Call it when the network is built, since Drools shares nodes by their parts. */
  @SuppressWarnings("unchecked")
  static void install(CompiledRules rules) {
    for (RuleImpl rule : rules.rules()) {
      if (rule.getConsequence() != null) {
        rule.setConsequence(around(Consequence.class, rule.getConsequence(), null, null));
      }
      if (rule.hasNamedConsequences()) {
        ((Map<String, Object>) Fields.get(RuleImpl.class, "namedConsequences", rule))
            .replaceAll((name, named) -> around(Consequence.class, named, null, null));
      }
    }
    for (Object node : RuleBaseNodes.getNodeMap(rules.base).values()) {
      if (node instanceof EvalConditionNode eval) {
        var test = eval.getCondition();
        test.setEvalExpression(around(EvalExpression.class, test.getEvalExpression(), eval, false));
      } else if (node instanceof FromNode<?> from) {
        var source =
            around(DataProvider.class, from.getDataProvider(), from, Collections.emptyIterator());
        Fields.set(FromNode.class, "dataProvider", from, source);
      }
    }
  }

  private static <T> T around(Class<T> type, Object part, BaseNode node, Object otherwise) {
    RuleId tester = node == null ? null : RuleId.of(node.getAssociatedRules()[0]);
    var handler = new CatchingParts(original(part), tester, otherwise);
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  static Object original(Object part) {
    return Proxy.isProxyClass(part.getClass())
            && Proxy.getInvocationHandler(part) instanceof CatchingParts own
        ? own.part
        : part;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(part, arguments);
    } catch (InvocationTargetException e) {
      ValueResolver session = null;
      BaseTuple tuple = null;
      for (Object each : arguments == null ? new Object[0] : arguments) {
        session = each instanceof ValueResolver own ? own : session;
        tuple =
            each instanceof KnowledgeHelper firing
                ? firing.getTuple()
                : each instanceof BaseTuple own ? own : tuple;
      }
      if (ThrowHandler.ask(session, tester, e.getCause(), tuple, null)) {
        return otherwise;
      }
      throw e.getCause();
    }
  }
}
