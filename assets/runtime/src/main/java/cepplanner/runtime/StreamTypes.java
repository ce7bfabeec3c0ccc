package cepplanner.runtime;

import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.kie.api.definition.type.Timestamp;

/** Streams of the manifest, each with its class in one rule base. */
final class StreamTypes {
  private final Map<String, StreamType> byName = new LinkedHashMap<>();
  private final Map<RuleBase, Binder> binders = new HashMap<>();
  private final ZoneId zone;
  private final Map<String, Reads> reads;

  /** All of them, for reading: each in the first rule base that has its class. */
  StreamTypes(Bundle bundle) {
    zone = bundle.manifest().zone().id();
    reads = bundle.manifest().reads();
    for (Manifest.Stream stream : bundle.manifest().streams()) {
      Stream<Ruleset> getting =
          bundle.rulesets().stream().filter(each -> each.base.gets(stream.name()));
      add(
          stream,
          Stream.concat(getting, bundle.rulesets().stream())
              .map(Ruleset::types)
              .filter(base -> base.findClass(stream.type()).isPresent())
              .findFirst()
              .orElseThrow(() -> unknown(stream)));
    }
  }

  /** Those that a session of this rule base gets. */
  StreamTypes(List<Manifest.Stream> streams, RuleBase base, ZoneId zone) {
    this.zone = zone;
    // Their records have been checked.
    reads = Map.of();
    streams.forEach(stream -> add(stream, base));
  }

  /** Those that the whole rule base can get. */
  static StreamTypes of(Manifest manifest, Manifest.Base settings, RuleBase base) {
    return new StreamTypes(
        manifest.streams().stream()
            .filter(each -> settings.gets(each.name()) && base.findClass(each.type()).isPresent())
            .toList(),
        base,
        manifest.zone().id());
  }

  private void add(Manifest.Stream stream, RuleBase base) {
    Class<?> type = base.findClass(stream.type()).orElseThrow(() -> unknown(stream));
    Binder binder = binders.computeIfAbsent(base, own -> new Binder(own, zone, reads));
    byName.put(stream.name(), new StreamType(stream, type, own -> timestampOf(own, base), binder));
  }

  /** Drools has not looked at a subclass that none of these rules names. */
  private static String timestampOf(Class<?> type, RuleBase base) {
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      String declared = base.timestampField(each);
      Timestamp annotated = each.getDeclaredAnnotation(Timestamp.class);
      if (declared != null || annotated != null) {
        return declared == null ? annotated.value() : declared;
      }
    }
    return null;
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
