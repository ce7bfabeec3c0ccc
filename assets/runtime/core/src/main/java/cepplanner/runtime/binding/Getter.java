package cepplanner.runtime.binding;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.FactJson;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Reads a property as a constraint does: through its getter, or else from its public field. */
public record Getter(String name, Class<?> type, Member member, MethodHandle handle) {
  private static final MethodType ERASED = MethodType.methodType(Object.class, Object.class);

  public static Optional<Getter> of(Class<?> owner, String name) {
    String capital = Character.toUpperCase(name.charAt(0)) + name.substring(1);
    Optional<Method> method =
        List.of("get" + capital, "is" + capital, "get" + name, "is" + name, name).stream()
            .flatMap(
                wanted ->
                    Arrays.stream(owner.getMethods()).filter(each -> each.getName().equals(wanted)))
            .filter(each -> each.getParameterCount() == 0 && !each.isBridge())
            .filter(each -> !Modifier.isStatic(each.getModifiers()))
            .findFirst();
    try {
      if (method.isPresent()) {
        method.get().trySetAccessible();
        MethodHandle handle = MethodHandles.lookup().unreflect(method.get());
        return Optional.of(
            new Getter(name, method.get().getReturnType(), method.get(), handle.asType(ERASED)));
      }
      Field field = owner.getField(name);
      if (Modifier.isStatic(field.getModifiers())) {
        return Optional.empty();
      }
      field.trySetAccessible();
      MethodHandle handle = MethodHandles.lookup().unreflectGetter(field);
      return Optional.of(new Getter(name, field.getType(), field, handle.asType(ERASED)));
    } catch (NoSuchFieldException | IllegalAccessException e) {
      return Optional.empty();
    }
  }

  /** Whether its class has this simple name, boxed or not. */
  public boolean holds(String simpleName) {
    MethodType own = MethodType.methodType(type);
    return List.of(own.wrap(), own.unwrap()).stream()
        .anyMatch(each -> each.returnType().getSimpleName().equals(simpleName));
  }

  /** Whether two values are equal exactly when they are written alike. */
  public boolean canBeKey() {
    return type.isEnum()
        || List.of("String", "long", "int", "short", "byte", "boolean", "char", "UUID", "LocalDate")
            .stream()
            .anyMatch(this::holds);
  }

  public Object read(Object fact) {
    try {
      return (Object) handle.invokeExact(fact);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      String what =
          "reading `%s` of a %s threw %s".formatted(name, FactJson.typeName(fact.getClass()), e);
      throw new RunFailure("type", what, null, null, e);
    }
  }

  /** A constraint may never come to call a getter that throws. */
  public Object readOrNull(Object fact) {
    if (fact instanceof FlatRecord record) {
      return record.read(this);
    }
    try {
      return read(fact);
    } catch (RunFailure e) {
      return null;
    }
  }
}
