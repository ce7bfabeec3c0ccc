package cepplanner.runtime.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The cluster tests' hands on their broker, with Kafka's own clients. It obeys lines of standard
 * input: `create TOPIC PARTITIONS`, `send TOPIC PARTITION VALUE`, `bytes TOPIC HEADER=VALUE HEX`,
 * `dated TOPIC TIMESTAMP VALUE` and `hold TOPIC 0 VALUE`, which opens a transaction; and `commit`,
 * `delete TOPIC`, `group NAME`, `grow TOPIC PARTITIONS`, `deny TOPIC RIGHT`, `state TOPIC`, which
 * lists its keys with the acknowledgements, `flush`, `topics` and `dump TOPIC [PARTITION]`, whose
 * answers end with an empty line.
 */
public final class TopicTool {
  private TopicTool() {}

  public static void main(String[] args)
      throws IOException, InterruptedException, ExecutionException {
    Map<String, Object> config = Map.of("bootstrap.servers", args[0]);
    Map<String, Object> inBulk =
        Map.of(
            "bootstrap.servers",
            args[0],
            "batch.size",
            1 << 18,
            "linger.ms",
            500,
            "delivery.timeout.ms",
            600_000);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    KafkaProducer<String, String> open = null;
    KafkaConsumer<String, String> state = null;
    Map<String, String> entries = new TreeMap<>();
    try (Admin admin = Admin.create(config);
        var producer =
            new KafkaProducer<>(inBulk, new StringSerializer(), new ByteArraySerializer())) {
      for (String line; (line = input.readLine()) != null; ) {
        String[] words = line.split(" ", 4);
        switch (words[0]) {
          case "create" -> {
            var topic = new NewTopic(words[1], Integer.parseInt(words[2]), (short) 1);
            admin.createTopics(List.of(topic)).all().get();
          }
          case "grow" -> {
            var more = NewPartitions.increaseTo(Integer.parseInt(words[2]));
            admin.createPartitions(Map.of(words[1], more)).all().get();
          }
          case "send" ->
              producer.send(
                  new ProducerRecord<>(words[1], Integer.valueOf(words[2]), null, utf8(words[3])));
          case "bytes" -> {
            var record =
                new ProducerRecord<String, byte[]>(words[1], HexFormat.of().parseHex(words[3]));
            String[] header = words[2].split("=");
            record.headers().add(header[0], utf8(header[1]));
            producer.send(record);
          }
          case "dated" ->
              producer.send(
                  new ProducerRecord<>(words[1], 0, Long.valueOf(words[2]), null, utf8(words[3])));
          case "hold" -> {
            open = open == null ? begin(args[0]) : open;
            open.send(new ProducerRecord<>(words[1], words[3])).get();
          }
          case "commit" -> {
            open.commitTransaction();
            open.close();
            open = null;
          }
          case "delete" -> admin.deleteTopics(List.of(words[1])).all().get();
          case "group" ->
              admin
                  .listConsumerGroupOffsets(words[1])
                  .partitionsToOffsetAndMetadata()
                  .get()
                  .forEach((partition, at) -> System.out.println(partition + " " + at.offset()));
          case "deny" -> {
            var topic = new ResourcePattern(ResourceType.TOPIC, words[1], PatternType.LITERAL);
            var right = AclOperation.fromString(words[2]);
            var all =
                new AccessControlEntry("User:cep", "*", AclOperation.ALL, AclPermissionType.ALLOW);
            var denied = new AccessControlEntry("User:cep", "*", right, AclPermissionType.DENY);
            admin
                .createAcls(List.of(new AclBinding(topic, all), new AclBinding(topic, denied)))
                .all()
                .get();
          }
          case "state" -> {
            state = state == null ? consumer(config, new TopicPartition(words[1], 0)) : state;
            readOn(state, record -> entries.compute(record.key(), (key, old) -> record.value()));
            entries.forEach(
                (key, value) ->
                    System.out.println(key + (key.endsWith("stored.json") ? " " + value : "")));
          }
          case "flush" -> producer.flush();
          case "topics" -> admin.listTopics().names().get().forEach(System.out::println);
          case "dump" -> dump(config, new TopicPartition(words[1], partitionOf(words)));
          default -> throw new IllegalArgumentException(line);
        }
        if (!words[0].matches("create|send|bytes|dated|hold")) {
          System.out.println();
        }
      }
    }
  }

  private static KafkaProducer<String, String> begin(String broker) {
    Map<String, Object> config = Map.of("bootstrap.servers", broker, "transactional.id", "tool");
    var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    producer.initTransactions();
    producer.beginTransaction();
    return producer;
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static int partitionOf(String[] words) {
    return words.length > 2 ? Integer.parseInt(words[2]) : 0;
  }

  private static void dump(Map<String, Object> config, TopicPartition partition) {
    try (var consumer = consumer(config, partition)) {
      readOn(consumer, record -> System.out.println(record.value()));
    }
  }

  private static KafkaConsumer<String, String> consumer(
      Map<String, Object> config, TopicPartition partition) {
    Map<String, Object> own = new HashMap<>(config);
    own.putAll(Map.of("fetch.max.wait.ms", 10, "allow.auto.create.topics", false));
    var consumer = new KafkaConsumer<>(own, new StringDeserializer(), new StringDeserializer());
    consumer.assign(List.of(partition));
    consumer.seekToBeginning(List.of(partition));
    return consumer;
  }

  private static void readOn(
      KafkaConsumer<String, String> consumer, Consumer<ConsumerRecord<String, String>> reader) {
    TopicPartition partition = consumer.assignment().iterator().next();
    long end = consumer.endOffsets(List.of(partition)).get(partition);
    while (consumer.position(partition) < end) {
      consumer.poll(Duration.ofMillis(100)).forEach(reader);
    }
  }
}
