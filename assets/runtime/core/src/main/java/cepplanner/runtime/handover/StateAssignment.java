package cepplanner.runtime.handover;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.recovery.Acknowledgements;
import cepplanner.runtime.recovery.Fingerprints;
import cepplanner.runtime.recovery.StateDependencies;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.store.Generation;
import cepplanner.runtime.store.HandoverBarrier;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.OffsetHistory;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.RunMetadata.Part;
import cepplanner.runtime.store.SourceOffset;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Works out how each session of a new plan comes by its state. */
final class StateAssignment {
  private static final int RULES_SHOWN = 5;

  /**
   * @param kept the old session that it goes on from, or null
   * @param horizon otherwise, how many milliseconds it replays
   * @param losses why that is not enough for rules that ran before
   */
  private record Fate(Part kept, long horizon, List<String> losses) {}

  private final Job job;
  private final Generation old;
  private final RunMetadata before;
  private final List<String> inherited;

  /** The old sessions whose bolts have not failed. */
  private final List<Part> sound;

  private final Map<PlannedSession, Fate> fates = new LinkedHashMap<>();

  /** By source, the first offset that the broker still has. */
  private final Map<String, Long> oldest = new HashMap<>();

  StateAssignment(Job job, Generation old, RunMetadata before, RunMetadata after) {
    this.job = job;
    this.old = old;
    this.before = before;
    Manifest manifest = job.bundle().manifest();
    sound =
        before.sessions().stream()
            .filter(part -> !Files.exists(HandoverBarrier.failed(old, part.bolt())))
            .toList();
    boolean whole = sound.size() == before.sessions().size();
    // What a failed bolt alone had of a reference stream can be read again.
    inherited =
        manifest.streams().stream()
            .filter(each -> whole || each.kind() == Manifest.Kind.LATEST || each.live())
            .filter(each -> before.standing().contains(Fingerprints.ofStream(each)))
            .map(Manifest.Stream::name)
            .toList();
    if (job.live() != null) {
      try (Broker.Reading broker = job.live().broker().read()) {
        broker
            .beginnings(job.live().ofEvents().stream().map(Span::partition).toList())
            .forEach((partition, offset) -> oldest.put(partition.name(), offset));
      }
    }
    long now =
        Acknowledgements.Stored.in(old).bolts().values().stream()
            .mapToLong(Acknowledgements.Receipt::settled)
            .reduce(job.start(), Math::max);
    Set<String> running = new HashSet<>();
    before.sessions().forEach(part -> running.addAll(part.rules()));
    for (int index = 0; index < after.sessions().size(); index++) {
      PlannedSession session = manifest.sessions().get(index);
      String fingerprint = after.sessions().get(index).fingerprint();
      Part twin =
          sound.stream()
              .filter(each -> each.fingerprint().equals(fingerprint))
              .findFirst()
              .orElse(null);
      fates.put(
          session,
          twin != null
              ? new Fate(twin, 0, session.unsaved().stream().map(Manifest.Reason::text).toList())
              : warming(session, now, running));
    }
  }

  private Fate warming(PlannedSession session, long now, Set<String> running) {
    long horizon =
        session.history() == null
            ? 0
            : StateDependencies.horizon(job.bundle().ruleBase(session.base()), session);
    List<String> losses = new ArrayList<>();
    if (session.history() == null) {
      session.unbounded().forEach(each -> losses.add(each.text()));
      if (losses.isEmpty()) {
        losses.add("its state can depend on events of any age");
      }
    }
    for (Span span : job.live() == null ? List.<Span>of() : job.live().ofEvents()) {
      String source = span.partition().name();
      if (horizon > 0 && reads(session, source) && !isStillHeld(span, now - horizon)) {
        losses.add("Kafka no longer has the last " + show(horizon) + " of " + source);
        horizon = 0;
      }
    }
    for (Manifest.Stream stream : job.bundle().manifest().streams()) {
      boolean changes = stream.kind() == Manifest.Kind.LATEST || stream.live();
      boolean wasRead = before.streams().contains(stream.name());
      if (changes
          && wasRead
          && session.streams().contains(stream.name())
          && !inherited.contains(stream.name())) {
        losses.add(
            "the settings of the stream "
                + Json.quote(stream.name())
                + " have changed, so its facts are not passed on");
      }
    }
    before.sessions().stream()
        .filter(
            part -> !sound.contains(part) && !Collections.disjoint(part.rules(), session.rules()))
        .forEach(
            part ->
                losses.add(
                    "the bolt "
                        + part.bolt()
                        + " has failed, so what its rules have missed since is not reported"));
    // Rules that are new have nothing to lose.
    return new Fate(
        null, horizon, Collections.disjoint(running, session.rules()) ? List.of() : losses);
  }

