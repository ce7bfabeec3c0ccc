package cepplanner.runtime.handover;

import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.recovery.Acknowledgements;
import cepplanner.runtime.recovery.Fingerprints;
import cepplanner.runtime.recovery.StateDependencies;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.OffsetHistory;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.RunMetadata.SessionInfo;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.WallClockLog;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Works out how each session of a new plan comes by its state. */
final class StateAssignment {
  private static final int RULES_SHOWN = 5;

  /**
   * @param kept the old session that it goes on from, or null
   * @param horizon otherwise, how many milliseconds it replays
   * @param losses why that is not enough for rules that ran before
   */
  private record Assignment(SessionInfo kept, long horizon, List<String> losses) {}

  private final Job job;
  private final StateStore old;
  private final RunMetadata before;
  private final List<String> inherited;

  /** The partitions that hold events; none in a run on files. */
  private final List<Span> spans;

  /** The old sessions whose tasks have not failed. */
  private final List<SessionInfo> sound;

  /** False for a run that has ended without a {@link StopPoint}. Then no session is sound. */
  private final boolean hasCheckpoints;

  private final Map<PlannedSession, Assignment> assignments = new LinkedHashMap<>();

  /** By source, the first offset that the broker still has. */
  private final Map<String, Long> oldest;

  StateAssignment(Job job, StoredState state, Map<String, Long> oldest, boolean hasCheckpoints) {
    this.job = job;
    this.hasCheckpoints = hasCheckpoints;
    this.oldest = oldest;
    old = state.current;
    before = state.run;
    spans = job.live() == null ? List.of() : job.live().ofEvents();
    Manifest manifest = job.bundle().manifest();
    sound = hasCheckpoints ? StopPoint.sound(state) : List.of();
    boolean whole = sound.size() == before.sessions().size();
    // What a failed task alone had of a reference stream can be read again.
    inherited =
        manifest.streams().stream()
            .filter(each -> hasCheckpoints)
            .filter(each -> whole || each.kind() == Manifest.Kind.LATEST || each.live())
            .filter(each -> before.standing().contains(Fingerprints.ofStream(each)))
            .map(Manifest.Stream::name)
            .toList();

    long now = Acknowledgements.Stored.in(old).settled().reduce(job.start(), Math::max);
    Set<String> running = new HashSet<>();
    before.sessions().forEach(earlier -> running.addAll(earlier.rules()));
    RunMetadata after = StateDependencies.describe(job, null, true);
    for (int index = 0; index < after.sessions().size(); index++) {
      PlannedSession session = manifest.sessions().get(index);
      SessionInfo twin =
          sound.stream().filter(after.sessions().get(index)::isLike).findFirst().orElse(null);
      assignments.put(
          session,
          twin != null
              ? new Assignment(
                  twin, 0, session.unsaved().stream().map(Manifest.Reason::text).toList())
              : warming(session, now, running));
    }
  }

  private Assignment warming(PlannedSession session, long now, Set<String> running) {
    long horizon = 0;
    List<String> losses = new ArrayList<>();
    if (session.history() != null) {
      horizon = StateDependencies.horizon(job.bundle().ruleBase(session.base()), session);
    } else if (session.unbounded().isEmpty()) {
      losses.add("its state can depend on events of any age");
    } else {
      session.unbounded().forEach(each -> losses.add(each.text()));
    }
    RuleBase ruleBase = job.bundle().ruleBase(session.base());
    long absences = StateDependencies.absenceHorizon(ruleBase, session);
    horizon = session.history() == null ? absences : horizon;
    // Rules that are new have nothing to lose, but they must not miss what they never saw.
    List<String> blind = new ArrayList<>();
    for (Span span : spans) {
      String source = span.partition().name();
      if (horizon > 0 && reads(session, source) && !isStillHeld(span, now - horizon)) {
        String loss = "Kafka no longer has the last " + show(horizon) + " of " + source;
        losses.add(loss);
        if (absences > 0) {
          blind.add(loss + ", so absences would be reported that are none");
        }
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
        String loss =
            (hasCheckpoints
                    ? "its settings have changed"
                    : "the run was not stopped at one time by ./run stop")
                + ", so the facts of the stream %s are not passed on";
        losses.add(loss.formatted(Json.quote(stream.name())));
      }
    }
    for (SessionInfo earlier : before.sessions()) {
      if (hasCheckpoints
          && !sound.contains(earlier)
          && !Collections.disjoint(earlier.rules(), session.rules())) {
        String loss = "the task %s has failed, so what its rules have missed since is not reported";
        losses.add(loss.formatted(earlier.bolt()));
      }
    }
    return new Assignment(
        null, horizon, Collections.disjoint(running, session.rules()) ? blind : losses);
  }

  /** Whether the broker has all of a partition that a replay from this stamp on needs. */
  private boolean isStillHeld(Span span, long stamp) {
    String source = span.partition().name();
    SourceOffset offset = new OffsetHistory(old, source).before(stamp);
    if (offset != null && !span.holds(offset.place().check())) {
      return false;
    }
    return (offset == null ? span.from() : offset.place().offset()) >= oldest.get(source);
  }

