package cepplanner.runtime.verify;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.binding.Subtypes;
import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import cepplanner.runtime.metrics.TaskMeter;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.session.Muting;
import cepplanner.runtime.session.Session;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.session.SessionFactory;
import cepplanner.runtime.source.file.FileInput;
import cepplanner.runtime.task.RulesTask;
import cepplanner.runtime.task.SinkTask;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Progress;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Watermark;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The one engine that every plan must equal: for each rule base, a session with the rules as
 * written.
 */
public final class ReferenceRun {
  public static final String MACHINE = "single";

  private ReferenceRun() {}

  public static RunResult run(Job job) {
    Manifest manifest = job.bundle().manifest();
    job.board()
        .replaceMachines(MACHINE, manifest.streams().stream().map(Manifest.Stream::name).toList());
    job.bundle().compileWhole();
    SinkTask sink = new SinkTask(job, 2, problem -> {});
    Consumer<Message> toSink = message -> sink.accept(message, MACHINE);
    TaskMetrics read = new TaskMetrics();
    read.name = "reader 0";
    TaskMetrics driven = new TaskMetrics();
    driven.name = MACHINE;
    driven.machine = MACHINE;
    Set<String> streams = new HashSet<>();
    List<Session> sessions = new ArrayList<>();
    try (FileInput input =
        new FileInput(job.files(), job.start(), job.sourceContext(read, toSink::accept))) {
      for (RuleBase ruleBase : job.bundle().ruleBases()) {
        List<String> own = List.copyOf(streamsRead(manifest, ruleBase));
        List<Manifest.Hook> hooks =
            manifest.hooks().stream()
                .filter(hook -> hook.base().equals(ruleBase.base.name()))
                .toList();
        streams.addAll(own);
        sessions.add(
            SessionFactory.open(
                new SessionContext(
                    job,
                    ruleBase,
                    ruleBase.whole(),
                    own,
                    hooks,
                    null,
                    new Muting(job.settings()),
                    driven,
                    toSink,
                    session -> {})));
      }
      TaskMeter meter = new TaskMeter();
      for (Stamped next; (next = input.next()) != null; ) {
        if (next instanceof Event event && streams.contains(event.stream())) {
          RulesTask.count(event, driven);
        }
        long began = System.nanoTime();
        for (Session session : sessions) {
          session.accept(next);
        }
        driven.sessionNanos += System.nanoTime() - began;
      }
      sessions.forEach(each -> each.accept(new Watermark(Math.max(job.start(), read.lastStamp))));
      driven.firstStamp = read.firstStamp;
      driven.lastStamp = read.lastStamp;
      driven.facts = sessions.stream().mapToLong(Session::facts).sum();
      meter.read(driven);
    } catch (RunFailure e) {
      driven.failure = e.getMessage();
    } finally {
      sessions.forEach(Session::close);
    }
    for (TaskMetrics counts : List.of(read, driven)) {
      counts.state = TaskMetrics.State.ENDED;
      toSink.accept(new Progress(counts));
    }
    return sink.result();
  }

  /**
   * Events that nothing reads would stay in memory for ever. Drools says which those are, so a
   * stream that the plan forgot shows; the plan adds what only a consequence looks at.
   */
  private static Set<String> streamsRead(Manifest manifest, RuleBase ruleBase) {
    Set<RuleBaseMetadata.Input> matched = new HashSet<>();
    ruleBase.metadata().expiry().forEach(each -> matched.add(each.input()));
    Set<String> streams = new HashSet<>();
    StreamTypes types = StreamTypes.of(manifest, ruleBase.base, ruleBase.whole());
    Subtypes subtypes = new Subtypes(ruleBase, types);
    for (StreamType type : types.all()) {
      if (!Collections.disjoint(matched, subtypes.inputs(type).keySet())
          || subtypes.mayHaveOthers(type)) {
        streams.add(type.name());
      }
    }
    ruleBase.sessions().forEach(session -> streams.addAll(session.streams()));
    return streams;
  }
}
