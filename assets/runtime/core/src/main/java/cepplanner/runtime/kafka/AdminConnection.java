package cepplanner.runtime.kafka;

import cepplanner.runtime.broker.Broker;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** An admin client that connects at its first question. */
final class AdminConnection implements AutoCloseable {
  private final KafkaErrors errors;
  private final Supplier<Admin> connecting;
  private Admin admin;

  AdminConnection(KafkaErrors errors, Supplier<Admin> connecting) {
    this.errors = errors;
    this.connecting = connecting;
  }

  Admin client() {
    admin = admin == null ? errors.call("connect to", connecting) : admin;
    return admin;
  }

  /** Null if Kafka answers with one of the `expected` refusals. */
  <T> T await(String verb, KafkaFuture<T> answer, Class<?>... expected) {
    try {
      return answer.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      for (Class<?> refusal : expected) {
        if (refusal.isInstance(e.getCause())) {
          return null;
        }
      }
      throw errors.failure(verb, e.getCause() instanceof Exception cause ? cause : e);
    }
  }

  Map<String, Broker.Topic> describe(Collection<String> topics) {
    Map<String, Broker.Topic> found = new HashMap<>();
    client()
        .describeTopics(topics)
        .topicNameValues()
        .forEach(
            (name, answer) -> {
              var topic = await("read from", answer, UnknownTopicOrPartitionException.class);
              if (topic != null) {
                found.put(
                    name, new Broker.Topic(topic.topicId().toString(), topic.partitions().size()));
              }
            });
    return found;
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }
}
