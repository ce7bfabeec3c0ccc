package cepplanner.runtime.session;

import cepplanner.runtime.json.FactJson.Origin;
import cepplanner.runtime.manifest.Manifest;
import java.util.List;

/** Knows which record or firing each fact of a session comes from, and which rule is running. */
final class Provenance {
  final DetectionIds ids = new DetectionIds();

  /** Weak, since Drools does not say when it drops an expired event. */
  final FactNotes<Origin> origins = new FactNotes<>();

  /** For a fact that a rule made, a hash of that firing: two shards must not give out one id. */
  final FactNotes<Long> lineages = new FactNotes<>();

  /** Sets this session's ids apart from those of others at the same time. */
  String scope = "";

  /** The rule whose consequence is running or has thrown, or null. */
  Manifest.Rule rule;

  /** What sets that rule's firing apart, but for its occurrence. */
  String identity;

  /** The hook that is running, as a rule; or null. */
  private Manifest.Rule hook;

  private final StringBuilder text = new StringBuilder();

  /** Until it ends, its writes count as those of a rule of this name. */
  void beginHook(Manifest.Rule named, long time) {
    hook = named;
    resumeHook(time);
  }

  void endHook() {
    hook = null;
    rule = null;
  }

  /** A hook may fire rules itself. */
  void resumeHook(long time) {
    rule = hook;
    if (hook != null) {
      identity = identityOf(hook, time, List.of());
    }
  }

  boolean inHook() {
    return hook != null && rule == hook;
  }

  /** Made only of what every plan agrees on: never of Drools' handles or of computed values. */
  String identityOf(Manifest.Rule fired, long time, List<Object> facts) {
    text.setLength(0);
    text.append(fired.name()).append('\0').append(time).append(scope);
    for (Object fact : facts) {
      Origin origin = origins.get(fact);
      Long lineage = origin == null ? lineages.get(fact) : null;
      if (origin != null) {
        text.append('\0').append(origin.stream()).append('\0').append(origin.source());
        text.append('\0').append(origin.line());
      } else if (lineage != null) {
        text.append('\0').append(lineage.longValue());
      }
    }
    return text.toString();
  }
}
