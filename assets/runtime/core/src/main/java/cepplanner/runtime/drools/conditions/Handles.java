package cepplanner.runtime.drools.conditions;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.stream.IntStream;
import org.drools.base.base.ValueResolver;
import org.drools.base.reteoo.BaseTuple;
import org.kie.api.runtime.rule.FactHandle;

/** Builds <em>terms</em>: method handles that take what Drools gives a constraint. */
final class Handles {
  private static final List<Class<?>> PARAMETERS =
      List.of(FactHandle.class, ValueResolver.class, BaseTuple.class);

  private Handles() {}

  static MethodHandle constant(Object value) {
    Class<?> type = value == null ? Object.class : unboxed(value.getClass());
    return MethodHandles.dropArguments(MethodHandles.constant(type, value), 0, PARAMETERS);
  }

  /** The term that passes the values of other terms to a method. */
  static MethodHandle call(MethodHandle method, List<MethodHandle> arguments) {
    MethodType given =
        MethodType.methodType(
            method.type().returnType(), arguments.stream().<Class<?>>map(Handles::type).toList());
    MethodHandle all = method.asType(given);
    for (int at = arguments.size() - 1; at >= 0; at--) {
      all = MethodHandles.collectArguments(all, at, arguments.get(at));
    }
    int[] order =
        IntStream.range(0, all.type().parameterCount()).map(at -> at % PARAMETERS.size()).toArray();
    return MethodHandles.permuteArguments(all, MethodType.methodType(type(all), PARAMETERS), order);
  }

  static Class<?> type(MethodHandle term) {
    return term.type().returnType();
  }

  /** Converts as a cast in Java does. */
  static MethodHandle cast(MethodHandle term, Class<?> type) {
    return MethodHandles.explicitCastArguments(term, term.type().changeReturnType(type));
  }

  /** Throws when it runs, unless the value is of just that type or its wrapper. */
  static MethodHandle expect(MethodHandle term, Class<?> type) {
    MethodHandle checked =
        type(term) == type ? term : term.asType(term.type().changeReturnType(boxed(type)));
    return checked.asType(checked.type().changeReturnType(type));
  }

  static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  static Class<?> unboxed(Class<?> type) {
    return MethodType.methodType(type).unwrap().returnType();
  }

  /** The one method of that name which the lookup's class declares. */
  static MethodHandle own(MethodHandles.Lookup lookup, String name) {
    try {
      for (var method : lookup.lookupClass().getDeclaredMethods()) {
        if (method.getName().equals(name)) {
          return lookup.unreflect(method);
        }
      }
      throw new NoSuchMethodException(name);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
