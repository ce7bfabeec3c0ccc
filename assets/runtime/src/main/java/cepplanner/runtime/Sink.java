package cepplanner.runtime;

import cepplanner.runtime.Message.Detection;
import cepplanner.runtime.Message.End;
import cepplanner.runtime.Message.Rejected;
import cepplanner.runtime.Message.Violation;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;

/** Writes a run's files, and knows when the run is over: all senders have ended, or one failed. */
public final class Sink {
  static final String DETECTIONS = "detections.jsonl";
  static final String REJECTED = "rejected.jsonl";
  static final String STATS = "stats.json";
  static final List<String> FILES = List.of(DETECTIONS, REJECTED, STATS);
  private static final int REJECTED_SHOWN = 3;

  private final Job job;
  private final Wire.Receiver receiver = new Wire.Receiver("the sink");
  private final Outcome outcome = new Outcome();
  private int senders;
  private OutputStream detections;
  private OutputStream rejected;
  private boolean finished;

  /** Waits for that many readers and bolts. */
  public Sink(Job job, int senders) {
    this.job = job;
    this.senders = senders;
  }

  /** Takes a reader's or a bolt's message. It never throws: a failure finishes the run. */
  public void accept(byte[] bytes) {
    try {
      if (!finished) {
        accept(receiver.receive(bytes).message());
      }
    } catch (RuntimeException | Error e) {
      finish(RunFailure.describe(e));
    }
  }

  /** How the run went, or null while it goes on. */
  public Outcome outcome() {
    return finished ? outcome : null;
  }

  void accept(Message message) {
    try {
      open();
      if (message instanceof Detection detection) {
        outcome.detections++;
        writeLine(detections, detection.json());
      } else if (message instanceof Rejected record) {
        if (outcome.rejected++ < REJECTED_SHOWN) {
          outcome.firstRejected.add(record);
        }
        writeLine(rejected, Json.bytes(record));
      } else if (message instanceof Violation violation) {
        outcome.violations.add(violation);
      } else if (message instanceof End end) {
        outcome.counts.add(end.counts());
        if (--senders == 0 || end.failure() != null) {
          finish(end.failure());
        }
      }
    } catch (IOException e) {
      throw RunFailure.io("write to", job.out(), e);
    }
  }

  private void open() throws IOException {
    if (rejected == null) {
      Files.createDirectories(job.out());
      // An earlier run's figures must not pass for those of a run that is cut off.
      Files.deleteIfExists(job.out().resolve(STATS));
      detections = new BufferedOutputStream(Files.newOutputStream(job.out().resolve(DETECTIONS)));
      rejected = new BufferedOutputStream(Files.newOutputStream(job.out().resolve(REJECTED)));
    }
  }

  private static void writeLine(OutputStream file, byte[] json) throws IOException {
    file.write(json);
    file.write('\n');
  }

  void finish(String failure) {
    finished = true;
    outcome.failure = failure;
    try {
      open();
      detections.close();
      rejected.close();
      Files.writeString(job.out().resolve(STATS), Stats.of(job, outcome).toPrettyString() + "\n");
    } catch (IOException e) {
      outcome.failure =
          failure != null ? failure : RunFailure.io("write to", job.out(), e).getMessage();
    }
  }
}
