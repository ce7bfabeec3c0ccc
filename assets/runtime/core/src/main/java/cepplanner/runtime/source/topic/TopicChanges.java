package cepplanner.runtime.source.topic;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Follows a run's topics as they gain partitions, or are deleted and made again. */
final class TopicChanges {
  private final LiveConfig live;
  private final Consumer<String> warnings;

  /** The first span of each topic. */
  private final Map<String, Span> deployed = new LinkedHashMap<>();

  private final Map<Partition, Span> spans = new LinkedHashMap<>();
  private List<Span> ofEvents = List.of();
  private Map<String, Broker.Topic> topics = Map.of();
  private List<Partition> partitions = List.of();

  TopicChanges(LiveConfig live, Consumer<String> warnings) {
    this.live = live;
    this.warnings = warnings;
    for (Span span : live.spans()) {
      deployed.putIfAbsent(span.partition().topic(), span);
      spans.put(span.partition(), span);
    }
  }

  /** Those that exist. */
  List<Partition> partitions() {
    return partitions;
  }

  /** Those of events. It is the same list until one changes. */
  List<Span> spans() {
    return ofEvents;
  }

  /** Asks the broker. It fails while a topic of events is missing. */
  boolean haveChanged(Broker.Reading broker) {
    Map<String, Broker.Topic> now = broker.describe(deployed.keySet());
    if (now.equals(topics)) {
      return false;
    }
    for (String topic : live.topics()) {
      if (!now.containsKey(topic)) {
        String what = "Kafka no longer has the topic %s, so time stands still";
        throw new RunFailure("topic", what.formatted(Json.quote(topic)), null, "create it again");
      }
    }
    List<Partition> all = new ArrayList<>();
    now.forEach(
        (name, topic) ->
            IntStream.range(0, topic.partitions())
                .forEach(each -> all.add(new Partition(name, each))));
    Map<Partition, Long> beginnings = broker.beginnings(all);
    for (Partition partition : all) {
      String id = now.get(partition.topic()).id();
      spans.putIfAbsent(
          partition,
          deployed.get(partition.topic()).anew(partition.number(), id, beginnings.get(partition)));
    }
    spans.replaceAll(
        (partition, span) -> {
          Broker.Topic topic = now.get(partition.topic());
          return topic == null || span.topicId() == null || span.topicId().equals(topic.id())
              ? span
              : span.anew(partition.number(), topic.id(), beginnings.getOrDefault(partition, 0L));
        });
    topics = now;
    partitions = List.copyOf(all);
    ofEvents = spans.values().stream().filter(Span::events).toList();
    return true;
  }

  /** Warns of records that the run will never read. */
  void checkReferences(Map<Partition, Long> ends) {
    for (Span span : spans.values()) {
      if (!span.events() && ends.getOrDefault(span.partition(), 0L) > span.end()) {
        String what = "the topic %s has new reference facts, which are not loaded";
        warnings.accept(
            RunFailure.message(
                "warning",
                "reference",
                what.formatted(Json.quote(span.partition().topic())),
                null,
                "make the stream \"live\"; or stop, and deploy again with --fresh"));
      }
    }
  }
}
