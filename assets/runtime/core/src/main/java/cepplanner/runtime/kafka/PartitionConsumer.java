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
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** A consumer that is assigned its partitions and always seeks. */
final class PartitionConsumer implements Broker.Reading {
  private static final long PATIENCE_NANOS = 30_000_000_000L;

  private final KafkaErrors errors;
  private final Consumer<byte[], byte[]> consumer;
  private final Supplier<Admin> connecting;
  private final String group;
  private Set<Partition> resumed = Set.of();
  private Admin admin;

  PartitionConsumer(
      KafkaErrors errors,
      Consumer<byte[], byte[]> consumer,
      Supplier<Admin> connecting,
      String group) {
    this.errors = errors;
    this.consumer = consumer;
    this.connecting = connecting;
    this.group = group;
  }

  private <T> T ask(String verb, Function<Admin, KafkaFuture<T>> question) {
    admin = admin == null ? connecting.get() : admin;
    try {
      return question.apply(admin).toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      throw errors.failure(verb, e.getCause() instanceof Exception cause ? cause : e);
    }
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

  private static Map<Partition, Long> ours(Map<TopicPartition, Long> offsets) {
    return offsets.entrySet().stream()
        .collect(Collectors.toMap(each -> ours(each.getKey()), Map.Entry::getValue));
  }

  @Override
  public List<Partition> partitions(String topic) {
    return call(() -> consumer.partitionsFor(topic)).stream()
        .map(info -> new Partition(topic, info.partition()))
        .toList();
  }

  @Override
  public Set<String> topics() {
    return call(consumer::listTopics).keySet();
  }

  @Override
  public Map<Partition, Long> beginnings(Collection<Partition> partitions) {
    return ours(call(() -> consumer.beginningOffsets(theirs(partitions))));
  }

  @Override
  public Map<Partition, Long> ends(Collection<Partition> partitions) {
    return ours(call(() -> consumer.endOffsets(theirs(partitions))));
  }

  @Override
  public Map<Partition, Long> highWatermarks(Collection<Partition> partitions) {
    var wanted =
        theirs(partitions).stream()
            .collect(Collectors.toMap(each -> each, each -> OffsetSpec.latest()));
    return ask("read from", own -> own.listOffsets(wanted).all()).entrySet().stream()
        .collect(Collectors.toMap(each -> ours(each.getKey()), each -> each.getValue().offset()));
  }

  @Override
  public String id(String topic) {
    return ask("read from", own -> own.describeTopics(List.of(topic)).allTopicNames())
        .get(topic)
        .topicId()
        .toString();
  }

  @Override
  public void commit(Map<Partition, Long> offsets) {
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
    offsets.forEach(
        (partition, offset) -> next.put(theirs(partition), new OffsetAndMetadata(offset)));
    ask(
        "commit offsets for lag monitors to",
        own -> own.alterConsumerGroupOffsets(group, next).all());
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
      Map<Partition, List<Stored>> fetched = poll(wanted, Duration.ofMillis(50));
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
    consumer.assign(theirs(resumed));
    consumer.resume(theirs(resumed));
    offsets.forEach((partition, offset) -> consumer.seek(theirs(partition), offset));
  }

  @Override
  public Map<Partition, List<Stored>> poll(Set<Partition> wanted) {
    return poll(wanted, Duration.ZERO);
  }

  private Map<Partition, List<Stored>> poll(Set<Partition> wanted, Duration wait) {
    if (!wanted.equals(resumed)) {
      consumer.pause(consumer.assignment());
      consumer.resume(theirs(wanted));
      resumed = wanted;
    }
    ConsumerRecords<byte[], byte[]> records = call(() -> consumer.poll(wait));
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
            return consumer.position(theirs(partition), Duration.ZERO);
          } catch (TimeoutException whileTheLeaderChanges) {
            return -1L;
          }
        });
  }

  @Override
  public void close() {
    consumer.close();
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }
}
