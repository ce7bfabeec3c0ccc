package cepplanner.runtime.kafka;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** What `deploy` asks of Kafka before anything starts. */
public final class TopicAdmin implements AutoCloseable {
  /** One for the small values, and the others for the chunks of large ones. */
  private static final int STATE_PARTITIONS = 5;

  /** Kafka compacts only closed segments, and every worker reads the first partition whole. */
  private static final Map<String, String> STATE_SETTINGS =
      Map.of(
          "cleanup.policy", "compact",
          "segment.bytes", String.valueOf(32 << 20),
          "segment.ms", "600000",
          "min.compaction.lag.ms", "0",
          "max.message.bytes", String.valueOf(2 * TopicStorage.CHUNK_BYTES));

  private static final int MOST_LOOKS = 100;
  private static final long LOOK_NANOS = 100_000_000;

  private final AdminConnection admin;

  public TopicAdmin(Kafka kafka) {
    admin = kafka.admin();
  }

  public boolean exists(String topic) {
    return !admin.describe(List.of(topic)).isEmpty();
  }

  /** Fails with all the rights that the run's user lacks. `state` may be null. */
  public void requireRights(Set<String> read, Set<String> written, String state) {
    List<String> lacking = new ArrayList<>();
    read.forEach(topic -> check(topic, lacking, AclOperation.READ));
    written.forEach(topic -> check(topic, lacking, AclOperation.WRITE));
    if (state != null && check(state, lacking, AclOperation.READ, AclOperation.WRITE)) {
      var trial = new CreateTopicsOptions().validateOnly(true);
      var made = admin.client().createTopics(List.of(stateTopic(state)), trial).all();
      admin.await(
          "create a topic in", made, AuthorizationException.class, TopicExistsException.class);
      if (isForbidden(made)) {
        lacking.add("Create on the topic " + Json.quote(state));
      }
    }
    if (!lacking.isEmpty()) {
      throw new RunFailure(
          "rights",
          "Kafka's user lacks these rights:\n  " + String.join("\n  ", lacking),
          null,
          "grant them with kafka-acls.sh"
              + (state == null ? "" : "; or set `state` to a folder, or to none"));
    }
  }

  /** Adds what is lacking, and says whether the topic is known not to exist. */
  private boolean check(String topic, List<String> lacking, AclOperation... needed) {
    var options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
    var answer =
        admin.client().describeTopics(List.of(topic), options).topicNameValues().get(topic);
    Class<?> absent = UnknownTopicOrPartitionException.class;
    var found = admin.await("read from", answer, absent, AuthorizationException.class);
    if (found == null && !isForbidden(answer)) {
      return true;
    }
    Set<AclOperation> held = found == null ? Set.of() : found.authorizedOperations();
    for (AclOperation each : needed) {
      if (held != null && !held.contains(each)) {
        String name = each == AclOperation.READ ? "Read" : "Write";
        lacking.add(name + " on the topic " + Json.quote(topic));
      }
    }
    return false;
  }

  private static boolean isForbidden(KafkaFuture<?> answered) {
    return answered
        .toCompletionStage()
        .handle(
            (value, e) -> e != null && RunFailure.rootCause(e) instanceof AuthorizationException)
        .toCompletableFuture()
        .join();
  }

  private static NewTopic stateTopic(String name) {
    return new NewTopic(name, Optional.of(STATE_PARTITIONS), Optional.empty())
        .configs(STATE_SETTINGS);
  }

  /** Makes the topic for a run's state, or fails if the one that is there could lose it. */
  public void prepareState(String topic) {
    if (!exists(topic)) {
      var made = admin.client().createTopics(List.of(stateTopic(topic))).all();
      admin.await("create a topic in", made, TopicExistsException.class);
      // Brokers hear of it a moment later.
      for (int looks = 0; looks < MOST_LOOKS && !exists(topic); looks++) {
        LockSupport.parkNanos(LOOK_NANOS);
      }
    } else if (admin.describe(List.of(topic)).get(topic).partitions() < 2 || expires(topic)) {
      throw new RunFailure(
          "state",
          "the topic %s is not fit to hold state".formatted(Json.quote(topic)),
          null,
          "give it cleanup.policy=compact and two or more partitions, or set `state.topic`");
    }
  }

  /** Whether Kafka is known to delete its records by their age or size. */
  public boolean expires(String topic) {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var answer = admin.client().describeConfigs(List.of(resource)).values().get(resource);
    Config config = admin.await("read from", answer, AuthorizationException.class);
    return config != null
        && config.get("cleanup.policy").value().contains("delete")
        && !(config.get("retention.ms").value().equals("-1")
            && config.get("retention.bytes").value().equals("-1"));
  }

  @Override
  public void close() {
    admin.close();
  }
}