  /** Whether the broker has all of a partition that a replay from this stamp on needs. */
  private boolean isStillHeld(Span span, long stamp) {
    String source = span.partition().name();
    SourceOffset cursor = new OffsetHistory(old, source).before(stamp);
    return (cursor == null ? span.from() : cursor.place().offset()) >= oldest.get(source);
  }

  private boolean reads(PlannedSession session, String source) {
    return job.live() == null
        || job.live().spans().stream()
            .anyMatch(
                span ->
                    span.partition().name().equals(source)
                        && !Collections.disjoint(span.streams(), session.streams()));
  }

  private static String show(long millis) {
    return millis < 10_000
        ? millis + " ms"
        : millis < 600_000 ? millis / 1000 + " s" : millis / 60_000 + " min";
  }

  /** The old bolts that take part. */
  List<String> bolts() {
    return sound.stream().map(Part::bolt).distinct().toList();
  }

  /** About where the old plan's readers are. */
  long readUpTo() {
    return sources().stream()
        .flatMap(source -> new OffsetHistory(old, source).cursors().stream())
        .mapToLong(SourceOffset::stamp)
        .reduce(job.start(), Math::max);
  }

  private List<String> sources() {
    return job.live() == null
        ? job.files().stream().map(EventFile::name).toList()
        : job.live().ofEvents().stream().map(span -> span.partition().name()).toList();
  }

  boolean losesState() {
    return fates.values().stream().anyMatch(fate -> !fate.losses().isEmpty());
  }

  void print(PrintWriter out) {
    fates.forEach(
        (session, fate) -> {
          List<String> names =
              session.rules().stream().limit(RULES_SHOWN).map(Json::quote).toList();
          int more = session.rules().size() - names.size();
          String how = "warms up by replaying " + show(fate.horizon());
          if (fate.kept() != null && !fate.losses().isEmpty()) {
            how = "keeps its facts, but not all its state";
          } else if (fate.kept() != null) {
            how =
                fate.kept().bolt().equals(session.bolt())
                    ? "keeps its state"
                    : "keeps its state, and moves from " + fate.kept().bolt();
          } else if (!fate.losses().isEmpty()) {
            how = "cannot be rebuilt";
          } else if (fate.horizon() == 0) {
            how =
                session.history() == null ? "is new, and starts empty" : "needs no earlier events";
          }
          out.printf(
              "%s on %s %s: %s%s%n",
              session.id(),
              Json.quote(session.machine()),
              how,
              String.join(", ", names),
              more > 0 ? " and " + more + " more" : "");
          fate.losses().forEach(loss -> out.println("  " + loss));
        });
  }

  /** Also gives the new plan the places in its sources from before `stamp`. */
  HandoverPoint seed(Generation next, long stamp) {
    Map<String, Part> kept = new HashMap<>();
    Map<String, Long> since = new HashMap<>();
    fates.forEach(
        (session, fate) -> {
          if (fate.kept() == null) {
            since.put(session.id(), stamp - 1 - fate.horizon());
          } else {
            kept.put(session.id(), fate.kept());
          }
        });
    Map<String, SourceOffset> cursors = new HashMap<>();
    List<Span> spans = job.live() == null ? List.of() : job.live().ofEvents();
    for (Span span : spans) {
      if (before.spans().stream()
          .noneMatch(known -> known.events() && known.partition().equals(span.partition()))) {
        String source = span.partition().name();
        boolean newTopic =
            before.spans().stream()
                .noneMatch(known -> known.partition().topic().equals(span.partition().topic()));
        // An absence rule that warmed up without this topic's past would raise false alarms.
        boolean replayed =
            newTopic
                && fates.keySet().stream()
                    .anyMatch(each -> fates.get(each).horizon() > 0 && reads(each, source));
        cursors.put(
            source,
            replayed
                ? SourceOffset.joining(span.beginning(), job.start())
                : SourceOffset.joining(span.from(), stamp));
      }
    }
    cursors.forEach((source, cursor) -> new OffsetHistory(next, source).add(cursor));
    for (String source : sources()) {
      OffsetHistory history = new OffsetHistory(old, source);
      long from =
          fates.keySet().stream()
              .filter(session -> reads(session, source))
              .mapToLong(session -> since.getOrDefault(session.id(), stamp))
              .reduce(stamp, Math::min);
      cursors.computeIfAbsent(source, name -> history.before(from));
      history.cursors().stream()
          .filter(each -> each.stamp() < stamp)
          .forEach(new OffsetHistory(next, source)::add);
    }
    return new HandoverPoint(stamp, cursors, kept, since, inherited, sound);
  }
}
