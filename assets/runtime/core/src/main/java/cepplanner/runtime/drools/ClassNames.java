package cepplanner.runtime.drools;

import java.util.Optional;

/** Finds classes by the names that rules and the manifest give them. */
public final class ClassNames {
  private ClassNames() {}

  /** In `name`, a dot may also stand before a nested class. */
  public static Optional<Class<?>> find(String name, ClassLoader loader) {
    StringBuilder binary = new StringBuilder(name);
    while (true) {
      try {
        return Optional.of(Class.forName(binary.toString(), false, loader));
      } catch (ClassNotFoundException e) {
        int dot = binary.lastIndexOf(".");
        if (dot < 0) {
          return Optional.empty();
        }
        binary.setCharAt(dot, '$');
      }
    }
  }
}
