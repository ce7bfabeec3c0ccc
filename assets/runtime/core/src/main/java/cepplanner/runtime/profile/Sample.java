package cepplanner.runtime.profile;

import cepplanner.runtime.binding.FlatRecord;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.metrics.FieldValues;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.file.FileInput;
import cepplanner.runtime.task.ReaderTask;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Progress;
import cepplanner.runtime.transport.Message.Rejected;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The first events of a job's files, kept in memory as the batches that each rules task would get.
 */
public final class Sample {
  final Map<String, List<byte[]>> batches = new LinkedHashMap<>();

  /** By stream. */
  final Map<String, FieldValues> values = new HashMap<>();

  /** Of the reading alone. */
  public final RunResult result = new RunResult();

  private final Job job;

  /** The files hold more events. */
  private boolean cut;

  public Sample(Job job, long mostEvents) {
    this.job = job;
    long messages = survey(mostEvents);
    Map<String, List<String>> streams = job.bundle().manifest().edges();
    streams.keySet().forEach(task -> batches.put(task, new ArrayList<>()));
    ReaderTask reader =
        new ReaderTask(job, 0, streams, (task, batch) -> batches.get(task).add(batch), this::note);
    while (reader.step() != ReaderTask.Step.ENDED) {
      if (--messages == 0 && cut) {
        reader.end();
      }
    }
  }

  public boolean isCut() {
    return cut;
  }

  /** Notes the values of the events that the sample will have, and counts its messages. */
  private long survey(long mostEvents) {
    SourceContext context = job.sourceContext(new TaskMetrics(), rejected -> {});
    long messages = 0;
    long events = 0;
    try (FileInput input = new FileInput(job.files(), job.start(), context)) {
      for (Stamped next; (next = input.next()) != null; messages++) {
        if (next instanceof Event event) {
          if (event.stamp() != Event.REFERENCE && events++ == mostEvents) {
            cut = true;
            break;
          }
          if (!event.deletes()) {
            String time = context.types().get(event.stream()).timeField();
            values
                .computeIfAbsent(event.stream(), stream -> new FieldValues(time))
                .add(FactJson.plain().tree(FlatRecord.objectOf(event.fact())));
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
        result.reject(record);
        job.board().rejected(record.stream());
      } else if (next instanceof Progress progress) {
        result.counts = progress.counts();
        result.failure = progress.counts().failure;
        job.board().reported(progress.counts());
      }
    }
  }
}
