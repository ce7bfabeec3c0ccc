package cepplanner.runtime.drools.conditions;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Set;
import org.drools.base.base.ValueResolver;
import org.drools.base.base.extractors.BaseObjectClassFieldReader;
import org.drools.base.rule.accessor.ReadAccessor;
import org.drools.base.util.index.ConstraintTypeOperator;
import org.drools.mvel.MVELConstraint;
import org.drools.mvel.accessors.ClassFieldReader;
import org.drools.mvel.expr.MVELCompilationUnit;
import org.mvel2.ast.ASTNode;
import org.mvel2.ast.BinaryOperation;
import org.mvel2.ast.LiteralNode;
import org.mvel2.compiler.CompiledExpression;

/**
 * A field against a constant, where the interpreter compares with just the value that Drools files
 * the test under. That is not so for `count == 1.5`, which it files under 1.
 */
record ConstantTest(String left, ReadAccessor field, ConstraintTypeOperator operator, Object key) {
  private static final Set<Class<?>> WHOLE = Set.of(Short.class, Integer.class, Long.class);

  /** Their `equals` and `compareTo` say what the interpreter says. */
  private static final Set<Class<?>> INDEXED =
      Set.of(
          String.class,
          Boolean.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigInteger.class,
          BigDecimal.class);

  /** Null if the constraint is not of this kind. */
  static ConstantTest of(MVELConstraint constraint, MVELCompilationUnit unit, Scope scope) {
    ConstraintTypeOperator operator = constraint.getConstraintType();
    if (constraint.getField() == null
        || constraint.getField().isNull()
        || !(operator == ConstraintTypeOperator.EQUAL || operator.isComparison())
        || !(unit.getCompiledExpression(scope.data()) instanceof CompiledExpression whole)
        || !whole.isSingleNode()
        || !(whole.getFirstNode() instanceof BinaryOperation test)
        || test.getLeft() instanceof BinaryOperation) {
      return null;
    }
    ReadAccessor field = constraint.getFieldExtractor();
    Object key = field.getValueType().coerce(constraint.getField().getValue());
    Object constant = valueOf(test.getRight(), scope);
    return constant != null && isSame(constant, key)
        ? new ConstantTest(test.getLeft().getName(), field, operator, key)
        : null;
  }

  /** Of a literal, or of a constant such as `Limits.MAX`; else null. */
  private static Object valueOf(ASTNode node, Scope scope) {
    if (node instanceof LiteralNode) {
      return node.getLiteralValue();
    }
    return node.getName() == null ? null : scope.constant(node.getName());
  }

  private static boolean isSame(Object constant, Object key) {
    if (constant instanceof BigDecimal one && key instanceof BigDecimal other) {
      return one.compareTo(other) == 0;
    }
    if (constant instanceof Integer small
        && (WHOLE.contains(key.getClass()) || key instanceof Double)) {
      return small.doubleValue() == ((Number) key).doubleValue();
    }
    return constant.equals(key);
  }

  boolean canBeIndexed() {
    return field instanceof ClassFieldReader
        && !field.isSelfReference()
        && INDEXED.contains(key.getClass())
        && key.equals(ordinary(key));
  }

  /**
   * The answer that an index would give, or null for a value that only the interpreter can judge.
   * All constant tests share this code, so the JVM compiles it once for hundreds of them.
   */
  Boolean answer(Object fact) {
    Object value = ordinary(field.getValue(fact));
    if (value == null || value.getClass() != key.getClass()) {
      return null;
    }
    int order = compare(value);
    return switch (operator) {
      case EQUAL -> order == 0;
      case LESS_THAN -> order < 0;
      case LESS_OR_EQUAL -> order <= 0;
      case GREATER_THAN -> order > 0;
      case GREATER_OR_EQUAL -> order >= 0;
      default -> null;
    };
  }

  /** A cast to an interface costs more than these tests, and far more once threads compete. */
  @SuppressWarnings("unchecked")
  private int compare(Object value) {
    if (value instanceof Double number) {
      return number.compareTo((Double) key);
    } else if (value instanceof Integer number) {
      return number.compareTo((Integer) key);
    } else if (value instanceof Long number) {
      return number.compareTo((Long) key);
    } else if (value instanceof Boolean truth) {
      return truth.compareTo((Boolean) key);
    } else if (value instanceof String text) {
      return text.compareTo((String) key);
    }
    return ((Comparable<Object>) value).compareTo(key);
  }

  /** An index holds one node in each place, and a second pushes out the first. */
  List<Object> placeInIndex() {
    Object value = key instanceof BigDecimal decimal ? decimal.stripTrailingZeros() : key;
    return List.of(field.getIndex(), operator, value);
  }

  /** What an index reads the field with. */
  ReadAccessor indexReader() {
    return key instanceof Double || key instanceof Float ? new FloatingReader(field) : field;
  }

  /** An index takes NaN for the greatest number, and -0.0 for less than 0.0. */
  private static Object ordinary(Object value) {
    if (value instanceof Double number) {
      return number.isNaN() ? null : (Object) (number + 0.0);
    }
    if (value instanceof Float number) {
      return number.isNaN() ? null : (Object) (number + 0.0f);
    }
    return value;
  }

  private static final class FloatingReader extends BaseObjectClassFieldReader {
    private static final long serialVersionUID = 1;

    private transient ReadAccessor field;

    /** Drools' readers are Externalizable. */
    public FloatingReader() {}

    FloatingReader(ReadAccessor field) {
      super(field.getIndex(), field.getExtractToClass(), field.getValueType());
      this.field = field;
    }

    @Override
    public Object getValue(ValueResolver resolver, Object fact) {
      return ordinary(field.getValue(resolver, fact));
    }
  }
}
