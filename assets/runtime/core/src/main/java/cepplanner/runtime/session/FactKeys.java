package cepplanner.runtime.session;

import cepplanner.runtime.binding.KeyReader;
import cepplanner.runtime.bundle.UserCode;
import cepplanner.runtime.manifest.Manifest.KeyField;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the key of a handler's fact, by the real class of that fact. */
final class FactKeys {
  /** The reader is null if each fact is a key of its own. */
  record Key(KeyReader reader) {}

  private record Kind(String handler, String entryPoint, Class<?> type) {}

  private final Map<String, List<KeyField>> byHandler = new HashMap<>();
  private final Map<Kind, Optional<Key>> known = new HashMap<>();

  FactKeys(List<KeyField> fields) {
    for (KeyField each : fields) {
      byHandler.computeIfAbsent(each.handler(), name -> new ArrayList<>()).add(each);
    }
  }

  boolean covers(String handler) {
    return byHandler.containsKey(handler);
  }

  /** Empty for a fact that all keys share. */
  Optional<Key> of(String handler, String entryPoint, Object fact) {
    return known.computeIfAbsent(new Kind(handler, entryPoint, fact.getClass()), this::find);
  }

  /** That of the nearest class. */
  private Optional<Key> find(Kind kind) {
    return byHandler.getOrDefault(kind.handler(), List.of()).stream()
        .filter(each -> each.entryPoint() == null || each.entryPoint().equals(kind.entryPoint()))
        .filter(each -> distance(kind.type(), each) > 0)
        .min(Comparator.comparingInt(each -> distance(kind.type(), each)))
        .map(
            each ->
                each.field() == null
                    ? Optional.<KeyReader>empty()
                    : KeyReader.of(kind.type(), each.field()))
        .map(reader -> new Key(reader.orElse(null)));
  }

  /** How many of the class and its superclasses are of the field's type. */
  private static int distance(Class<?> type, KeyField field) {
    boolean isMeant = type != null && UserCode.nameAmong(type, List.of(field.type())) != null;
    return isMeant ? 1 + distance(type.getSuperclass(), field) : 0;
  }
}
