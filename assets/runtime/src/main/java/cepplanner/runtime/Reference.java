package cepplanner.runtime;

import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Heartbeat;
import cepplanner.runtime.Message.Progress;
import cepplanner.runtime.Message.Stamped;
import cepplanner.runtime.stats.Counts;
import cepplanner.runtime.stats.Meter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The one engine that every plan must equal: for each rule base, a session with the rules as
 * written.
 */
final class Reference {
  static final String MACHINE = "single";

  private Reference() {}

  static Outcome run(Job job) {
    job.board()
        .replaceMachines(
            MACHINE,
            job.bundle().manifest().streams().stream().map(Manifest.Stream::name).toList());
    job.bundle().compileWhole();
    Sink sink = new Sink(job, 2, problem -> {});
    Counts read = new Counts();
    read.name = "reader 0";
    Counts driven = new Counts();
    driven.name = MACHINE;
    driven.machine = MACHINE;
    Set<String> streams = new HashSet<>();
    List<Session> sessions = new ArrayList<>();
    try (Feed feed =
        new Feed(job.files(), job.start(), Source.Context.of(job, read, sink::accept))) {
      for (Ruleset ruleset : job.bundle().rulesets()) {
        Manifest manifest = job.bundle().manifest();
        List<String> own = List.copyOf(streamsRead(manifest, ruleset));
        List<Manifest.Hook> hooks =
            manifest.hooks().stream()
                .filter(hook -> hook.base().equals(ruleset.base.name()))
                .toList();
        streams.addAll(own);
        sessions.add(
            Session.of(
                new Seat(
                    job,
                    ruleset,
                    ruleset.whole(),
                    own,
                    hooks,
                    null,
                    new Muting(job.settings()),
                    driven,
                    sink::accept,
                    session -> {})));
      }
      Meter meter = new Meter();
      for (Stamped next; (next = feed.next()) != null; ) {
        if (next instanceof Event event && streams.contains(event.stream())) {
          Core.count(event, driven);
        }
        long began = System.nanoTime();
        for (Session session : sessions) {
          session.accept(next);
        }
        driven.sessionNanos += System.nanoTime() - began;
      }
      sessions.forEach(each -> each.accept(new Heartbeat(Math.max(job.start(), read.lastStamp))));
      driven.firstStamp = read.firstStamp;
      driven.lastStamp = read.lastStamp;
      driven.facts = sessions.stream().mapToLong(Session::facts).sum();
      meter.read(driven);
    } catch (RunFailure e) {
      driven.failure = e.getMessage();
    } finally {
      sessions.forEach(Session::close);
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
  private static Set<String> streamsRead(Manifest manifest, Ruleset ruleset) {
    Set<Pins.Input> matched = new HashSet<>();
    ruleset.pins().expiry().forEach(pin -> matched.add(pin.input()));
    Set<String> streams = new HashSet<>();
    StreamTypes types = StreamTypes.of(manifest, ruleset.base, ruleset.whole());
    Subtypes subtypes = new Subtypes(ruleset, types);
    for (StreamType type : types.all()) {
      if (!Collections.disjoint(matched, subtypes.inputs(type).keySet())
          || subtypes.mayHaveOthers(type)) {
        streams.add(type.name());
      }
    }
    ruleset.sessions().forEach(session -> streams.addAll(session.streams()));
    return streams;
  }
}
