package cepplanner.runtime.recovery;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import cepplanner.runtime.store.RunMetadata;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a session's state depends on: which other session can go on from it, and how far it reaches
 * back.
 */
public final class StateDependencies {
  private StateDependencies() {}

  public static RunMetadata describe(Job job, String topology, boolean follows) {
    Bundle bundle = job.bundle();
    Manifest manifest = bundle.manifest();
    List<RunMetadata.SessionInfo> sessions =
        manifest.sessions().stream().map(each -> describe(bundle, each)).toList();
    LiveConfig live = job.live();
    Set<String> read = new HashSet<>();
    manifest.sessions().forEach(each -> read.addAll(each.streams()));
    return new RunMetadata(
        RunMetadata.FORMAT,
        Fingerprints.ofPlan(sessions, manifest.streams(), live == null),
        job.start(),
        job.settings().lateness(),
        job.settings().notation(),
        job.readers(),
        live != null && live.spread(),
        live == null ? null : live.spans(),
        live == null ? null : live.endpoint(),
        topology,
        follows,
        sessions,
        read.stream().sorted().toList(),
        manifest.streams().stream()
            .filter(each -> each.kind() != Manifest.Kind.EVENTS && read.contains(each.name()))
            .map(Fingerprints::ofStream)
            .toList());
  }

  /** Adds what only the build knows to the planner's: expiry, the rules' order, the classes. */
  private static RunMetadata.SessionInfo describe(Bundle bundle, PlannedSession session) {
    RuleBase ruleBase = bundle.ruleBase(session.base());
    Set<RuleId> rules = new HashSet<>();
    rules(ruleBase, session).forEach(each -> rules.add(each.rule()));
    Set<RuleBaseMetadata.Input> inputs = reads(ruleBase, session);
    for (StreamType type :
        StreamTypes.of(bundle.manifest(), ruleBase.base, ruleBase.types()).all()) {
      if (session.streams().contains(type.name())) {
        inputs.addAll(type.inputs());
      }
    }
    List<Class<?>> classes =
        inputs.stream()
            .map(RuleBaseMetadata.Input::type)
            .sorted()
            .<Class<?>>flatMap(name -> ruleBase.types().findClass(name).stream())
            .toList();
    String fingerprint =
        Fingerprints.ofSession(
            session.fingerprint() != null ? session.fingerprint() : ruleBase.texts(session.files()),
            session.replay() ? horizon(ruleBase, session) : -1,
            ruleBase.metadata().expiry().stream()
                .filter(each -> inputs.contains(each.input()))
                .toList(),
            rules(ruleBase, session),
            ruleBase.metadata().networkOrder().stream().filter(rules::contains).toList(),
            classes);
    return new RunMetadata.SessionInfo(
        session.id(), session.bolt(), fingerprint, session.rules(), Fingerprints.ofParts(classes));
  }

  private static List<RuleBaseMetadata.RuleInputs> rules(
      RuleBase ruleBase, PlannedSession session) {
    Set<String> names = new HashSet<>(session.rules());
    return ruleBase.metadata().rules().stream()
        .filter(each -> names.contains(ruleBase.rule(each.rule()).name()))
        .toList();
  }

  private static Set<RuleBaseMetadata.Input> reads(RuleBase ruleBase, PlannedSession session) {
    Set<RuleBaseMetadata.Input> reads = new HashSet<>();
    rules(ruleBase, session).forEach(each -> reads.addAll(each.reads()));
    return reads;
  }

  /** How far back a handover would replay for any of the bundle's rules. */
  public static long longestHorizon(Bundle bundle) {
    return bundle.manifest().sessions().stream()
        .mapToLong(
            each ->
                each.history() == null
                    ? absenceHorizon(bundle.ruleBase(each.base()), each)
                    : horizon(bundle.ruleBase(each.base()), each))
        .reduce(0, Math::max);
  }

  /** For a session with a bounded history. Drools may keep events longer than the planner saw. */
  public static long horizon(RuleBase ruleBase, PlannedSession session) {
    Manifest.History history = session.history();
    if (history.millis() == 0) {
      return 0;
    }
    Set<RuleBaseMetadata.Input> reads = reads(ruleBase, session);
    long longest =
        ruleBase.metadata().expiry().stream()
            .filter(each -> reads.contains(each.input()))
            .mapToLong(RuleBaseMetadata.Expiry::offset)
            .reduce(history.millis(), Math::max);
    return (long) Math.min(Long.MAX_VALUE / 4, (double) history.steps() * (longest + 1));
  }

  /**
   * For a session without a bounded history: the longest life of the events whose absence its rules
   * test, or 0. Without that much of the past, they would miss events that were there.
   */
  public static long absenceHorizon(RuleBase ruleBase, PlannedSession session) {
    Set<RuleBaseMetadata.Input> absent = new HashSet<>();
    rules(ruleBase, session).forEach(each -> absent.addAll(each.absent()));
    return ruleBase.metadata().expiry().stream()
        .filter(each -> absent.contains(each.input()))
        .mapToLong(RuleBaseMetadata.Expiry::offset)
        .reduce(0, Math::max);
  }
}
