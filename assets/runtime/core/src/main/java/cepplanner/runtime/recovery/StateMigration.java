package cepplanner.runtime.recovery;

import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.routing.Router;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.store.Checkpoints;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Makes a new plan's sessions from the checkpoints that the old plan's tasks have left. */
final class StateMigration {
  private final Bundle bundle;
  private final StateStore store;
  private final HandoverPoint point;

  /** By the old task. */
  private final Map<String, Map<String, byte[]>> checkpoints = new HashMap<>();

  StateMigration(Bundle bundle, StateStore store, HandoverPoint point) {
    this.bundle = bundle;
    this.store = store;
    this.point = point;
  }

  private Map<String, byte[]> checkpoint(RunMetadata.SessionInfo old) {
    StateKey key = StateKey.OLD_TASK_CHECKPOINT.of(old.bolt());
    return checkpoints.computeIfAbsent(
        old.bolt(),
        task -> DurableSessions.orFail(store.place(key), () -> Checkpoints.read(store, key)));
  }

  /** Whether a session that has been driven to this stamp has yet to get all that it inherits. */
  boolean isAhead(PlannedSession planned, long stamp) {
    return stamp < point.since().getOrDefault(planned.id(), point.stamp());
  }

  boolean keeps(PlannedSession planned) {
    return point.kept().containsKey(planned.id());
  }

  DurableSession session(SessionContext context, PlannedSession planned) {
    RunMetadata.SessionInfo old = point.kept().get(planned.id());
    if (old != null) {
      DurableSession kept =
          DurableSessions.orFail(
              "the session " + old.id(),
              () ->
                  DurableSession.restore(
                      context, planned, checkpoint(old), old.id(), point.stamp() - 1));
      kept.inherit(point.stamp(), planned.streams(), List.of());
      return kept;
    }
    long since = point.since().get(planned.id());
    DurableSession warming = DurableSession.empty(context, planned);
    warming.inherit(since, point.inherited(), standing(context, planned, since));
    return warming;
  }

  /** Those that have not changed since; the others come with the replay. */
  private List<Event> standing(SessionContext context, PlannedSession planned, long since) {
    List<Manifest.Stream> wanted =
        context.streamSpecs().stream()
            .filter(each -> point.inherited().contains(each.name()))
            .toList();
    if (wanted.isEmpty()) {
      return List.of();
    }
    TreeSet<Event> all = new TreeSet<>(Stamped.ORDER);
    for (RunMetadata.SessionInfo old : point.old()) {
      ReplayLog log = new ReplayLog(wanted, -1);
      DurableSession.events(checkpoint(old), old.id()).forEach(log::add);
      all.addAll(log.events());
    }
    StreamTypes types = new StreamTypes(bundle);
    Router router = new Router(context.manifest(), types);
    int index = context.manifest().sessions().indexOf(planned);
    List<Event> own = new ArrayList<>();
    for (Event event : all) {
      if (event.stamp() < since
          && Arrays.binarySearch(router.sessions(built(event, types)), index) >= 0) {
        own.add(event);
      }
    }
    return own;
  }

  private static Event built(Event event, StreamTypes types) {
    try {
      return event.with(types.get(event.stream()).newFact(event.fields()));
    } catch (BadRecord e) {
      String what = "a standing record does not fit its new class: " + e.getMessage();
      throw new RunFailure("handover", what, event.place(), null, e);
    }
  }
}
