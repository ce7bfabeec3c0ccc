package cepplanner.runtime.kafka;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Outages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.config.Configurator;

/** A Kafka cluster, by its clients' settings. Some of those are secret, so it never shows them. */
public final class Kafka implements Broker {
  private static final long serialVersionUID = 1;
  private static final String SEEKS = "org.apache.kafka.clients.consumer.internals";

  private final TreeMap<String, String> settings;

  public Kafka(Map<String, String> settings) {
    this.settings = new TreeMap<>(settings);
    if (this.settings.putIfAbsent("config.providers", "file,env") == null) {
      this.settings.put("config.providers.file.class", FileConfigProvider.class.getName());
      this.settings.put("config.providers.env.class", EnvVarConfigProvider.class.getName());
    }
  }

  @Override
  public Reading read() {
    // A consumer logs every seek, and watching quiet partitions takes several a second.
    if (LogManager.getLogger(SEEKS).getLevel() == Level.INFO) {
      Configurator.setLevel(SEEKS, Level.WARN);
    }
    String isolation = consumerSettings().get("isolation.level").toString();
    return new PartitionConsumer(
        errors(),
        () -> consumer(Map.of()),
        admin(),
        settings.get("group.id"),
        isolation.equals("read_committed")
            ? IsolationLevel.READ_COMMITTED
            : IsolationLevel.READ_UNCOMMITTED);
  }

  @Override
  public Outages outages() {
    return Outages.of(servers());
  }

  KafkaErrors errors() {
    return new KafkaErrors(settings);
  }

  /** Tells it from other clusters. */
  String servers() {
    return settings.get("bootstrap.servers");
  }

  AdminConnection admin() {
    return new AdminConnection(errors(), () -> Admin.create(adminSettings()));
  }

  /** `own` wins over the user's settings. */
  Consumer<byte[], byte[]> consumer(Map<String, Object> own) {
    Map<String, Object> config = consumerSettings();
    config.putAll(own);
    var bytes = new ByteArrayDeserializer();
    return errors().call("connect to", () -> new KafkaConsumer<>(config, bytes, bytes));
  }

  Producer<String, byte[]> producer(Map<String, Object> own) {
    Map<String, Object> config = new HashMap<>(settings);
    config.putIfAbsent("buffer.memory", 16 << 20);
    config.putAll(own);
    return errors()
        .call(
            "connect to",
            () -> new KafkaProducer<>(config, new StringSerializer(), new ByteArraySerializer()));
  }

  private Map<String, Object> adminSettings() {
    Map<String, Object> config = new HashMap<>(settings);
    if (!config.containsKey("default.api.timeout.ms")) {
      config.putIfAbsent("request.timeout.ms", 15_000);
      config.put("default.api.timeout.ms", config.get("request.timeout.ms"));
    }
    return config;
  }

  public static Stored stored(ConsumerRecord<byte[], byte[]> record) {
    List<Header> headers =
        Stream.of(record.headers().toArray())
            .map(own -> new Header(own.key(), own.value()))
            .toList();
    return new Stored(record.offset(), record.timestamp(), record.key(), record.value(), headers);
  }

  /** They may hold secrets. */
  public Map<String, Object> consumerSettings() {
    Map<String, Object> config = new HashMap<>();
    config.put("isolation.level", "read_committed");
    config.put("default.api.timeout.ms", 15_000);
    // A fetch that waits on a quiet partition holds up those of the busy ones.
    config.put("fetch.max.wait.ms", 25);
    config.putAll(settings);
    // A committed offset says nothing of what a session held, so no consumer joins the group.
    config.remove("group.id");
    config.put("enable.auto.commit", false);
    config.put("auto.offset.reset", "none");
    config.put("allow.auto.create.topics", false);
    return config;
  }

  @Override
  public Writing write(String topic) {
    return new TopicProducer(errors(), producer(Map.of()), topic);
  }
}
