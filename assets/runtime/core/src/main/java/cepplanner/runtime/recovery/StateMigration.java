package cepplanner.runtime.recovery;

import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.routing.Router;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.store.CheckpointFiles;
import cepplanner.runtime.store.HandoverBarrier;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Makes a new plan's sessions from the snapshots that the old plan's bolts have left. */
final class StateMigration {
  private final Job job;
  private final HandoverPoint seed;

  /** By the old bolt. */
  private final Map<String, Map<String, byte[]>> snapshots = new HashMap<>();

  StateMigration(Job job, HandoverPoint seed) {
    this.job = job;
    this.seed = seed;
  }

  private Map<String, byte[]> snapshot(RunMetadata.Part old) throws IOException {
    if (!snapshots.containsKey(old.bolt())) {
      snapshots.put(
          old.bolt(),
          CheckpointFiles.read(job.state().step(old.bolt() + HandoverBarrier.SNAPSHOT)));
    }
    return snapshots.get(old.bolt());
  }

  DurableSession session(SessionContext seat, PlannedSession planned) throws IOException {
    RunMetadata.Part old = seed.kept().get(planned.id());
    if (old != null) {
      DurableSession kept =
          DurableSession.restore(seat, planned, snapshot(old), old.id(), seed.stamp() - 1);
      kept.inherit(seed.stamp(), planned.streams(), List.of());
      return kept;
    }
    long since = seed.since().get(planned.id());
    DurableSession warming = DurableSession.empty(seat, planned);
    warming.inherit(since, seed.inherited(), standing(seat, planned, since));
    return warming;
  }

  /** Those that have not changed since; the others come with the replay. */
  private List<Event> standing(SessionContext seat, PlannedSession planned, long since)
      throws IOException {
    List<Manifest.Stream> wanted =
        seat.streamSpecs().stream().filter(each -> seed.inherited().contains(each.name())).toList();
    if (wanted.isEmpty()) {
      return List.of();
    }
    TreeSet<Event> all = new TreeSet<>(Stamped.ORDER);
    for (RunMetadata.Part old : seed.old()) {
      ReplayLog journal = new ReplayLog(wanted, -1);
      DurableSession.events(snapshot(old), old.id()).forEach(journal::add);
      all.addAll(journal.events());
    }
    StreamTypes types = new StreamTypes(job.bundle());
    Router router = new Router(seat.manifest(), types);
    int index = seat.manifest().sessions().indexOf(planned);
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
      Object fact = types.get(event.stream()).newFact(event.fields());
      return new Event(
          event.stamp(),
          event.source(),
          event.position(),
          event.line(),
          event.stream(),
          event.key(),
          event.late(),
          event.fields(),
          fact,
          null);
    } catch (BadRecord e) {
      throw new RunFailure(
          "handover",
          "a standing record does not fit its new class: " + e.getMessage(),
          event.place(),
          null);
    }
  }
}
