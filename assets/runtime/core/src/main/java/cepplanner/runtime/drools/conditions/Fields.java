package cepplanner.runtime.drools.conditions;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.util.function.UnaryOperator;

/** The private fields of Drools' and MVEL's classes. */
public final class Fields {
  private Fields() {}

  public static Object get(Class<?> owner, String name, Object target) {
    return reader(owner, name).apply(target);
  }

  /** For a field that is read often. */
  public static UnaryOperator<Object> reader(Class<?> owner, String name) {
    Field field = open(owner, name);
    return target -> {
      try {
        return field.get(target);
      } catch (IllegalAccessException e) {
        throw changed(owner, name, e);
      }
    };
  }

  /** For a field that is written often. */
  public static VarHandle handle(Class<?> owner, String name) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .unreflectVarHandle(open(owner, name));
    } catch (IllegalAccessException e) {
      throw changed(owner, name, e);
    }
  }

  public static void set(Class<?> owner, String name, Object target, Object value) {
    try {
      open(owner, name).set(target, value);
    } catch (ReflectiveOperationException e) {
      throw changed(owner, name, e);
    }
  }

  private static Field open(Class<?> owner, String name) {
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw changed(owner, name, e);
    }
  }

  private static IllegalStateException changed(Class<?> owner, String name, Exception cause) {
    return new IllegalStateException(
        "this version of " + owner.getName() + " has no field `" + name + "`", cause);
  }
}
