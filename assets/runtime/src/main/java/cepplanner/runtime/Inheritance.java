package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Stamped;
import cepplanner.runtime.state.RunRecord;
import cepplanner.runtime.state.Seed;
import cepplanner.runtime.state.Snapshots;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Makes a new plan's sessions from the snapshots that the old plan's bolts have left. */
final class Inheritance {
  private final Job job;
  private final Seed seed;

  /** By the old bolt. */
  private final Map<String, Map<String, byte[]>> snapshots = new HashMap<>();

  Inheritance(Job job, Seed seed) {
    this.job = job;
    this.seed = seed;
  }

  private Map<String, byte[]> snapshot(RunRecord.Part old) throws IOException {
    if (!snapshots.containsKey(old.bolt())) {
      snapshots.put(old.bolt(), Snapshots.read(job.state().step(old.bolt() + Gate.SNAPSHOT)));
    }
    return snapshots.get(old.bolt());
  }

  DurableSession session(Seat seat, PlannedSession planned) throws IOException {
    RunRecord.Part old = seed.kept().get(planned.id());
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
  private List<Event> standing(Seat seat, PlannedSession planned, long since) throws IOException {
    List<Manifest.Stream> wanted =
        seat.streamSpecs().stream().filter(each -> seed.inherited().contains(each.name())).toList();
    if (wanted.isEmpty()) {
      return List.of();
    }
    TreeSet<Event> all = new TreeSet<>(Stamped.ORDER);
    for (RunRecord.Part old : seed.old()) {
      Journal journal = new Journal(wanted, -1);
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
