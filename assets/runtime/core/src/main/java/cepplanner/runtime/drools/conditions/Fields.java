package cepplanner.runtime.drools.conditions;

import java.lang.reflect.Field;

/** The private fields of Drools' and MVEL's classes. */
public final class Fields {
  private Fields() {}

  public static Object get(Class<?> owner, String name, Object target) {
    try {
      return open(owner, name).get(target);
    } catch (ReflectiveOperationException e) {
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

  private static Field open(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static IllegalStateException changed(Class<?> owner, String name, Exception cause) {
    return new IllegalStateException(
        "this version of " + owner.getName() + " has no field `" + name + "`", cause);
  }
}
