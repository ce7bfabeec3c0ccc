package cepplanner.runtime.session;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.binding.Binder;
import cepplanner.runtime.bundle.KmoduleClasses;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Kmodule;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Zone;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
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
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.kie.api.runtime.Channel;
import org.kie.api.runtime.KieSession;
import org.kie.api.time.Calendar;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a session its globals and channels: the user's, or a default that cannot mislead a rule.
 */
public final class Globals {
  private static final Logger LOG = LoggerFactory.getLogger("services");
  private static final String WHERE = "app/src/main/java/cepplanner/app/Services.java";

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

  /** The lists whose items are outputs. */
  final Map<String, Collection<?>> drained = new LinkedHashMap<>();

  /** The JDK's collections that rules both change and read, which a snapshot can hold. */
  final Map<String, Object> memory = new LinkedHashMap<>();

  private final Map<String, Object> values = new LinkedHashMap<>();
  private final Map<String, Channel> channels = new LinkedHashMap<>();
  private final ServiceProvider services;
  private final Muting muting;
  private final Kmodule kmodule;
  private final Map<String, Calendar> calendars;

  public Globals(
      CompiledRules base,
      Manifest manifest,
      Kmodule kmodule,
      Class<? extends ServiceProvider> provider,
      Muting muting) {
    this.kmodule = kmodule;
    calendars = new KmoduleClasses(kmodule).newCalendars();
    this.muting = muting;
    services = ask("making Services", () -> provider.getConstructor().newInstance());
    for (Manifest.Global global : manifest.globals()) {
      Type declared = base.globals().get(global.name());
      boolean given = global.drain() || (global.value() != null && !global.value().isNull());
      if (declared != null && (global.used() || given)) {
        Class<?> type =
            (Class<?>) (declared instanceof ParameterizedType p ? p.getRawType() : declared);
        Object value = value(global, type, () -> bind(global, declared, base, manifest.zone()));
        if (global.drain() && value instanceof Collection<?> list) {
          drained.put(global.name(), list);
        } else if (global.isOutput()) {
          value = muting.around(global, type, value);
        }
        values.put(global.name(), value);
        boolean plain =
            value.getClass().getClassLoader() == null
                && (value instanceof Collection || value instanceof Map);
        if (plain && global.changed() && global.resultUsed() && !global.isExternal()) {
          memory.put(global.name(), value);
        }
      }
    }
    for (String name : manifest.channels()) {
      channels.put(name, ask("the channel " + Json.quote(name), () -> services.channel(name)));
    }
    new KmoduleClasses(kmodule).newChannels().forEach(channels::putIfAbsent);
  }

  @SuppressWarnings("unchecked")
  void remember(Map<?, ?> saved) {
    memory.forEach(
        (name, own) -> {
          if (own instanceof Map<?, ?> map && saved.get(name) instanceof Map<?, ?> old) {
            map.clear();
            ((Map<Object, Object>) map).putAll(old);
          } else if (own instanceof Collection<?> list
              && saved.get(name) instanceof Collection<?> old) {
            list.clear();
            ((Collection<Object>) list).addAll(old);
          }
        });
  }

  /** `sent` is told of what goes to a channel, and of its name. */
  public void supply(KieSession session, BiConsumer<String, Object> sent) {
    values.forEach(session::setGlobal);
    channels.forEach(
        (name, own) ->
            session.registerChannel(
                name,
                object -> {
                  sent.accept(name, object);
                  if (own != null && !muting.isOn()) {
                    own.send(object);
                  }
                }));
    calendars.forEach((name, calendar) -> session.getCalendars().set(name, calendar));
    ask("Services.opened", Executors.callable(() -> services.opened(session)));
    kmodule.requireCalendars(session);
  }

  /** Its "value" in data.json, or null. */
  public static Object bind(Manifest.Global global, Type declared, CompiledRules base, Zone zone) {
    if (global.value() == null || global.value().isNull()) {
      return null;
    }
    try {
      return new Binder(base, zone.id(), Map.of()).build(global.value(), declared);
    } catch (BadRecord e) {
      String what =
          "the \"value\" of the global `%s` is no %s: %s"
              .formatted(global.name(), declared.getTypeName(), e.getMessage());
      throw new RunFailure("global", what, "data.json", null, e);
    }
  }

  private Object value(Manifest.Global global, Class<?> type, Supplier<Object> given) {
    String what = "the global `" + global.name() + "`";
    Object value = ask(what, () -> services.global(global.name()));
    value = value != null ? value : given.get();
    value = value != null ? value : ask(what, () -> byDefault(global, type));
    if (!type.isInstance(value)) {
      throw new RunFailure(
          "global",
          what + (value == null ? " has no value" : " is a " + FactJson.typeName(value.getClass())),
          WHERE,
          "give it a \"value\" in data.json, or return a %s for %s from global(); to keep that in later bundles, copy the file to"
                  .formatted(FactJson.typeName(type), Json.quote(global.name()))
              + " java/cepplanner/app/ in the project");
    }
    return value;
  }

  private static <T> T ask(String what, Callable<T> supplier) {
    try {
      return supplier.call();
    } catch (Exception | LinkageError e) {
      throw new RunFailure("global", what + " failed: " + RunFailure.rootCause(e), WHERE, null, e);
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
      return (global.changed() || global.drain()) && !made.isInterface()
          ? made.getConstructor().newInstance()
          : null;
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
          return Muting.nothing(method);
        };
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }
}
