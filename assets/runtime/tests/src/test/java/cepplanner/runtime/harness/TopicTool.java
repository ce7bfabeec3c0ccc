package cepplanner.runtime.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The cluster tests' hands on their broker, with Kafka's own clients. It obeys lines of standard
 * input: `create TOPIC PARTITIONS`, `send TOPIC PARTITION VALUE`, `bytes TOPIC HEADER=VALUE HEX`,
 * `dated TOPIC TIMESTAMP VALUE` and `hold TOPIC 0 VALUE`, which opens a transaction; and `commit`,
 * `delete TOPIC`, `group NAME`, `grow TOPIC PARTITIONS`, `flush`, `topics` and `dump TOPIC`, whose
 * answers end with an empty line.
 */
public final class TopicTool {
  private TopicTool() {}

  public static void main(String[] args)
      throws IOException, InterruptedException, ExecutionException {
    Map<String, Object> config = Map.of("bootstrap.servers", args[0]);
    Map<String, Object> inBulk =
        Map.of("bootstrap.servers", args[0], "batch.size", 1 << 18, "linger.ms", 500);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    KafkaProducer<String, String> open = null;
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
          case "flush" -> producer.flush();
          case "topics" -> admin.listTopics().names().get().forEach(System.out::println);
          case "dump" -> dump(config, new TopicPartition(words[1], 0));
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

  private static void dump(Map<String, Object> config, TopicPartition partition) {
    try (var consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(partition));
      consumer.seekToBeginning(List.of(partition));
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      while (consumer.position(partition) < end) {
        consumer.poll(Duration.ofMillis(100)).forEach(each -> System.out.println(each.value()));
      }
    }
  }
}
