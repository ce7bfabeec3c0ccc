package cepplanner.runtime.kafka;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Range;
import cepplanner.runtime.broker.Broker.Stored;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** A consumer that is assigned its partitions and always seeks. */
final class PartitionConsumer implements Broker.Reading {
  private static final long PATIENCE_NANOS = 30_000_000_000L;

  private final KafkaErrors errors;
  private final Supplier<Consumer<byte[], byte[]>> connecting;
  private final AdminConnection admin;
  private final String group;
  private final IsolationLevel isolation;
  private Consumer<byte[], byte[]> connected;
  private Set<Partition> resumed = Set.of();
  private boolean followsAny;

  PartitionConsumer(
      KafkaErrors errors,
      Supplier<Consumer<byte[], byte[]>> connecting,
      AdminConnection admin,
      String group,
      IsolationLevel isolation) {
    this.isolation = isolation;
    this.errors = errors;
    this.connecting = connecting;
    this.admin = admin;
    this.group = group;
  }

  private Consumer<byte[], byte[]> consumer() {
    connected = connected == null ? errors.call("connect to", connecting) : connected;
    return connected;
  }

  private <T> T call(Supplier<T> call) {
    return errors.call("read from", call);
  }

  private static TopicPartition theirs(Partition partition) {
    return new TopicPartition(partition.topic(), partition.number());
  }

  private static List<TopicPartition> theirs(Collection<Partition> partitions) {
    return partitions.stream().map(PartitionConsumer::theirs).toList();
  }

  private static Partition ours(TopicPartition partition) {
    return new Partition(partition.topic(), partition.partition());
  }

  @Override
  public Map<String, Broker.Topic> describe(Collection<String> topics) {
    return admin.describe(topics);
  }

  @Override
  public Set<String> topics() {
    return admin.await("read from", admin.client().listTopics().names());
  }

  @Override
  public Map<Partition, Long> beginnings(Collection<Partition> partitions) {
    return offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
  }

  @Override
  public Map<Partition, Long> ends(Collection<Partition> partitions) {
    return offsets(partitions, OffsetSpec.latest(), isolation);
  }

  @Override
  public Map<Partition, Long> highWatermarks(Collection<Partition> partitions) {
    return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
  }

  @Override
  public long offsetAt(Partition partition, long time) {
    List<Partition> one = List.of(partition);
    long end = ends(one).get(partition);
    long first = offsets(one, OffsetSpec.forTimestamp(Math.max(time, 0)), isolation).get(partition);
    return first < 0 ? end : first;
  }

  private Map<Partition, Long> offsets(
      Collection<Partition> partitions, OffsetSpec which, IsolationLevel level) {
    var wanted = theirs(partitions).stream().collect(Collectors.toMap(each -> each, each -> which));
    var answer = admin.client().listOffsets(wanted, new ListOffsetsOptions(level)).all();
    return admin.await("read from", answer).entrySet().stream()
        .collect(Collectors.toMap(each -> ours(each.getKey()), each -> each.getValue().offset()));
  }

  @Override
  public void commit(Map<Partition, Long> offsets) {
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
    offsets.forEach(
        (partition, offset) -> next.put(theirs(partition), new OffsetAndMetadata(offset)));
    admin.await(
        "commit offsets for lag monitors to",
        admin.client().alterConsumerGroupOffsets(group, next).all());
  }

  @Override
  public Map<Partition, List<Stored>> read(List<Range> ranges, int most) {
    Map<Partition, List<Stored>> read = new HashMap<>();
    ranges.forEach(range -> read.put(range.partition(), new ArrayList<>()));
    List<Range> open = new ArrayList<>(ranges);
    open.removeIf(range -> range.from() >= range.to());
    follow(open.stream().collect(Collectors.toMap(Range::partition, Range::from)));
    long began = System.nanoTime();
    while (!open.isEmpty()) {
      if (System.nanoTime() - began > PATIENCE_NANOS) {
        throw errors.failure("read from", new TimeoutException());
      }
      var wanted = open.stream().map(Range::partition).collect(Collectors.toSet());
      Map<Partition, List<Stored>> fetched;
      try {
        fetched = poll(wanted, Duration.ofMillis(50));
      } catch (Broker.OffsetGone e) {
        throw e.failure();
      }
      for (Range range : open) {
        List<Stored> records = read.get(range.partition());
        fetched.getOrDefault(range.partition(), List.of()).stream()
            .filter(record -> record.offset() < range.to())
            .limit(most - records.size())
            .forEach(records::add);
      }
      // By position, since transactions leave offsets without a record.
      open.removeIf(
          range ->
              read.get(range.partition()).size() == most
                  || position(range.partition()) >= range.to());
    }
    return read;
  }

  @Override
  public void follow(Map<Partition, Long> offsets) {
    resumed = Set.copyOf(offsets.keySet());
    followsAny = !resumed.isEmpty();
    consumer().assign(theirs(resumed));
    consumer().resume(theirs(resumed));
    offsets.forEach((partition, offset) -> consumer().seek(theirs(partition), offset));
  }

  @Override
  public Map<Partition, List<Stored>> poll(Set<Partition> wanted) {
    return followsAny ? poll(wanted, Duration.ZERO) : Map.of();
  }

  private Map<Partition, List<Stored>> poll(Set<Partition> wanted, Duration wait) {
    if (!wanted.equals(resumed)) {
      consumer().pause(consumer().assignment());
      consumer().resume(theirs(wanted));
      resumed = wanted;
    }
    ConsumerRecords<byte[], byte[]> records =
        call(
            () -> {
              try {
                return consumer().poll(wait);
              } catch (OffsetOutOfRangeException e) {
                var first = e.offsetOutOfRangePartitions().entrySet().iterator().next();
                throw new Broker.OffsetGone(ours(first.getKey()).name(), first.getValue());
              }
            });
    Map<Partition, List<Stored>> fetched = new HashMap<>();
    for (TopicPartition partition : records.partitions()) {
      fetched.put(ours(partition), records.records(partition).stream().map(Kafka::stored).toList());
    }
    return fetched;
  }

  @Override
  public long position(Partition partition) {
    return call(
        () -> {
          try {
            return consumer().position(theirs(partition), Duration.ZERO);
          } catch (TimeoutException whileTheLeaderChanges) {
            return -1L;
          }
        });
  }

  @Override
  public void close() {
    if (connected != null) {
      connected.close(CloseOptions.timeout(Duration.ZERO));
    }
    admin.close();
  }
}
