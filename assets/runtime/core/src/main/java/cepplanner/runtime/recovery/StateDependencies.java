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
    List<RunMetadata.Part> parts =
        manifest.sessions().stream()
            .map(
                each ->
                    new RunMetadata.Part(
                        each.id(), each.bolt(), fingerprint(bundle, each), each.rules()))
            .toList();
    LiveConfig live = job.live();
    Set<String> read = new HashSet<>();
    manifest.sessions().forEach(each -> read.addAll(each.streams()));
    return new RunMetadata(
        RunMetadata.FORMAT,
        Fingerprints.ofPlan(parts, manifest.streams(), live == null),
        job.start(),
        job.settings().lateness(),
        job.settings().notation(),
        job.readers(),
        live == null ? null : live.spans(),
        live == null ? null : live.endpoint(),
        topology,
        follows,
        parts,
        read.stream().sorted().toList(),
        manifest.streams().stream()
            .filter(each -> each.kind() != Manifest.Kind.EVENTS && read.contains(each.name()))
            .map(Fingerprints::ofStream)
            .toList());
  }

  /** Adds what only the build knows to the planner's: expiry, the rules' order, the classes. */
  private static String fingerprint(Bundle bundle, PlannedSession session) {
    RuleBase ruleset = bundle.ruleset(session.base());
    Set<RuleId> rules =
        new HashSet<>(
            rules(ruleset, session).stream().map(RuleBaseMetadata.RulePin::rule).toList());
    Set<RuleBaseMetadata.Input> inputs = reads(ruleset, session);
    for (StreamType type : StreamTypes.of(bundle.manifest(), ruleset.base, ruleset.types()).all()) {
      if (session.streams().contains(type.name())) {
        inputs.addAll(type.inputs());
      }
    }
    return Fingerprints.ofSession(
        session.fingerprint() != null ? session.fingerprint() : bundle.texts(session.files()),
        session.replay() ? horizon(ruleset, session) : -1,
        ruleset.pins().expiry().stream().filter(pin -> inputs.contains(pin.input())).toList(),
        rules(ruleset, session),
        ruleset.pins().networkOrder().stream().filter(rules::contains).toList(),
        inputs.stream()
            .map(RuleBaseMetadata.Input::type)
            .sorted()
            .<Class<?>>flatMap(name -> ruleset.types().findClass(name).stream())
            .toList());
  }

  private static List<RuleBaseMetadata.RulePin> rules(RuleBase ruleset, PlannedSession session) {
    Set<String> names = new HashSet<>(session.rules());
    return ruleset.pins().rules().stream()
        .filter(pin -> names.contains(ruleset.rule(pin.rule()).name()))
        .toList();
  }

  private static Set<RuleBaseMetadata.Input> reads(RuleBase ruleset, PlannedSession session) {
    Set<RuleBaseMetadata.Input> reads = new HashSet<>();
    rules(ruleset, session).forEach(pin -> reads.addAll(pin.reads()));
    return reads;
  }

  /** For a session with a bounded history. Drools may keep events longer than the planner saw. */
  public static long horizon(RuleBase ruleset, PlannedSession session) {
    Manifest.History history = session.history();
    if (history.millis() == 0) {
      return 0;
    }
    Set<RuleBaseMetadata.Input> reads = reads(ruleset, session);
    long longest =
        ruleset.pins().expiry().stream()
            .filter(pin -> reads.contains(pin.input()))
            .mapToLong(RuleBaseMetadata.Expiry::offset)
            .reduce(history.millis(), Math::max);
    return (long) Math.min(Long.MAX_VALUE / 4, (double) history.steps() * (longest + 1));
  }
}
