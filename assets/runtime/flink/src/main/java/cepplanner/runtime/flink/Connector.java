package cepplanner.runtime.flink;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.ReaderGroup;
import cepplanner.runtime.kafka.Kafka;
import cepplanner.runtime.source.topic.ConnectorBuffer;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.StateKey;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.enumerator.subscriber.KafkaSubscriber;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Fetches the topics with Flink's Kafka connector. Watermarks neither order events nor move time
 * here: they only keep one partition from being fetched far ahead of the others.
 */
final class Connector implements KafkaRecordDeserializationSchema<byte[]> {
  /** The source's name and `uid`, but for its readers' suffix. */
  private static final String ID = "cep-topics";

  private static final long serialVersionUID = 1;
  private static final Duration MOST_AHEAD = Duration.ofMinutes(1);

  private final LiveConfig live;

  /** Each partition's number in the run, once it has been met. */
  private final HashMap<TopicPartition, Integer> numbers = new HashMap<>();

  /** A partition without an offset has been added since, and is read from its beginning. */
  private record Starting(HashMap<String, Long> offsets) implements OffsetsInitializer {
    @Override
    public Map<TopicPartition, Long> getPartitionOffsets(
        Collection<TopicPartition> partitions, PartitionOffsetsRetriever broker) {
      Map<TopicPartition, Long> all = new HashMap<>();
      partitions.forEach(
          each ->
              all.put(
                  each,
                  offsets.getOrDefault(each.toString(), KafkaPartitionSplit.EARLIEST_OFFSET)));
      return all;
    }

    // The connector takes the strategy only as the enum that Kafka has deprecated.
    @Override
    @SuppressWarnings("deprecation")
    public org.apache.kafka.clients.consumer.OffsetResetStrategy getAutoOffsetResetStrategy() {
      // A reader tells whether records are missing, or the topic has been made again.
      return org.apache.kafka.clients.consumer.OffsetResetStrategy.EARLIEST;
    }
  }

  /** The partitions of some of so many readers, those that are added later too. */
  private record Share(LiveConfig live, ReaderGroup group, int readers) implements KafkaSubscriber {
    @Override
    public Set<TopicPartition> getSubscribedTopicPartitions(AdminClient admin) {
      Set<TopicPartition> own =
          new HashSet<>(
              KafkaSubscriber.getTopicListSubscriber(live.topics())
                  .getSubscribedTopicPartitions(admin));
      own.removeIf(each -> !group.has(numberOf(live, each) % readers));
      return own;
    }
  }

  private static int numberOf(LiveConfig live, TopicPartition partition) {
    return live.numberOf(new Broker.Partition(partition.topic(), partition.partition()));
  }

  private Connector(LiveConfig live) {
    this.live = live;
  }

  static SingleOutputStreamOperator<byte[]> read(
      StreamExecutionEnvironment flink, Job job, ReaderGroup group) {
    LiveConfig live = job.live();
    HashMap<String, Long> offsets = new HashMap<>();
    live.ofEvents().forEach(span -> offsets.put(span.partition().name(), span.from()));
    HandoverPoint point =
        job.stateStore() == null
            ? null
            : job.stateStore().read(StateKey.HANDOVER_POINT, HandoverPoint.class);
    for (LiveConfig.Span span : point == null ? List.<LiveConfig.Span>of() : live.ofEvents()) {
      SourceOffset stored = point.offsets().get(span.partition().name());
      if (stored != null && span.holds(stored.place().check())) {
        offsets.put(span.partition().name(), stored.place().offset());
      }
    }
    Properties settings = new Properties();
    ((Kafka) live.broker())
        .consumerSettings()
        .forEach((key, value) -> settings.setProperty(key, value.toString()));
    // The connector's admin client refuses one below its time for a request.
    settings.remove("default.api.timeout.ms");
    settings.setProperty("commit.offsets.on.checkpoint", "false");
    settings.setProperty("partition.discovery.interval.ms", "1000");
    KafkaSource<byte[]> source =
        KafkaSource.<byte[]>builder()
            .setProperties(settings)
            .setKafkaSubscriber(new Share(live, group, job.readers()))
            .setStartingOffsets(new Starting(offsets))
            .setDeserializer(new Connector(live))
            .build();
    WatermarkStrategy<byte[]> abreast =
        WatermarkStrategy.<byte[]>forMonotonousTimestamps()
            // Alignment would pause a partition until the others have reached its wrong date.
            .withTimestampAssigner((record, time) -> Math.min(time, System.currentTimeMillis()))
            .withIdleness(Duration.ofSeconds(1))
            .withWatermarkAlignment(ID, MOST_AHEAD, Duration.ofMillis(200));
    return flink.fromSource(source, abreast, ID + group.suffix()).uid(ID + group.suffix());
  }

  /** Which of so many readers must get a record. */
  static KeySelector<byte[], Integer> readerOf(int readers) {
    return record -> ConnectorBuffer.spanOf(record) % readers;
  }

  @Override
  public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<byte[]> out) {
    int span =
        numbers.computeIfAbsent(
            new TopicPartition(record.topic(), record.partition()), key -> numberOf(live, key));
    out.collect(ConnectorBuffer.encode(span, Kafka.stored(record)));
  }

  @Override
  public TypeInformation<byte[]> getProducedType() {
    return BatchOperator.BYTES;
  }
}
