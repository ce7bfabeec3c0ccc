package cepplanner.runtime.harness;

import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.cli.RunOptions;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.source.topic.PartitionReader;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.transport.Message.Rejected;
import cepplanner.runtime.transport.Message.Stamped;
import java.nio.charset.StandardCharsets;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reads sources without a run. */
public final class Sources {
  private Sources() {}

  public static RunConfig config(Notation stated, Long snapshotMillis) {
    return new RunConfig(null, 0, stated, 1, 1, false, Set.of(), null, false, null, snapshotMillis);
  }

  /** With the default settings. */
  public static SourceContext context(StreamTypes types, Consumer<Rejected> rejections) {
    RunConfig config = new RunOptions().settings(false, 0);
    return new SourceContext(types, config, new TaskMetrics(), rejections, InstantSource.system());
  }

  /** What the source has so far. */
  public static List<Stamped> drain(SourceReader source) {
    return Stream.generate(source::next).takeWhile(Objects::nonNull).toList();
  }

  /** The partition `t-0`, to which the test adds records as a broker would deliver them. */
  public record Topic(PartitionReader records, SourceReader source) implements AutoCloseable {
    public static Topic of(
        String stream, SourceContext context, long start, WallClockLog.Source log) {
      Span span = new Span(new Partition("t", 0), List.of(stream), false, true, 0, 0, 0, null);
      var live = new LiveConfig(null, List.of(span), 0, 0, null, null, null, false);
      var records = new PartitionReader(live, span, context, start, log);
      return new Topic(records, new SourceReader("t-0", records, Pass.EVENTS, start, context));
    }

    /** A record whose key or value may be null. */
    public static Stored stored(long offset, long time, String key, String value) {
      return new Stored(offset, time, bytes(key), bytes(value), List.of());
    }

    private static byte[] bytes(String text) {
      return text == null ? null : text.getBytes(StandardCharsets.UTF_8);
    }

    /** Adds the records, and gives all that the source then has. */
    public List<Stamped> read(Stored... stored) {
      records.add(List.of(stored));
      return drain(source);
    }

    @Override
    public void close() {
      source.close();
    }
  }
}
