package cepplanner.runtime;

import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Progress;
import cepplanner.runtime.Message.Rejected;
import cepplanner.runtime.Message.Stamped;
import cepplanner.runtime.stats.Counts;
import cepplanner.runtime.stats.FieldValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The first events of a job's files, kept in memory as the batches that each bolt would get. */
final class Sample {
  final Map<String, List<byte[]>> batches = new LinkedHashMap<>();

  /** By stream. */
  final Map<String, FieldValues> values = new HashMap<>();

  /** Of the reading alone. */
  final Outcome outcome = new Outcome();

  private final Job job;

  /** The files hold more events. */
  private boolean cut;

  Sample(Job job, long mostEvents) {
    this.job = job;
    long messages = survey(mostEvents);
    Map<String, List<String>> streams = job.bundle().manifest().edges();
    streams.keySet().forEach(bolt -> batches.put(bolt, new ArrayList<>()));
    Reader reader =
        new Reader(job, 0, streams, (bolt, batch) -> batches.get(bolt).add(batch), this::note);
    while (reader.step() != Reader.Step.ENDED) {
      if (--messages == 0 && cut) {
        reader.end();
      }
    }
  }

  boolean isCut() {
    return cut;
  }

  /** Notes the values of the events that the sample will have, and counts its messages. */
  private long survey(long mostEvents) {
    Source.Context context = Source.Context.of(job, new Counts(), rejected -> {});
    long messages = 0;
    long events = 0;
    try (Feed feed = new Feed(job.files(), job.start(), context)) {
      for (Stamped next; (next = feed.next()) != null; messages++) {
        if (next instanceof Event event) {
          if (event.stamp() != Event.REFERENCE && events++ == mostEvents) {
            cut = true;
            break;
          }
          if (!event.deletes()) {
            String time = context.types().get(event.stream()).timeField();
            values
                .computeIfAbsent(event.stream(), stream -> new FieldValues(time))
                .add(FactJson.plain().tree(event.fact()));
          }
        }
      }
    }
    return messages;
  }

  private void note(byte[] bytes) {
    Batch batch = new Batch(bytes);
    for (Message next; (next = batch.next()) != null; ) {
      if (next instanceof Rejected record) {
        outcome.reject(record);
        job.board().rejected(record.stream());
      } else if (next instanceof Progress progress) {
        outcome.counts = progress.counts();
        outcome.failure = progress.counts().failure;
        job.board().reported(progress.counts());
      }
    }
  }
}
