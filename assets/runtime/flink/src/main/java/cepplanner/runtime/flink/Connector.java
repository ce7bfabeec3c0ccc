package cepplanner.runtime.flink;

import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.kafka.Kafka;
import cepplanner.runtime.source.topic.ConnectorBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Fetches the topics with Flink's Kafka connector. Watermarks neither order events nor move time
 * here: they only keep one partition from being fetched far ahead of the others.
 */
final class Connector implements KafkaRecordDeserializationSchema<byte[]> {
  /** The source's name and `uid`. */
  static final String ID = "cep-topics";

  private static final long serialVersionUID = 1;
  private static final Duration MOST_AHEAD = Duration.ofMinutes(1);

  /** Each partition's index among those of events. */
  private final HashMap<TopicPartition, Integer> spans = new HashMap<>();

  private Connector() {}

  // The connector takes the strategy only as the enum that Kafka has deprecated.
  @SuppressWarnings("deprecation")
  static SingleOutputStreamOperator<byte[]> read(
      StreamExecutionEnvironment flink, LiveConfig live) {
    Connector schema = new Connector();
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (LiveConfig.Span span : live.ofEvents()) {
      TopicPartition partition =
          new TopicPartition(span.partition().topic(), span.partition().number());
      schema.spans.put(partition, offsets.size());
      offsets.put(partition, span.from());
    }
    Properties settings = new Properties();
    ((Kafka) live.broker())
        .consumerSettings()
        .forEach((key, value) -> settings.setProperty(key, value.toString()));
    // The connector's admin client refuses one below its time for a request.
    settings.remove("default.api.timeout.ms");
    settings.setProperty("commit.offsets.on.checkpoint", "false");
    settings.setProperty("partition.discovery.interval.ms", "-1");
    KafkaSource<byte[]> source =
        KafkaSource.<byte[]>builder()
            .setProperties(settings)
            .setPartitions(new HashSet<>(offsets.keySet()))
            .setStartingOffsets(
                OffsetsInitializer.offsets(
                    offsets, org.apache.kafka.clients.consumer.OffsetResetStrategy.NONE))
            .setDeserializer(schema)
            .build();
    WatermarkStrategy<byte[]> abreast =
        WatermarkStrategy.<byte[]>forMonotonousTimestamps()
            // Alignment would pause a partition until the others have reached its wrong date.
            .withTimestampAssigner((record, time) -> Math.min(time, System.currentTimeMillis()))
            .withIdleness(Duration.ofSeconds(1))
            .withWatermarkAlignment(ID, MOST_AHEAD, Duration.ofMillis(200));
    return flink.fromSource(source, abreast, ID);
  }

  /** Which of so many readers must get a record. */
  static KeySelector<byte[], Integer> readerOf(int readers) {
    return record -> ConnectorBuffer.spanOf(record) % readers;
  }

  @Override
  public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<byte[]> out) {
    int span = spans.get(new TopicPartition(record.topic(), record.partition()));
    out.collect(ConnectorBuffer.encode(span, Kafka.stored(record)));
  }

  @Override
  public TypeInformation<byte[]> getProducedType() {
    return BatchOperator.BYTES;
  }
}
