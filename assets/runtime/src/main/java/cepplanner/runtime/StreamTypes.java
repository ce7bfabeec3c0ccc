package cepplanner.runtime;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** The streams of the manifest, each with its class in one rule base. */
final class StreamTypes {
  private final Map<String, StreamType> byName = new LinkedHashMap<>();

  StreamTypes(Manifest manifest, RuleBase base) {
    Binder binder = new Binder(base);
    for (Manifest.Stream stream : manifest.streams()) {
      Class<?> type = base.findClass(stream.type()).orElseThrow(() -> unknown(stream));
      byName.put(stream.name(), new StreamType(stream, type, base.timestampField(type), binder));
    }
  }

  private static RunFailure unknown(Manifest.Stream stream) {
    return new RunFailure(
        "unknown-type",
        "the stream %s has the type %s, which is neither a class nor declared in DRL"
            .formatted(Json.quote(stream.name()), stream.type()),
        "data.json",
        "correct its \"type\", or add the class under java/, lib/ or \"dependencies\"");
  }

  /** The stream of that name, or null. */
  StreamType get(String name) {
    return byName.get(name);
  }

  Collection<StreamType> all() {
    return byName.values();
  }
}
