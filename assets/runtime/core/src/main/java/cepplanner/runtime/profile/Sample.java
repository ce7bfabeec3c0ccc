package cepplanner.runtime.profile;

import cepplanner.runtime.binding.FlatRecord;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.metrics.FieldValues;
import cepplanner.runtime.metrics.TaskMeter;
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
import java.util.function.BiConsumer;
import java.util.function.Consumer;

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
  private final long messages;

  /** The files hold more events. */
  private boolean cut;

  public Sample(Job job, long mostEvents) {
    this.job = job;
    messages = survey(mostEvents);
    job.bundle().manifest().edges().keySet().forEach(task -> batches.put(task, new ArrayList<>()));
    read((task, batch) -> batches.get(task).add(batch), this::note);
  }

  private void read(BiConsumer<String, byte[]> toRules, Consumer<byte[]> toSink) {
    ReaderTask reader = new ReaderTask(job, 0, job.bundle().manifest().edges(), toRules, toSink);
    for (long left = messages; reader.step() != ReaderTask.Step.ENDED; ) {
      if (--left == 0 && cut) {
        reader.end();
      }
    }
  }

  /** Reads it once more, and gives the CPU time that an event took. */
  double readingNanos() {
    TaskMeter meter = new TaskMeter();
    read((task, batch) -> {}, batch -> {});
    return meter.cpuNanos() / (double) Math.max(1, TaskMetrics.total(result.counts.events));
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
