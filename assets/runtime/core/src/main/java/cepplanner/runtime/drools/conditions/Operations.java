package cepplanner.runtime.drools.conditions;

import static cepplanner.runtime.drools.conditions.Handles.call;
import static cepplanner.runtime.drools.conditions.Handles.cast;
import static cepplanner.runtime.drools.conditions.Handles.type;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.mvel2.DataTypes;
import org.mvel2.Operator;
import org.mvel2.ast.BinaryOperation;
import org.mvel2.ast.IntAdd;
import org.mvel2.ast.IntMult;
import org.mvel2.ast.IntOptimized;
import org.mvel2.ast.IntSub;
import org.mvel2.math.MathProcessor;
import org.mvel2.util.ParseTools;

/**
 * MVEL's arithmetic and comparisons as terms. On int, long and double they make the conversions of
 * its {@link MathProcessor} without boxing; on all else they call it.
 */
final class Operations {
  private static final MethodHandle ANY = Handles.own(MethodHandles.lookup(), "any");
  private static final MethodHandle EQUAL = Handles.own(MethodHandles.lookup(), "equal");
  private static final MethodHandle WHOLE = Handles.own(MethodHandles.lookup(), "whole");
  private static final MethodHandle REAL = Handles.own(MethodHandles.lookup(), "real");
  private static final MethodHandle WHOLE_TEST = Handles.own(MethodHandles.lookup(), "wholeTest");
  private static final MethodHandle REAL_TEST = Handles.own(MethodHandles.lookup(), "realTest");

  /** From the narrowest to the widest. */
  private static final List<Class<?>> NUMBERS = List.of(int.class, long.class, double.class);

  private static final Map<Integer, Class<?>> BY_CODE =
      Map.of(
          DataTypes.INTEGER, int.class,
          DataTypes.W_INTEGER, int.class,
          DataTypes.LONG, long.class,
          DataTypes.W_LONG, long.class,
          DataTypes.DOUBLE, double.class,
          DataTypes.W_DOUBLE, double.class);

  private Operations() {}

  static MethodHandle of(BinaryOperation node, MethodHandle left, MethodHandle right) {
    if (node instanceof IntOptimized) {
      return onIntegers(node, left, right);
    }
    int operator = node.getOperation();
    int leftCode = (int) Fields.get(BinaryOperation.class, "lType", node);
    int rightCode = (int) Fields.get(BinaryOperation.class, "rType", node);
    boolean isTest = operator >= Operator.LTHAN && operator <= Operator.NEQUAL;
    if ((isTest || operator <= Operator.MOD)
        && NUMBERS.contains(type(left))
        && NUMBERS.contains(type(right))) {
      int one = code(leftCode, left);
      int other = code(rightCode, right);
      if (BY_CODE.containsKey(one) && BY_CODE.containsKey(other)) {
        MethodHandle term =
            one == other
                ? alike(operator, isTest, BY_CODE.get(one), left, right)
                : apply(isTest ? REAL_TEST : REAL, operator, left, right);
        int widest =
            Math.max(NUMBERS.indexOf(BY_CODE.get(one)), NUMBERS.indexOf(BY_CODE.get(other)));
        return isTest || one == other ? term : cast(term, NUMBERS.get(widest));
      }
    }
    boolean isPlain =
        type(left) == String.class || type(left) == boolean.class || type(left).isEnum();
    if (isTest && operator >= Operator.EQUAL && isPlain && type(left) == type(right)) {
      return apply(EQUAL, operator, left, right);
    }
    return call(
        MethodHandles.insertArguments(ANY, 0, leftCode, operator, rightCode), List.of(left, right));
  }

  /** MVEL goes by the type that it found when it parsed, or else by that of the value. */
  private static int code(int parsed, MethodHandle term) {
    return parsed >= 1 ? parsed : ParseTools.__resolveType(Handles.boxed(type(term)));
  }

  private static MethodHandle alike(
      int operator, boolean isTest, Class<?> type, MethodHandle left, MethodHandle right) {
    if (operator == Operator.DIV) {
      return apply(REAL, operator, left, type == int.class ? cast(right, type) : right);
    }
    if (type == double.class) {
      return apply(isTest ? REAL_TEST : REAL, operator, left, right);
    }
    MethodHandle term =
        apply(isTest ? WHOLE_TEST : WHOLE, operator, cast(left, type), cast(right, type));
    return isTest ? term : cast(term, type);
  }

  /** Between two Integers, and only there, MVEL divides as Java does. */
  private static MethodHandle onIntegers(
      BinaryOperation node, MethodHandle left, MethodHandle right) {
    int operator =
        node instanceof IntAdd
            ? Operator.ADD
            : node instanceof IntSub
                ? Operator.SUB
                : node instanceof IntMult ? Operator.MULT : Operator.DIV;
    return cast(
        apply(WHOLE, operator, Handles.expect(left, int.class), Handles.expect(right, int.class)),
        int.class);
  }

  private static MethodHandle apply(
      MethodHandle method, int operator, MethodHandle left, MethodHandle right) {
    return call(MethodHandles.insertArguments(method, 0, operator), List.of(left, right));
  }

  private static Object any(int leftCode, int operator, int rightCode, Object left, Object right) {
    return MathProcessor.doOperations(leftCode, left, operator, rightCode, right);
  }

  private static boolean equal(int operator, Object left, Object right) {
    return Objects.equals(left, right) == (operator == Operator.EQUAL);
  }

  private static long whole(int operator, long left, long right) {
    return switch (operator) {
      case Operator.ADD -> left + right;
      case Operator.SUB -> left - right;
      case Operator.MULT -> left * right;
      case Operator.DIV -> left / right;
      default -> left % right;
    };
  }

  private static double real(int operator, double left, double right) {
    return switch (operator) {
      case Operator.ADD -> left + right;
      case Operator.SUB -> left - right;
      case Operator.MULT -> left * right;
      case Operator.DIV -> left / right;
      default -> left % right;
    };
  }

  private static boolean wholeTest(int operator, long left, long right) {
    return realTest(operator, Long.compare(left, right), 0);
  }

  private static boolean realTest(int operator, double left, double right) {
    return switch (operator) {
      case Operator.LTHAN -> left < right;
      case Operator.GTHAN -> left > right;
      case Operator.LETHAN -> left <= right;
      case Operator.GETHAN -> left >= right;
      case Operator.EQUAL -> left == right;
      default -> left != right;
    };
  }
}
