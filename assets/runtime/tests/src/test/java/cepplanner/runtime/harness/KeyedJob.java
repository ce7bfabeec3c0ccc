package cepplanner.runtime.harness;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/**
 * The Flink job that a user would write: a source for each partition, `keyBy`, and in each task the
 * {@link Baseline}'s session, fed in the order of time. Rules that compare keys see only their own.
 */
public final class KeyedJob {
  /** A record on its way. Drools' declared classes cannot travel, so the task parses the line. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class Keyed {
    @JsonAlias({"vehicle", "device", "name"})
    public String key;

    public long time = MergedFiles.FIRST;
    public String stream;
    public String line;
  }

  private static final int TASKS = 8;
  private static final ObjectReader KEYS = Baseline.MAPPER.readerFor(Keyed.class);

  /** The tasks run in this JVM. */
  private static volatile Baseline baseline;

  private static final AtomicInteger FINISHED = new AtomicInteger();

  private record Source(String folder) implements FlatMapFunction<Long, Keyed> {
    @Override
    public void flatMap(Long partition, Collector<Keyed> out) throws IOException {
      String files = "*-%02d.jsonl".formatted(partition);
      MergedFiles.read(Path.of(folder), files, Source::parse, each -> out.collect(each.value()));
    }

    private static MergedFiles.Timed<Keyed> parse(String stream, String line) throws IOException {
      Keyed record = KEYS.readValue(line);
      record.stream = stream;
      record.line = line;
      return new MergedFiles.Timed<>(record.time, record);
    }
  }

  private static final class EveryThousandth implements WatermarkGenerator<Keyed> {
    private long count;

    @Override
    public void onEvent(Keyed record, long unused, WatermarkOutput out) {
      if (++count % 1000 == 0) {
        out.emitWatermark(new org.apache.flink.api.common.eventtime.Watermark(record.time - 1));
      }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput out) {
      // A source holds its thread until its files end.
    }
  }

  private static final class Rules extends AbstractStreamOperator<Long>
      implements OneInputStreamOperator<Keyed, Long> {
    private static final long serialVersionUID = 1;

    private final String folder;
    private transient Queue<Keyed> waiting;
    private transient Baseline.Session session;

    Rules(String folder) {
      this.folder = folder;
    }

    @Override
    public void open() throws IOException {
      waiting = new PriorityQueue<>(Comparator.comparingLong(record -> record.time));
      String name = "firings-" + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
      session = baseline.new Session(Path.of(folder).resolveSibling(name));
    }

    @Override
    public void processElement(StreamRecord<Keyed> record) {
      waiting.add(record.getValue());
    }

    @Override
    public void processWatermark(Watermark mark) throws IOException {
      while (!waiting.isEmpty() && waiting.peek().time <= mark.getTimestamp()) {
        Keyed record = waiting.poll();
        session.insert(baseline.parse(record.stream, record.line));
      }
    }

    @Override
    public void finish() throws IOException {
      session.close();
      FINISHED.incrementAndGet();
    }
  }

  private KeyedJob() {}

  static boolean isFinished() {
    return FINISHED.get() == TASKS;
  }

  static void prepare(Baseline rules) {
    baseline = rules;
    rules.firings.reset();
    FINISHED.set(0);
  }

  static void run(Path events) {
    Map<String, String> local =
        Map.of(
            "rest.bind-address", "localhost",
            "jobmanager.bind-host", "localhost",
            "taskmanager.bind-host", "localhost");
    var flink =
        StreamExecutionEnvironment.createLocalEnvironment(TASKS, Configuration.fromMap(local));
    flink.getConfig().enableObjectReuse();
    flink
        .fromSequence(0, TASKS - 1)
        .flatMap(new Source(events.toString()), Types.POJO(Keyed.class))
        .assignTimestampsAndWatermarks(WatermarkStrategy.forGenerator(any -> new EveryThousandth()))
        .keyBy(record -> record.key, Types.STRING)
        .transform("rules", Types.LONG, new Rules(events.toString()));
    try {
      flink.execute();
    } catch (Exception e) {
      throw new IllegalStateException("the hand-written job has failed", e);
    }
  }
}
