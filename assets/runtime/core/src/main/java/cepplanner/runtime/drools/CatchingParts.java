package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import cepplanner.runtime.drools.conditions.ThrowHandler;
import cepplanner.runtime.manifest.Manifest.RuleId;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.base.reteoo.BaseTuple;
import org.drools.base.rule.SingleAccumulate;
import org.drools.base.rule.accessor.Accumulator;
import org.drools.base.rule.accessor.DataProvider;
import org.drools.base.rule.accessor.EvalExpression;
import org.drools.base.rule.consequence.Consequence;
import org.drools.core.common.BaseNode;
import org.drools.core.reteoo.AccumulateNode;
import org.drools.core.reteoo.EvalConditionNode;
import org.drools.core.reteoo.FromNode;
import org.drools.core.rule.consequence.KnowledgeHelper;
import org.drools.serialization.protobuf.marshalling.RuleBaseNodes;
import org.kie.api.runtime.rule.FactHandle;

/**
 * Stands in for a consequence, an `eval`, a `from` or a function of an `accumulate`, and takes what
 * it throws to the session's {@link ThrowHandler}. Drools' own handler of consequences would fire
 * the match again.
 *
 * @param tester a rule that has this test; null for a consequence
 * @param otherwise the result in place of a throw
 */
record CatchingParts(Object part, RuleId tester, Object otherwise) implements InvocationHandler {

  /** What a function has made of a fact for which it threw. There is nothing of it to take back. */
  private static final Object PASSED_OVER = new Object();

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
      } else if (node instanceof AccumulateNode sum
          && sum.getAccumulate() instanceof SingleAccumulate one) {
        var function = around(Accumulator.class, one.getAccumulators()[0], sum, PASSED_OVER);
        Fields.set(SingleAccumulate.class, "accumulator", one, function);
      } else if (node instanceof AccumulateNode sum) {
        Accumulator[] all = sum.getAccumulate().getAccumulators();
        Arrays.setAll(all, index -> around(Accumulator.class, all[index], sum, PASSED_OVER));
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
    List<Object> given = arguments == null ? List.of() : Arrays.asList(arguments);
    if (otherwise == PASSED_OVER && given.stream().anyMatch(each -> each == PASSED_OVER)) {
      return true;
    }
    try {
      return method.invoke(part, arguments);
    } catch (InvocationTargetException e) {
      BaseTuple tuple = null;
      Object fact = null;
      for (Object each : given) {
        fact = each instanceof FactHandle handle ? handle.getObject() : fact;
        tuple =
            each instanceof KnowledgeHelper firing
                ? firing.getTuple()
                : each instanceof BaseTuple own ? own : tuple;
      }
      if (!ThrowHandler.ask(tester, e.getCause(), tuple, fact)) {
        throw e.getCause();
      }
      // Drools sums anew if a fact cannot be taken back, and no result matches nothing.
      return switch (method.getName()) {
        case "tryReverse" -> false;
        case "getResult" -> null;
        case "init" -> arguments[1];
        default -> otherwise;
      };
    }
  }
}
