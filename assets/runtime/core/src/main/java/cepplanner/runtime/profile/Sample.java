package cepplanner.runtime.profile;

import cepplanner.runtime.binding.FlatRecord;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.manifest.Manifest;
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
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The first events of a job's files, kept in memory as the batches that each rules task would get.
 */
public final class Sample {
  /** Unless the user gives a number. */
  private static final long USUAL_EVENTS = 200_000;

  private static final int MOST_MULTIPLE = 5;

  final Map<String, List<byte[]>> batches = new LinkedHashMap<>();

  /** By stream. */
  final Map<String, FieldValues> values = new HashMap<>();

  /** Of the reading alone. */
  public final RunResult result = new RunResult();

  private final Job job;
  private final Lifetimes lifetimes;
  private final long messages;
  private long events;

  /** The files hold more events. */
  private boolean cut;

  /** With null for `mostEvents`, it takes more than usual to let more of them expire. */
  public Sample(Job job, Long mostEvents) {
    this.job = job;
    lifetimes = new Lifetimes(job.bundle());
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

  /** As a plan counts them: to each shard, and once to a task's other sessions together. */
  long deliveries() {
    Manifest manifest = job.bundle().manifest();
    IntFunction<String> shardOf =
        index -> {
          String id = manifest.sessions().get(index).id();
          return manifest.routing().shards().containsKey(id) ? id : "";
        };
    long deliveries = 0;
    for (byte[] bytes : batches.values().stream().flatMap(List::stream).toList()) {
      Batch batch = new Batch(bytes);
      for (Message next; (next = batch.next()) != null; ) {
        if (next instanceof Event event) {
          deliveries += IntStream.of(event.sessions()).mapToObj(shardOf).distinct().count();
        }
      }
    }
    return deliveries;
  }

  /** What the user should know of it. */
  public void describe(Consumer<String> notes) {
    if (cut) {
      notes.accept("using the first " + events + " events; --max-events sets that");
    }
    if (waiting() > Lifetimes.MOST_WAITING) {
      notes.accept(
          "the sample ends before a tenth of its events expire, so the loads are twice those"
              + " measured; a longer one would show what a long run costs");
    }
  }

  /** The share of its events that have not expired at its end. */
  double waiting() {
    return lifetimes.waitingAfter(1);
  }

  /** Call it when the usual number have been seen. */
  private long enoughEvents() {
    return USUAL_EVENTS * lifetimes.enoughSpans(MOST_MULTIPLE);
  }

  /** Notes the values of the events that the sample will have, and counts its messages. */
  private long survey(Long given) {
    SourceContext context = job.sourceContext(new TaskMetrics(), rejected -> {});
    long messages = 0;
    Long most = given;
    try (FileInput input = new FileInput(job.files(), job.start(), context)) {
      for (Stamped next; (next = input.next()) != null; messages++) {
        if (next instanceof Event event) {
          if (event.stamp() != Event.REFERENCE) {
            most = most == null && events == USUAL_EVENTS ? Long.valueOf(enoughEvents()) : most;
            cut = most != null && events == most;
            if (cut) {
              break;
            }
            events++;
            lifetimes.add(event, context.types().get(event.stream()));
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