  private boolean reads(PlannedSession session, String source) {
    return job.live() == null
        || job.live().spans().stream()
            .filter(span -> span.partition().name().equals(source))
            .anyMatch(span -> !Collections.disjoint(span.streams(), session.streams()));
  }

  private static String show(long millis) {
    return millis < 10_000
        ? millis + " ms"
        : millis < 600_000 ? millis / 1000 + " s" : millis / 60_000 + " min";
  }

  /** The old rules tasks that take part. */
  List<String> oldTasks() {
    return StopPoint.tasks(sound);
  }

  /** The stamp before which every old task has reported all. */
  long reportedUpTo() {
    Acknowledgements.Stored stored = Acknowledgements.Stored.in(old);
    HandoverPoint first = old.read(StateKey.HANDOVER_POINT, HandoverPoint.class);
    long least =
        before.tasks().stream()
            .mapToLong(task -> stored.of(task).settled())
            .min()
            .orElse(Long.MIN_VALUE);
    return Math.max(least, first == null ? job.start() : first.stamp());
  }

  private List<String> sources() {
    return job.live() == null
        ? job.files().stream().map(EventFile::name).toList()
        : spans.stream().map(span -> span.partition().name()).toList();
  }

  boolean losesState() {
    return assignments.values().stream().anyMatch(assigned -> !assigned.losses().isEmpty());
  }

  void print(PrintWriter out) {
    for (PlannedSession session : assignments.keySet()) {
      Assignment assigned = assignments.get(session);
      List<String> names = session.rules().stream().limit(RULES_SHOWN).map(Json::quote).toList();
      int more = session.rules().size() - names.size();
      String rules = String.join(", ", names) + (more > 0 ? " and " + more + " more" : "");
      String machine = Json.quote(session.machine());
      out.printf("%s on %s %s: %s%n", session.id(), machine, describe(session, assigned), rules);
      assigned.losses().forEach(loss -> out.println("  " + loss));
    }
  }

  private static String describe(PlannedSession session, Assignment assigned) {
    if (!assigned.losses().isEmpty()) {
      return assigned.kept() == null
          ? "cannot be rebuilt"
          : "keeps its facts, but not all its state";
    } else if (assigned.kept() != null) {
      String from = assigned.kept().bolt();
      return "keeps its state" + (from.equals(session.bolt()) ? "" : ", and moves from " + from);
    } else if (assigned.horizon() == 0) {
      return session.history() == null ? "is new, and starts empty" : "needs no earlier events";
    }
    return "warms up by replaying " + show(assigned.horizon());
  }

  /**
   * Also gives the new plan the offsets in its sources from before `stamp`. `offsetAtStamp` gives
   * one before all events from then on.
   */
  HandoverPoint handoverPoint(StateStore next, long stamp, ToLongFunction<Span> offsetAtStamp) {
    Map<String, SessionInfo> kept = new HashMap<>();
    Map<String, Long> since = new HashMap<>();
    assignments.forEach(
        (session, assigned) -> {
          if (assigned.kept() == null) {
            since.put(session.id(), stamp - 1 - assigned.horizon());
          } else {
            kept.put(session.id(), assigned.kept());
          }
        });
    Map<String, SourceOffset> offsets = new HashMap<>();
    WallClockLog log = WallClockLog.of(old, 0, job.id());
    for (Span span : spans) {
      String source = span.partition().name();
      boolean wasRead =
          before.spans().stream()
                  .anyMatch(known -> known.events() && known.partition().equals(span.partition()))
              || !new OffsetHistory(old, source).stamps().isEmpty();
      Long joined = log.joined(source);
      if (joined != null && new OffsetHistory(old, source).before(joined + 1) == null) {
        // The old plan has found this partition by itself.
        new OffsetHistory(old, source).add(SourceOffset.joining(span.from(), joined));
      } else if (!wasRead) {
        boolean newTopic =
            before.spans().stream()
                .noneMatch(known -> known.partition().topic().equals(span.partition().topic()));
        // An absence rule that warmed up without this topic's past would raise false alarms.
        boolean replayed =
            newTopic
                && assignments.keySet().stream()
                    .anyMatch(each -> assignments.get(each).horizon() > 0 && reads(each, source));
        // Sessions pass over the events of a new topic that lie before their time.
        long first =
            !newTopic ? span.from() : replayed ? span.beginning() : offsetAtStamp.applyAsLong(span);
        offsets.put(source, SourceOffset.joining(first, newTopic ? job.start() : stamp));
      }
    }
    offsets.forEach((source, offset) -> new OffsetHistory(next, source).add(offset));
    for (String source : sources()) {
      OffsetHistory history = new OffsetHistory(old, source);
      long from =
          assignments.keySet().stream()
              .filter(session -> reads(session, source))
              .mapToLong(session -> since.getOrDefault(session.id(), stamp))
              .reduce(stamp, Math::min);
      offsets.computeIfAbsent(source, name -> history.before(from));
      history.copyTo(next, stamp);
    }
    return new HandoverPoint(stamp, offsets, kept, since, inherited, sound);
  }
}
