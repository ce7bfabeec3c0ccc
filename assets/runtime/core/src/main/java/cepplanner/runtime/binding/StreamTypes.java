package cepplanner.runtime.binding;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.FieldUsage;
import cepplanner.runtime.manifest.Manifest;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.kie.api.definition.type.Timestamp;

/** Streams of the manifest, each with its class in one rule base. */
public final class StreamTypes {
  private final Map<String, StreamType> byName = new LinkedHashMap<>();
  private final Map<CompiledRules, Binder> binders = new HashMap<>();
  private final ZoneId zone;
  private final Map<String, FieldUsage> reads;

  /** Null for those of a session, which reads no files. */
  private final Manifest manifest;

  /** All of them, for reading: each in the first rule base that has its class. */
  public StreamTypes(Bundle bundle) {
    manifest = bundle.manifest();
    zone = bundle.manifest().zone().id();
    reads = bundle.manifest().reads();
    for (Manifest.Stream stream : bundle.manifest().streams()) {
      Stream<RuleBase> getting =
          bundle.ruleBases().stream().filter(each -> each.base.gets(stream.name()));
      add(
          stream,
          Stream.concat(getting, bundle.ruleBases().stream())
              .map(RuleBase::types)
              .filter(base -> base.findClass(stream.type()).isPresent())
              .findFirst()
              .orElseThrow(() -> unknown(stream)));
    }
  }

  /** Those that a session of this rule base gets. */
  public StreamTypes(List<Manifest.Stream> streams, CompiledRules base, ZoneId zone) {
    manifest = null;
    this.zone = zone;
    // Their records have been checked.
    reads = Map.of();
    streams.forEach(stream -> add(stream, base));
  }

  /** Those that the whole rule base can get. */
  public static StreamTypes of(Manifest manifest, Manifest.Base settings, CompiledRules base) {
    return new StreamTypes(
        manifest.streams().stream()
            .filter(each -> settings.gets(each.name()) && base.findClass(each.type()).isPresent())
            .toList(),
        base,
        manifest.zone().id());
  }

  private void add(Manifest.Stream stream, CompiledRules base) {
    Class<?> type = base.findClass(stream.type()).orElseThrow(() -> unknown(stream));
    Binder binder = binders.computeIfAbsent(base, own -> new Binder(own, zone, reads));
    // A batch's names are interned too, and so match without a look at their letters.
    byName.put(
        stream.name().intern(),
        new StreamType(stream, type, own -> timestampOf(own, base), binder));
  }

  /** Drools has not looked at a subclass that none of these rules names. */
  private static String timestampOf(Class<?> type, CompiledRules base) {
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
  public StreamType get(String name) {
    return byName.get(name);
  }

  public Manifest.Columns columns() {
    return manifest.columns();
  }

  /** The simple names of the types that rules insert and that are no streams. */
  public List<String> derived() {
    return manifest.derived();
  }

  public Collection<StreamType> all() {
    return byName.values();
  }
}
