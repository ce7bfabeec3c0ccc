package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import cepplanner.runtime.Manifest.RuleFile;
import cepplanner.runtime.Manifest.RuleId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One of a project's rule bases: the whole and the sessions' parts, each compiled at most once. */
final class Ruleset {
  private record Variant(List<RuleFile> files, int core, boolean expiry, boolean loadOrder) {}

  final Manifest.Base base;

  private final Bundle bundle;
  private final Map<RuleId, Manifest.Rule> rules = new HashMap<>();
  private final Map<Variant, RuleBase> parts = new HashMap<>();
  private RuleBase whole;
  private Pins pins;

  Ruleset(Bundle bundle, Manifest.Base base) {
    this.bundle = bundle;
    this.base = base;
    bundle.manifest().rules().stream()
        .filter(rule -> rule.base().equals(base.name()))
        .forEach(rule -> rules.put(rule.id(), rule));
  }

  List<PlannedSession> sessions() {
    return bundle.manifest().sessions().stream()
        .filter(each -> each.base().equals(base.name()))
        .toList();
  }

  Manifest.Rule rule(RuleId id) {
    Manifest.Rule rule = rules.get(id);
    if (rule == null) {
      String what = "the plan does not know the rule " + Json.quote(id.name());
      throw new RunFailure("plan", what, "package " + id.packageName(), "write the bundle again");
    }
    return rule;
  }

  /** The user's rules as written. */
  synchronized RuleBase whole() {
    if (whole == null) {
      whole = RuleBase.compile(base, bundle.texts(base.files()), List.of(), List.of());
    }
    return whole;
  }

  /**
   * One session's rules, pinned to the whole. Shards with the same rules share them, but not across
   * the cores of a machine, which would wait for each other in MVEL's expressions.
   */
  synchronized RuleBase part(PlannedSession session, Set<Safeguard> off) {
    Variant variant =
        new Variant(
            session.files(),
            session.core(),
            !off.contains(Safeguard.EXPIRY),
            !off.contains(Safeguard.LOAD_ORDER));
    RuleBase part = parts.get(variant);
    if (part == null) {
      List<RuleId> order = variant.loadOrder() ? pins().networkOrder() : List.of();
      part = RuleBase.compile(base, bundle.texts(session.files()), pins().classes(), order);
      if (variant.expiry()) {
        part.pinExpiry(pins());
      }
      if (variant.loadOrder()) {
        part.pinLoadOrder(pins());
      }
      parts.put(variant, part);
    }
    return part;
  }

  /** The cheapest rule base that has the streams' classes: every session keeps all `declare`s. */
  synchronized RuleBase types() {
    return whole != null
        ? whole
        : smallest().map(each -> part(each, Set.of())).orElseGet(this::whole);
  }

  /** Takes in and expires the streams' events as any session does, and matches nothing. */
  RuleBase withoutRules() {
    List<RuleFile> files = smallest().map(PlannedSession::files).orElse(base.files());
    RuleBase empty = RuleBase.compile(base, bundle.texts(files), pins().classes(), null);
    bundle.manifest().streams().forEach(stream -> empty.addEntryPoint(stream.entryPoint()));
    empty.pinExpiry(pins());
    return empty;
  }

  private Optional<PlannedSession> smallest() {
    return sessions().stream().min(Comparator.comparingInt(each -> each.rules().size()));
  }

  /** The pins that the build stored, which spares a bolt compiling the whole rule base. */
  synchronized Pins pins() {
    if (pins == null) {
      pins = Optional.ofNullable(bundle.storedPins(base.name())).orElseGet(() -> whole().pins());
    }
    return pins;
  }
}
