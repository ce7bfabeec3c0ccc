package cepplanner.runtime.bundle;

import cepplanner.runtime.drools.ClassNames;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import java.util.Arrays;
import java.util.List;

/** Finds the classes that data.json and kmodule.xml name. */
public final class UserCode {
  private UserCode() {}

  /** Fails unless the class is there, is a `kind`, and can be made without arguments. */
  public static Class<?> find(
      String role, String name, Class<?> kind, String signature, String file) {
    Class<?> type = ClassNames.find(name, UserClassLoader.current()).orElse(null);
    if (type == null) {
      String help = "correct the name, or add the class under java/, lib/ or \"dependencies\"";
      throw new RunFailure(role, "the %s %s is no class".formatted(role, name), file, help);
    }
    boolean plain =
        Arrays.stream(type.getConstructors()).anyMatch(each -> each.getParameterCount() == 0);
    if (!kind.isAssignableFrom(type) || !plain) {
      String help = "implement " + signature + ", with a public constructor without arguments";
      throw new RunFailure(role, "the class %s cannot be a %s".formatted(name, role), file, help);
    }
    return type;
  }

  public static Object make(String role, Class<?> type) {
    try {
      return type.getConstructor().newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      String what =
          "making the %s %s failed: %s".formatted(role, type.getName(), RunFailure.rootCause(e));
      throw new RunFailure(role, what, null, null, e);
    }
  }

  /** The first of these names that is the class's or a supertype's, with or without its package. */
  public static String nameAmong(Class<?> type, List<String> names) {
    for (String name : names) {
      for (RuleBaseMetadata.Input each : RuleBaseMetadata.Input.matching("", type)) {
        if (("." + each.type()).replace('$', '.').endsWith("." + name)) {
          return name;
        }
      }
    }
    return null;
  }
}
