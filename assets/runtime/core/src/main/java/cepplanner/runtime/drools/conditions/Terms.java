package cepplanner.runtime.drools.conditions;

import static cepplanner.runtime.drools.conditions.Handles.call;
import static cepplanner.runtime.drools.conditions.Handles.constant;
import static cepplanner.runtime.drools.conditions.Handles.expect;
import static cepplanner.runtime.drools.conditions.Handles.type;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.WrongMethodTypeException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.drools.base.base.ValueResolver;
import org.drools.base.reteoo.BaseTuple;
import org.drools.base.rule.Declaration;
import org.drools.compiler.lang.DescrDumper;
import org.drools.mvel.accessors.ClassFieldReader;
import org.drools.mvel.expr.MVELCompilationUnit;
import org.kie.api.runtime.rule.FactHandle;
import org.mvel2.ast.ASTNode;
import org.mvel2.ast.And;
import org.mvel2.ast.BinaryOperation;
import org.mvel2.ast.LiteralNode;
import org.mvel2.ast.Negation;
import org.mvel2.ast.Or;
import org.mvel2.ast.Substatement;
import org.mvel2.ast.TypeCast;
import org.mvel2.compiler.AccessorNode;
import org.mvel2.compiler.ExecutableAccessor;
import org.mvel2.compiler.ExecutableLiteral;
import org.mvel2.compiler.ExecutableStatement;
import org.mvel2.optimizers.impl.refl.nodes.FieldAccessor;
import org.mvel2.optimizers.impl.refl.nodes.GetterAccessor;
import org.mvel2.optimizers.impl.refl.nodes.IndexedVariableAccessor;
import org.mvel2.optimizers.impl.refl.nodes.InvokableAccessor;
import org.mvel2.optimizers.impl.refl.nodes.MethodAccessor;
import org.mvel2.optimizers.impl.refl.nodes.StaticReferenceAccessor;
import org.mvel2.optimizers.impl.refl.nodes.StaticVarAccessor;
import org.mvel2.optimizers.impl.refl.nodes.ThisValueAccessor;
import org.mvel2.optimizers.impl.refl.nodes.VariableAccessor;

/**
 * Turns the interpreter's own tree into one method handle, which the JVM compiles. It has the
 * methods that the interpreter chose, and leaves to the interpreter each node that it does not
 * know.
 */
