package cepplanner.runtime.bundle;

import cepplanner.runtime.config.Safeguard;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.manifest.Manifest.RuleFile;
import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One of a project's rule bases: the whole and the sessions' parts, each compiled at most once. */
public final class RuleBase {
  private record Variant(List<RuleFile> files, int core, boolean expiry, boolean loadOrder) {}

  public final Manifest.Base base;

  private final Bundle bundle;
  private final Map<RuleId, Manifest.Rule> rules = new HashMap<>();
  private final Map<Variant, CompiledRules> parts = new HashMap<>();
  private CompiledRules whole;
  private RuleBaseMetadata metadata;

  RuleBase(Bundle bundle, Manifest.Base base) {
    this.bundle = bundle;
    this.base = base;
    bundle.manifest().rules().stream()
        .filter(rule -> rule.base().equals(base.name()))
        .forEach(rule -> rules.put(rule.id(), rule));
  }

  public Manifest manifest() {
    return bundle.manifest();
  }

  public List<PlannedSession> sessions() {
    return bundle.manifest().sessions().stream()
        .filter(each -> each.base().equals(base.name()))
        .toList();
  }

  public Manifest.Rule rule(RuleId id) {
    Manifest.Rule rule = rules.get(id);
    if (rule == null) {
      String what = "the plan does not know the rule " + Json.quote(id.name());
      throw new RunFailure("plan", what, "package " + id.packageName(), "write the bundle again");
    }
    return rule;
  }

  /** The user's rules as written. */
  public synchronized CompiledRules whole() {
    if (whole == null) {
      whole =
          CompiledRules.compile(
              Bundle.classes(), base, bundle.texts(base.files()), List.of(), List.of());
    }
    return whole;
  }

  /**
   * One session's rules, with the metadata of the whole. Shards with the same rules share them, but
   * not across the cores of a machine, which would wait for each other in MVEL's expressions.
   */
  public synchronized CompiledRules part(PlannedSession session, Set<Safeguard> off) {
    Variant variant =
        new Variant(
            session.files(),
            session.core(),
            !off.contains(Safeguard.EXPIRY),
            !off.contains(Safeguard.LOAD_ORDER));
    CompiledRules part = parts.get(variant);
    if (part == null) {
      List<RuleId> order = variant.loadOrder() ? metadata().networkOrder() : List.of();
      part =
          CompiledRules.compile(
              Bundle.classes(), base, bundle.texts(session.files()), metadata().classes(), order);
      if (variant.expiry()) {
        part.applyExpiry(metadata());
      }
      if (variant.loadOrder()) {
        part.applyLoadOrder(metadata());
      }
      parts.put(variant, part);
    }
    return part;
  }

  /** The cheapest rule base that has the streams' classes: every session keeps all `declare`s. */
  public synchronized CompiledRules types() {
    return whole != null
        ? whole
        : smallest().map(each -> part(each, Set.of())).orElseGet(this::whole);
  }

  /** Takes in and expires the streams' events as any session does, and matches nothing. */
  public CompiledRules withoutRules() {
    List<RuleFile> files = smallest().map(PlannedSession::files).orElse(base.files());
    CompiledRules empty =
        CompiledRules.compile(
            Bundle.classes(), base, bundle.texts(files), metadata().classes(), null);
    bundle.manifest().streams().forEach(stream -> empty.addEntryPoint(stream.entryPoint()));
    empty.applyExpiry(metadata());
    return empty;
  }

  private Optional<PlannedSession> smallest() {
    return sessions().stream().min(Comparator.comparingInt(each -> each.rules().size()));
  }

  /** What the build stored, which spares a task compiling the whole rule base. */
  public synchronized RuleBaseMetadata metadata() {
    if (metadata == null) {
      metadata =
          Optional.ofNullable(bundle.storedMetadata(base.name()))
              .orElseGet(() -> whole().metadata());
    }
    return metadata;
  }
}
