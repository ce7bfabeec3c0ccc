package cepplanner.runtime.source.topic;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Sources;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.source.topic.EndOffsetMonitor.EndOffsets;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.transport.Message.Stamped;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A quiet partition whose end lies beyond its last record, as a transaction's marker leaves it. */
class QuietPartitionTest extends Fixture {
  private static final Partition PARTITION = new Partition("t", 0);
  private static final Span SPAN = new Span(PARTITION, List.of("A"), false, true, 0, 0, 0);
  private static final long IDLE = 100;
  private static final LiveConfig LIVE =
      new LiveConfig(null, List.of(SPAN), IDLE, 0, null, null, null);

  /** The only record lies at offset 0, and the marker at offset 1. */
  private static final long END = 2;

  private static final long TIME = 1000;

  @Test
  void itsWatermarkMovesOnAndARestartDoesNotTakeThatBack() {
    var context = Sources.context(abc().types(), rejected -> {});
    assertEquals(TIME - IDLE + 5000, stampAfterQuiet(5000, context));
    assertEquals(TIME - IDLE + 5000, stampAfterQuiet(IDLE, context), "after a restart");
  }

  /**
   * Reads the partition from its start, as a new reader task does, until it has been quiet so long.
   */
  private long stampAfterQuiet(long millis, SourceContext context) {
    byte[] event = event("A", TIME, 1).getBytes(StandardCharsets.UTF_8);
    try (var log = new WallClockLog(dir.resolve("clock-0.jsonl"), "run", true);
        var records = new PartitionReader(LIVE, SPAN, context, TIME, log);
        var source = new SourceReader(PARTITION.name(), records, Pass.EVENTS, TIME, context)) {
      records.add(List.of(new Stored(0, 0, null, event)));
      assertEquals(TIME, lastStamp(source));
      var answer = new EndOffsets(Map.of(PARTITION, END), Set.of(PARTITION), millis, Map.of());
      new IdleWatermarks(LIVE, TIME, log, context).moveOn(records, source, END, answer);
      return lastStamp(source);
    }
  }

  private static long lastStamp(SourceReader source) {
    return Sources.drain(source).stream().map(Stamped::stamp).reduce(-1L, (earlier, last) -> last);
  }
}
