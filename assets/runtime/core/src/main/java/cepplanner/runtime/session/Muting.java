package cepplanner.runtime.session;

import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.manifest.Manifest;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import javassist.util.proxy.ProxyFactory;
import javassist.util.proxy.ProxyObject;
import org.kie.api.time.SessionClock;
import org.objenesis.ObjenesisStd;

/** Keeps a session from calling its outputs while it repeats what they have been told. */
public final class Muting {
  private final boolean always;
  private final boolean ever;
  private SessionClock clock;
  private long before = Long.MIN_VALUE;

  public Muting(RunConfig settings) {
    always = settings.muted();
    ever = always || settings.recovers();
  }

  void follow(SessionClock followed) {
    clock = followed;
  }

  /** What the session detects before this time has been reported. */
  public void before(long time) {
    before = time;
  }

  /** Whether what the session detects now has been reported before. */
  boolean replays() {
    return before != Long.MIN_VALUE && clock != null && clock.getCurrentTime() < before;
  }

  boolean isOn() {
    return always || replays();
  }

  /**
   * Stands in for an output global. If rules use its results, only calls without one are dropped.
   */
  Object around(Manifest.Global global, Class<?> type, Object real) {
    if (!ever) {
      return real;
    }
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          boolean needed = global.resultUsed() && method.getReturnType() != void.class;
          if (isOn() && !needed && !isOfEveryObject(method)) {
            return nothing(method);
          }
          try {
            method.trySetAccessible();
            return method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return type.isInterface()
        ? Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler)
        : subclass(global, type, handler);
  }

  private static boolean isOfEveryObject(Method method) {
    return Arrays.stream(Object.class.getMethods())
        .anyMatch(
            each ->
                each.getName().equals(method.getName())
                    && Arrays.equals(each.getParameterTypes(), method.getParameterTypes()));
  }

  /** No rule uses the result, but a proxy may not return null for a primitive. */
  static Object nothing(Method method) {
    Class<?> result = method.getReturnType();
    return result == void.class ? null : Array.get(Array.newInstance(result, 1), 0);
  }

  /** It has no state of its own, so whatever it cannot override would go wrong. */
  private static Object subclass(Manifest.Global global, Class<?> type, InvocationHandler handler) {
    boolean closed =
        Modifier.isFinal(type.getModifiers())
            || type.isSealed()
            || Arrays.stream(type.getFields())
                .anyMatch(each -> !Modifier.isStatic(each.getModifiers()))
            || Arrays.stream(type.getMethods())
                .filter(each -> each.getDeclaringClass() != Object.class)
                .map(Method::getModifiers)
                .anyMatch(each -> Modifier.isFinal(each) && !Modifier.isStatic(each));
    if (closed) {
      throw new RunFailure(
          "global",
          "the output `%s` cannot be muted: %s is final, or has a final method or a public field"
              .formatted(global.name(), FactJson.typeName(type)),
          "data.json",
          "declare the global by an interface; or drop its \"role\", and ask cepplanner.runtime.Run.isReplaying() in it");
    }
    ProxyFactory factory = new ProxyFactory();
    factory.setSuperclass(type);
    factory.setFilter(method -> Modifier.isPublic(method.getModifiers()));
    Object proxy = new ObjenesisStd().newInstance(factory.createClass());
    ((ProxyObject) proxy)
        .setHandler((self, method, proceed, arguments) -> handler.invoke(self, method, arguments));
    return proxy;
  }
}
