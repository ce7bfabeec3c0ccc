package cepplanner.runtime.bundle;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Driver;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import org.kie.api.runtime.KieSession;

/**
 * Loads the user's classes and libraries once more, so that their static fields start as in a new
 * process. What the runtime and the user's code hand each other is shared, and stays compiled.
 */
public final class UserClassLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  /** Has the runtime, and the first copy of the user's classes. */
  public static final ClassLoader ORIGINAL = UserClassLoader.class.getClassLoader();

  private static final List<String> SHARED =
      List.of(
          "cepplanner.runtime.",
          "org.mvel2.",
          "com.fasterxml.jackson.annotation.",
          "com.fasterxml.jackson.core.",
          "com.fasterxml.jackson.databind.",
          "javassist.",
          "org.slf4j.",
          "org.apache.log4j.",
          "org.apache.logging.",
          "org.apache.commons.logging.");

  UserClassLoader() {
    super(ORIGINAL);
    // DriverManager gives a class only the drivers of its own loader, and looks for them just once.
    ServiceLoader.load(Driver.class, this).forEach(registered -> {});
  }

  /** Where the user's classes are, for the bundle on which this thread works. */
  public static ClassLoader current() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return loader instanceof UserClassLoader ? loader : ORIGINAL;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      Class<?> original = getParent().loadClass(name);
      return isShared(original) ? original : copy(original);
    }
  }

  private static boolean isShared(Class<?> type) {
    return type.getModule().isNamed()
        || isOfDrools(type)
        || SHARED.stream().anyMatch(type.getName()::startsWith);
  }

  /** Projects that began as one of Drools' examples have their classes in its packages. */
  private static boolean isOfDrools(Class<?> type) {
    return (type.getName().startsWith("org.drools.") || type.getName().startsWith("org.kie."))
        && Objects.equals(
            type.getPackage().getImplementationVersion(),
            KieSession.class.getPackage().getImplementationVersion());
  }

  private Class<?> copy(Class<?> original) throws ClassNotFoundException {
    String name = original.getName();
    try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (file == null) {
        // A library has generated it, for the originals.
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = file.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length, original.getProtectionDomain());
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
