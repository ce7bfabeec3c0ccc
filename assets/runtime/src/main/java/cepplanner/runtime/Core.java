package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import cepplanner.runtime.Message.End;
import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Stamped;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** What one core of a machine runs: merges the readers' messages and drives its sessions. */
public final class Core {
  private final Job job;
  private final String bolt;
  private final String machine;
  private final Wire.Receiver receiver;
  private final Wire.Sender sink;
  private final Merge merge;
  private final Counts counts = new Counts();
  private final List<Session> sessions = new ArrayList<>();
  private boolean ended;

  /** Runs the sessions that the manifest gives to {@code bolt}. */
  public Core(Job job, String bolt, String machine, int core, Consumer<byte[]> toSink) {
    this.job = job;
    this.bolt = bolt;
    this.machine = machine;
    String name = "bolt " + bolt + " (core " + core + " of " + Json.quote(machine) + ")";
    receiver = new Wire.Receiver(name);
    sink = new Wire.Sender(name, toSink);
    merge = new Merge(job.readers());
    counts.received.put(machine, 0L);
  }

  /**
   * Takes a reader's message. It never throws: an engine would restart the worker, and that would
   * fail on the same event again. A failure goes to the sink, and later messages are dropped.
   */
  public void accept(byte[] bytes) {
    if (ended) {
      return;
    }
    try {
      if (sessions.isEmpty()) {
        openSessions();
      }
      Wire.Received received = receiver.receive(bytes);
      if (received.message() instanceof Stamped stamped) {
        merge.add(received.sender(), stamped);
      } else {
        merge.end(received.sender());
      }
      for (Stamped next; (next = merge.poll()) != null; ) {
        drive(next);
      }
      if (merge.finished()) {
        end(null);
      }
    } catch (RuntimeException | Error e) {
      end(e);
    }
  }

  private void openSessions() {
    for (PlannedSession planned : job.bundle().manifest().sessions()) {
      if (planned.bolt().equals(bolt)) {
        RuleBase base = job.bundle().part(planned, job.settings().off());
        Set<String> streams = Set.copyOf(planned.streams());
        sessions.add(new Session(job, base, streams, machine, counts, sink::send));
      }
    }
    if (sessions.isEmpty()) {
      String what = "the manifest has no session for the bolt " + bolt;
      throw new RunFailure("plan", what, "PlanTopology.java", "write the bundle again");
    }
  }

  private void drive(Stamped next) {
    if (next instanceof Event) {
      Counts.increment(counts.received, machine);
    }
    sessions.forEach(session -> session.accept(next));
  }

  private void end(Throwable failure) {
    ended = true;
    // The sessions go first: if memory has run out, the report needs theirs.
    sessions.forEach(Session::close);
    sessions.clear();
    sink.send(new End(counts, failure == null ? null : RunFailure.describe(failure)));
  }
}
