package cepplanner.runtime;

import cepplanner.runtime.Message.End;
import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Heartbeat;
import cepplanner.runtime.Message.Stamped;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** The one engine that every plan must equal: a session with the user's rules as written. */
final class Reference {
  static final String MACHINE = "single";

  private Reference() {}

  static Outcome run(Job job) {
    Sink sink = new Sink(job, 1);
    Counts counts = new Counts();
    RuleBase base = job.bundle().whole();
    Set<String> streams = streamsRead(job.bundle());
    String failure = null;
    try (Session session = new Session(job, base, streams, MACHINE, counts, sink::accept);
        Feed feed = new Feed(job, job.files(), counts, sink::accept)) {
      for (Stamped next; (next = feed.next()) != null; ) {
        if (next instanceof Event event && streams.contains(event.stream())) {
          Counts.increment(counts.received, MACHINE);
        }
        session.accept(next);
      }
      session.accept(new Heartbeat(Math.max(job.start(), counts.lastStamp)));
    } catch (RunFailure e) {
      failure = e.getMessage();
    }
    sink.accept(new End(counts, failure));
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
