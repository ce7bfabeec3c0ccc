package cepplanner.runtime.kafka;

import cepplanner.runtime.broker.Broker;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;

/** A producer for one topic. While its buffer is full it waits, which slows the whole run. */
final class TopicProducer implements Broker.Writing {
  private final KafkaErrors errors;
  private final Producer<String, byte[]> producer;
  private final String topic;
  private final AtomicReference<Exception> fault = new AtomicReference<>();
  private final Queue<byte[]> refused = new ConcurrentLinkedQueue<>();

  TopicProducer(KafkaErrors errors, Producer<String, byte[]> producer, String topic) {
    this.errors = errors;
    this.producer = producer;
    this.topic = topic;
  }

  @Override
  public void send(String key, byte[] value) {
    var record = new ProducerRecord<>(topic, key, value);
    Callback answered =
        (sent, e) -> {
          if (e instanceof RecordTooLargeException) {
            refused.add(value);
          } else {
            fault.compareAndSet(null, e);
          }
        };
    errors.call("write to", () -> producer.send(record, answered));
  }

  @Override
  public CompletableFuture<Boolean> offer(String key, byte[] value) {
    CompletableFuture<Boolean> isStored = new CompletableFuture<>();
    var record = new ProducerRecord<>(topic, key, value);
    errors.call("write to", () -> producer.send(record, (sent, e) -> isStored.complete(e == null)));
    return isStored;
  }

  @Override
  public List<byte[]> tooLarge() {
    return Stream.generate(refused::poll).takeWhile(Objects::nonNull).toList();
  }

  @Override
  public void flush() {
    producer.flush();
  }

  @Override
  public void check() {
    Exception lost = fault.getAndSet(null);
    if (lost != null) {
      throw errors.failure("write a detection to", lost);
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(2));
  }
}
