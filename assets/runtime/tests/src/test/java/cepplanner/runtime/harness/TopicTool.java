package cepplanner.runtime.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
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
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The cluster tests' hands on their broker, with Kafka's own clients. It obeys lines of standard
 * input: `create TOPIC PARTITIONS`, `send TOPIC PARTITION VALUE`, and `grow TOPIC PARTITIONS`,
 * `flush`, `topics` and `dump TOPIC`, whose answers end with an empty line.
 */
public final class TopicTool {
  private TopicTool() {}

  public static void main(String[] args)
      throws IOException, InterruptedException, ExecutionException {
    Map<String, Object> config = Map.of("bootstrap.servers", args[0]);
    Map<String, Object> inBulk =
        Map.of("bootstrap.servers", args[0], "batch.size", 1 << 18, "linger.ms", 500);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (Admin admin = Admin.create(config);
        var producer =
            new KafkaProducer<>(inBulk, new StringSerializer(), new StringSerializer())) {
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
                  new ProducerRecord<>(words[1], Integer.valueOf(words[2]), null, words[3]));
          case "flush" -> producer.flush();
          case "topics" -> admin.listTopics().names().get().forEach(System.out::println);
          case "dump" -> dump(config, new TopicPartition(words[1], 0));
          default -> throw new IllegalArgumentException(line);
        }
        if (!words[0].equals("create") && !words[0].equals("send")) {
          System.out.println();
        }
      }
    }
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
