package cepplanner.runtime;

import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Heartbeat;
import cepplanner.runtime.Message.Progress;
import cepplanner.runtime.Message.Stamped;
import cepplanner.runtime.stats.Counts;
import cepplanner.runtime.stats.Meter;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The one engine that every plan must equal: a session with the user's rules as written. */
final class Reference {
  static final String MACHINE = "single";

  private Reference() {}

  static Outcome run(Job job) {
    job.board()
        .replaceMachines(
            MACHINE,
            job.bundle().manifest().streams().stream().map(Manifest.Stream::name).toList());
    Sink sink = new Sink(job, 2, problem -> {});
    Counts read = new Counts();
    read.name = "reader 0";
    Counts driven = new Counts();
    driven.name = MACHINE;
    driven.machine = MACHINE;
    RuleBase base = job.bundle().whole();
    Set<String> streams = streamsRead(job.bundle());
    try (Session session = new Session(job, base, streams, null, MACHINE, driven, sink::accept);
        Feed feed =
            new Feed(job.files(), job.start(), Source.Context.of(job, read, sink::accept))) {
      Meter meter = new Meter();
      for (Stamped next; (next = feed.next()) != null; ) {
        if (next instanceof Event event && streams.contains(event.stream())) {
          Core.count(event, driven);
        }
        long began = System.nanoTime();
        session.accept(next);
        driven.sessionNanos += System.nanoTime() - began;
      }
      session.accept(new Heartbeat(Math.max(job.start(), read.lastStamp)));
      driven.firstStamp = read.firstStamp;
      driven.lastStamp = read.lastStamp;
      driven.facts = session.facts();
      meter.read(driven);
    } catch (RunFailure e) {
      driven.failure = e.getMessage();
    }
    for (Counts counts : List.of(read, driven)) {
      counts.state = Counts.State.ENDED;
      sink.accept(new Progress(counts));
    }
    return sink.outcome();
  }

  /**
   * Events that nothing reads would stay in memory for ever. Drools says which those are, so a
   * stream that the plan forgot shows; the plan adds what only a consequence looks at.
   */
  private static Set<String> streamsRead(Bundle bundle) {
    Set<Pins.Input> matched = new HashSet<>();
    bundle.pins().expiry().forEach(pin -> matched.add(pin.input()));
    Set<String> streams = new HashSet<>();
    for (StreamType type : new StreamTypes(bundle.manifest(), bundle.whole()).all()) {
      if (!Collections.disjoint(matched, type.inputs())) {
        streams.add(type.name());
      }
    }
    bundle.manifest().sessions().forEach(session -> streams.addAll(session.streams()));
    return streams;
  }
}
