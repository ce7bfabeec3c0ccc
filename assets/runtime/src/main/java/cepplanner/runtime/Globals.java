package cepplanner.runtime;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;
import org.kie.api.runtime.Channel;
import org.kie.api.runtime.KieSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a session its globals and channels: the user's, or a default that cannot mislead a rule.
 */
final class Globals {
  private static final Logger LOG = LoggerFactory.getLogger("services");
  private static final String WHERE = "src/main/java/cepplanner/app/Services.java";

  /** The static method that makes a logger from a name, by the logger's type. */
  private static final Map<String, String> LOGGER_FACTORIES =
      Map.of(
          "org.slf4j.Logger", "org.slf4j.LoggerFactory#getLogger",
          "java.util.logging.Logger", "java.util.logging.Logger#getLogger",
          "java.lang.System$Logger", "java.lang.System#getLogger",
          "org.apache.logging.log4j.Logger", "org.apache.logging.log4j.LogManager#getLogger",
          "org.apache.log4j.Logger", "org.apache.log4j.Logger#getLogger",
          "org.apache.commons.logging.Log", "org.apache.commons.logging.LogFactory#getLog");

  private static final List<Class<?>> COLLECTIONS =
      List.of(
          ArrayList.class,
          LinkedHashSet.class,
          LinkedHashMap.class,
          LinkedList.class,
          TreeSet.class,
          TreeMap.class,
          ConcurrentHashMap.class,
          LinkedBlockingDeque.class);

  private Globals() {}

  static void supply(
      KieSession session,
      Map<String, Class<?>> declared,
      Manifest manifest,
      Class<? extends ServiceProvider> provider) {
    ServiceProvider services =
        ask("making Services", () -> provider.getConstructor().newInstance());
    for (Manifest.Global global : manifest.globals()) {
      Class<?> type = declared.get(global.name());
      if (type != null && global.used()) {
        session.setGlobal(global.name(), value(global, type, services));
      }
    }
    for (String name : manifest.channels()) {
      Channel own = ask("the channel " + Json.quote(name), () -> services.channel(name));
      session.registerChannel(
          name, own != null ? own : sent -> LOG.info("channel {}: {}", name, sent));
    }
  }

  private static Object value(Manifest.Global global, Class<?> type, ServiceProvider services) {
    String what = "the global `" + global.name() + "`";
    Object own = ask(what, () -> services.global(global.name()));
    Object value = own != null ? own : ask(what, () -> byDefault(global, type));
    if (!type.isInstance(value)) {
      throw new RunFailure(
          "global",
          what + (value == null ? " has no value" : " is a " + FactJson.typeName(value.getClass())),
          WHERE,
          "return a %s for %s from global(); to keep that in later bundles, copy the file to"
                  .formatted(FactJson.typeName(type), Json.quote(global.name()))
              + " java/cepplanner/app/ in the project");
    }
    return value;
  }

  private static <T> T ask(String what, Callable<T> supplier) {
    try {
      return supplier.call();
    } catch (Exception | LinkageError e) {
      throw new RunFailure("global", what + " failed: " + RunFailure.rootCause(e), WHERE, null);
    }
  }

  private static Object byDefault(Manifest.Global global, Class<?> type)
      throws ReflectiveOperationException {
    if (LOGGER_FACTORIES.containsKey(type.getName())) {
      String[] factory = LOGGER_FACTORIES.get(type.getName()).split("#");
      return Class.forName(factory[0])
          .getMethod(factory[1], String.class)
          .invoke(null, global.name());
    }
    if (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) {
      // One that rules only read is a table, and an empty table would silently match nothing.
      Class<?> made = COLLECTIONS.stream().filter(type::isAssignableFrom).findFirst().orElse(type);
      return global.changed() && !made.isInterface() ? made.getConstructor().newInstance() : null;
    }
    return type.isInterface() && !global.resultUsed() ? loggingProxy(global.name(), type) : null;
  }

  private static Object loggingProxy(String name, Class<?> type) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getDeclaringClass() == Object.class) {
            return switch (method.getName()) {
              case "equals" -> proxy == arguments[0];
              case "hashCode" -> name.hashCode();
              default -> name;
            };
          }
          String shown = arguments == null ? "[]" : Arrays.deepToString(arguments);
          LOG.info("{}.{}({})", name, method.getName(), shown.substring(1, shown.length() - 1));
          Class<?> result = method.getReturnType();
          // No rule uses the result, but a proxy may not return null for a primitive.
          return result == void.class ? null : Array.get(Array.newInstance(result, 1), 0);
        };
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }
}