record Terms(
    MVELCompilationUnit unit, Class<?> factType, Function<ASTNode, MethodHandle> interpreted) {
  private static final MethodHandle FACT = Handles.own(MethodHandles.lookup(), "fact");
  private static final MethodHandle EARLIER = Handles.own(MethodHandles.lookup(), "earlier");
  private static final MethodHandle LOCAL = Handles.own(MethodHandles.lookup(), "local");
  private static final MethodHandle GLOBAL = Handles.own(MethodHandles.lookup(), "global");

  MethodHandle test(ASTNode node) {
    return asTest(of(node));
  }

  private static MethodHandle asTest(MethodHandle term) {
    return expect(
        type(term) == boolean.class ? term : Handles.cast(term, Object.class), boolean.class);
  }

  private MethodHandle of(ASTNode node) {
    try {
      MethodHandle term = known(node);
      return term == null ? interpreted.apply(node) : term;
    } catch (ReflectiveOperationException | WrongMethodTypeException e) {
      return interpreted.apply(node);
    }
  }

  private MethodHandle known(ASTNode node) throws ReflectiveOperationException {
    if (node instanceof LiteralNode) {
      return constant(node.getLiteralValue());
    } else if (node instanceof Substatement inner) {
      return of(inner.getStatement());
    } else if (node instanceof TypeCast cast && cast.getEgressType() == Number.class) {
      MethodHandle inner = of(cast.getStatement());
      return inner == null ? null : expect(inner, Number.class);
    } else if (node instanceof Negation not) {
      MethodHandle inner = of(not.getStatement());
      return inner == null
          ? null
          : MethodHandles.guardWithTest(asTest(inner), constant(false), constant(true));
    } else if (node instanceof And and) {
      return MethodHandles.guardWithTest(
          test(and.getLeft()), test(and.getRight()), constant(false));
    } else if (node instanceof Or or) {
      return MethodHandles.guardWithTest(test(or.getLeft()), constant(true), test(or.getRight()));
    } else if (node instanceof BinaryOperation operation) {
      return Operations.of(operation, of(operation.getLeft()), of(operation.getRight()));
    }
    return node.getClass() == ASTNode.class && node.getAccessor() instanceof AccessorNode path
        ? path(path)
        : null;
  }

  private MethodHandle of(ExecutableStatement statement) {
    if (statement instanceof ExecutableLiteral literal) {
      return constant(literal.getLiteral());
    }
    return statement instanceof ExecutableAccessor one ? of(one.getNode()) : null;
  }

  /** Such as `$a.place.name.startsWith(prefix)`. */
  private MethodHandle path(AccessorNode first) throws ReflectiveOperationException {
    MethodHandle term = expect(FACT, factType);
    for (AccessorNode step = first; step != null; step = step.getNextNode()) {
      if (step instanceof IndexedVariableAccessor) {
        int register = (int) Fields.get(IndexedVariableAccessor.class, "register", step);
        term = variable(unit.getInputIdentifiers()[register]);
      } else if (step instanceof VariableAccessor named) {
        // It may be a class or a function, and what follows is then static.
        term = variable((String) named.getProperty());
      } else if (step instanceof ThisValueAccessor) {
        term = expect(FACT, factType);
      } else if (step instanceof StaticReferenceAccessor fixed) {
        term = constant(fixed.getLiteral());
      } else if (step instanceof StaticVarAccessor field) {
        term = read(field.getField(), null);
      } else if (step instanceof FieldAccessor field) {
        term = read(field.getField(), term);
      } else if (step instanceof GetterAccessor getter) {
        term = invoke(getter.getMethod(), term, null);
      } else if (step instanceof MethodAccessor method
          && !(boolean) Fields.get(InvokableAccessor.class, "coercionNeeded", method)) {
        term = invoke(method.getMethod(), term, method.getParms());
      } else {
        return null;
      }
      if (term == null && step != first) {
        return null;
      }
    }
    return term;
  }

  private MethodHandle variable(String name) {
    for (boolean isLocal : List.of(false, true)) {
      Declaration[] all = isLocal ? unit.getLocalDeclarations() : unit.getPreviousDeclarations();
      for (Declaration each : all == null ? new Declaration[0] : all) {
        if (each.getBindingName().equals(name)) {
          MethodHandle value = (isLocal ? LOCAL : EARLIER).bindTo(each);
          // The value of a bound expression need not be of the type that Drools has found for it.
          boolean isTyped =
              each.isPatternDeclaration() || each.getExtractor() instanceof ClassFieldReader;
          return isTyped ? expect(value, each.getDeclarationClass()) : value;
        }
      }
    }
    if (name.equals("this")) {
      return expect(FACT, factType);
    }
    boolean isGlobal =
        !name.equals(DescrDumper.WM_ARGUMENT)
            && List.of(unit.getGlobalIdentifiers()).contains(name);
    return isGlobal ? GLOBAL.bindTo(name) : null;
  }

  private static MethodHandle read(Field field, MethodHandle owner) throws IllegalAccessException {
    MethodHandle getter = MethodHandles.publicLookup().unreflectGetter(field);
    if (Modifier.isStatic(field.getModifiers())) {
      return call(getter, List.of());
    }
    return owner == null ? null : call(getter, List.of(owner));
  }

  /** `given` is null if there are no arguments. */
  private MethodHandle invoke(Method method, MethodHandle owner, ExecutableStatement[] given)
      throws ReflectiveOperationException {
    List<MethodHandle> arguments = new ArrayList<>();
    if (!Modifier.isStatic(method.getModifiers())) {
      arguments.add(owner);
      if (owner != null
          && !type(owner).isPrimitive()
          && !method.getDeclaringClass().isAssignableFrom(type(owner))) {
        method = inSupertype(type(owner), method);
      }
    }
    for (ExecutableStatement each : given == null ? new ExecutableStatement[0] : given) {
      arguments.add(of(each));
    }
    if (method.isVarArgs() || method.getReturnType() == void.class || arguments.contains(null)) {
      return null;
    }
    return call(MethodHandles.publicLookup().unreflect(method), arguments);
  }

  /**
   * The interpreter keeps the method of the first object that it met, which may be of a subclass.
   */
  private static Method inSupertype(Class<?> type, Method method) {
    try {
      return type.getMethod(method.getName(), method.getParameterTypes());
    } catch (NoSuchMethodException e) {
      return method;
    }
  }

  private static Object fact(FactHandle handle, ValueResolver resolver, BaseTuple tuple) {
    return handle.getObject();
  }

  private static Object earlier(
      Declaration variable, FactHandle handle, ValueResolver resolver, BaseTuple tuple) {
    return variable.getValue(resolver, tuple.getObject(variable));
  }

  private static Object local(
      Declaration variable, FactHandle handle, ValueResolver resolver, BaseTuple tuple) {
    return variable.getValue(resolver, handle.getObject());
  }

  private static Object global(
      String name, FactHandle handle, ValueResolver resolver, BaseTuple tuple) {
    return resolver.getGlobalResolver().resolveGlobal(name);
  }
}
