package cepplanner.runtime.kafka;

import cepplanner.runtime.errors.RunFailure;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * This process's copy of the first partition of a compacted topic, which a thread keeps up to date.
 * Reading never waits for the broker, and shows what this process has sent at once.
 */
final class CompactedTable {
  /** `offset` is {@code Long.MAX_VALUE} while it is on its way. `value` is null in a tombstone. */
  record Row(long offset, byte[] value) {}

  private record Sent(Row row, CompletableFuture<Long> offset) {}

  private static final Map<List<String>, CompactedTable> OPEN = new HashMap<>();
  private static final long PATIENCE_NANOS = 60_000_000_000L;

  private static final Map<String, Object> WRITING =
      Map.of(
          "linger.ms",
          0,
          "acks",
          "all",
          "enable.idempotence",
          true,
          "max.request.size",
          2 * TopicStorage.CHUNK_BYTES);

  private final Kafka kafka;
  private final TopicPartition partition;
  private final Producer<String, byte[]> producer;
  private final NavigableMap<String, Row> rows = new TreeMap<>();
  private final NavigableMap<String, Sent> unread = new TreeMap<>();
  private long position;
  private volatile boolean closed;
  private volatile Exception fault;

  private CompactedTable(Kafka kafka, String topic) {
    this.kafka = kafka;
    partition = new TopicPartition(topic, 0);
    var consumer =
        kafka.consumer(
            Map.of(
                "auto.offset.reset", "earliest", "fetch.max.wait.ms", 500, "fetch.min.bytes", 1));
    producer = kafka.producer(WRITING);
    Thread thread = new Thread(() -> follow(consumer), "cep-state");
    thread.setDaemon(true);
    thread.start();
  }

  static CompactedTable of(Kafka kafka, String topic) {
    synchronized (OPEN) {
      CompactedTable table = OPEN.get(List.of(kafka.servers(), topic));
      if (table == null || table.closed) {
        table = new CompactedTable(kafka, topic);
        try {
          table.refresh();
        } catch (RunFailure e) {
          table.closed = true;
          throw e;
        }
        OPEN.put(List.of(kafka.servers(), topic), table);
      }
      return table;
    }
  }

  static void release(Kafka kafka, String topic) {
    synchronized (OPEN) {
      CompactedTable table = OPEN.remove(List.of(kafka.servers(), topic));
      if (table != null) {
        table.closed = true;
      }
    }
  }

  private void follow(Consumer<byte[], byte[]> consumer) {
    try {
      consumer.assign(List.of(partition));
      while (!closed) {
        var records = consumer.poll(Duration.ofMillis(200));
        var next = records.nextOffsets().get(partition);
        synchronized (this) {
          records.forEach(this::apply);
          position = next == null ? position : next.offset();
          unread.values().removeIf(this::isSettled);
          notifyAll();
        }
      }
    } catch (KafkaException e) {
      fault = e;
    } finally {
      closed = true;
      consumer.close(CloseOptions.timeout(Duration.ZERO));
      producer.close(Duration.ofSeconds(2));
    }
  }

  private void apply(ConsumerRecord<byte[], byte[]> record) {
    String key = new String(record.key(), StandardCharsets.UTF_8);
    if (record.value() == null) {
      rows.remove(key);
    } else {
      rows.put(key, new Row(record.offset(), record.value()));
    }
  }

  private boolean isSettled(Sent sent) {
    return sent.offset().isCompletedExceptionally()
        || sent.offset().getNow(Long.MAX_VALUE) < position;
  }

  /** The rows whose keys start so. */
  synchronized NavigableMap<String, Row> startingWith(String prefix) {
    String beyond = prefix + Character.MAX_VALUE;
    NavigableMap<String, Row> found = new TreeMap<>(rows.subMap(prefix, beyond));
    unread.subMap(prefix, beyond).forEach((key, sent) -> found.put(key, sent.row()));
    found.values().removeIf(row -> row.value() == null);
    return found;
  }

  /** The first key from this one on, or null. It may have been deleted a moment ago. */
  synchronized String ceiling(String key) {
    return Stream.of(rows.ceilingKey(key), unread.ceilingKey(key))
        .filter(Objects::nonNull)
        .min(String::compareTo)
        .orElse(null);
  }

  /** A null value deletes the row. */
  CompletableFuture<Long> put(String key, byte[] value) {
    CompletableFuture<Long> offset = send(0, key, value);
    synchronized (this) {
      unread.put(key, new Sent(new Row(Long.MAX_VALUE, value), offset));
    }
    return offset;
  }

  /** To any partition of the topic. Gives the record's offset. */
  CompletableFuture<Long> send(int number, String key, byte[] value) {
    CompletableFuture<Long> offset = new CompletableFuture<>();
    try {
      producer.send(
          new ProducerRecord<>(partition.topic(), number, key, value),
          (stored, e) -> {
            if (e == null) {
              offset.complete(stored.offset());
            } else {
              offset.completeExceptionally(e);
            }
          });
    } catch (KafkaException | IllegalStateException e) {
      throw failure(e);
    }
    return offset;
  }

  int partitions() {
    return kafka
        .errors()
        .call("write state to", () -> producer.partitionsFor(partition.topic()))
        .size();
  }

  /** Waits until the broker has the record. */
  long await(CompletableFuture<Long> offset) {
    try {
      return offset.get();
    } catch (ExecutionException e) {
      throw failure(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure(e);
    }
  }

  /** Waits until all that was sent is stored or lost. */
  void flush() {
    producer.flush();
  }

  /** Waits until it has all that the broker has now. */
  void refresh() {
    try (AdminConnection admin = kafka.admin()) {
      var end = admin.client().listOffsets(Map.of(partition, OffsetSpec.latest())).all();
      readUpTo(admin.await("read state from", end).get(partition).offset());
    }
  }

  synchronized void readUpTo(long offset) {
    try {
      for (long began = System.nanoTime(); position < offset; wait(200)) {
        if (closed || System.nanoTime() - began > PATIENCE_NANOS) {
          throw failure(fault == null ? new TimeoutException() : fault);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure(e);
    }
    unread.values().removeIf(this::isSettled);
  }

  private RunFailure failure(Exception thrown) {
    return kafka.errors().failure("keep state in", thrown);
  }
}
