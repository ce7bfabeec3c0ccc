package cepplanner.runtime.deploy;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.deploy.ClusterRequirements.Stream;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.kafka.TopicAdmin;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Which topics a run reads and writes, and from where. */
final class Topics {
  static final String NAME = "[A-Za-z0-9._-]{1,249}";
  static final String LEGAL = "a topic's name: letters, digits, `.`, `_` and `-`";
  private static final int LISTED = 10;

  private final Map<String, List<Stream>> streams = new TreeMap<>();
  private final Map<String, String> written = new TreeMap<>();
  private final boolean earliest;

  Topics(List<Stream> read, SettingsFile settings) {
    String shared = settings.matching("topic", NAME, LEGAL, null);
    for (Stream stream : read) {
      String planned =
          shared != null ? shared : stream.topic() != null ? stream.topic() : stream.name();
      String topic = settings.matching("topic." + stream.name(), NAME, LEGAL, planned);
      streams.computeIfAbsent(topic, key -> new ArrayList<>()).add(stream);
    }
    for (String key : List.of("detections", "outputs")) {
      String topic = settings.matching(key, NAME, LEGAL, null);
      if (topic != null && streams.containsKey(topic)) {
        throw settings.wrong(key, "the run reads that topic; give " + key + " their own");
      }
      written.put(key, topic);
    }
    earliest =
        "earliest".equals(settings.matching("from", "earliest|latest", "earliest or latest", null));
  }

  /** The topic for "detections" or "outputs", or null. */
  String of(String key) {
    return written.get(key);
  }

  Set<String> read() {
    return streams.keySet();
  }

  Set<String> written() {
    return written.values().stream().filter(Objects::nonNull).collect(Collectors.toSet());
  }

  /** Fails on a topic that does not exist, and makes none. */
  List<Span> resolve(Broker broker) {
    List<Span> spans = new ArrayList<>();
    try (Broker.Reading reading = broker.read()) {
      for (String key : written.keySet()) {
        if (of(key) != null) {
          find(reading, of(key), key, key);
        }
      }
      streams.forEach((topic, carried) -> spans.addAll(spans(reading, topic, carried)));
    }
    if (spans.stream().noneMatch(Span::events)) {
      throw new RunFailure("topic", "no rule reads a stream of events", null, "use ./run local");
    }
    spans.sort(Comparator.comparing(span -> span.partition().name()));
    return List.copyOf(spans);
  }

  /**
   * For a plan that takes over from one with these spans. A new topic is read from its end, and a
   * new partition of a known one from its beginning.
   */
  List<Span> resolve(Broker broker, List<Span> before) {
    Map<Partition, Span> earlier = new HashMap<>();
    before.forEach(span -> earlier.put(span.partition(), span));
    List<String> read =
        before.stream().filter(Span::events).map(span -> span.partition().topic()).toList();
    List<Span> spans = new ArrayList<>();
    for (Span span : resolve(broker)) {
      Span old = earlier.get(span.partition());
      old =
          old != null && old.ofTopic(span.topicId()).topicId().equals(span.topicId()) ? old : null;
      boolean known = read.contains(span.partition().topic());
      long from = old != null && old.events() ? old.from() : known ? span.beginning() : span.end();
      spans.add(span.between(from, old == null ? span.end() : old.end()));
    }
    return List.copyOf(spans);
  }

  /** The spans of a stored run, with the ids that the first release did not keep. */
  static List<Span> withIds(List<Span> stored, List<Span> now) {
    Map<String, String> ids = new HashMap<>();
    now.forEach(span -> ids.put(span.partition().topic(), span.topicId()));
    return stored.stream().map(span -> span.ofTopic(ids.get(span.partition().topic()))).toList();
  }

  /** For the topics from which reference facts are about to be loaded. */
  static void checkRetention(List<Span> spans, TopicAdmin admin, Consumer<String> warnings) {
    Map<String, Long> deleted = new TreeMap<>();
    spans.stream()
        .filter(Span::references)
        .forEach(span -> deleted.merge(span.partition().topic(), span.beginning(), Long::sum));
    deleted.forEach(
        (topic, count) -> {
          if (admin.expires(topic)) {
            String what = "the topic " + Json.quote(topic) + " holds reference facts, and Kafka ";
            String help = "give it cleanup.policy=compact or retention.ms=-1";
            if (count > 0) {
              what += "has deleted its first " + count + " records";
              throw new RunFailure(
                  "retention", what, null, help + ", and send any that are missing");
            }
            warnings.accept(
                RunFailure.message("warning", "retention", what + "will delete them", null, help));
          }
        });
  }

  private List<Span> spans(Broker.Reading reading, String topic, List<Stream> carried) {
    String first = carried.get(0).name();
    Broker.Topic found = find(reading, topic, "the stream " + Json.quote(first), "topic." + first);
    List<Partition> partitions =
        IntStream.range(0, found.partitions())
            .mapToObj(each -> new Partition(topic, each))
            .toList();
    Map<Partition, Long> beginnings = reading.beginnings(partitions);
    Map<Partition, Long> ends = reading.ends(partitions);
    String id = found.id();
    boolean references = carried.stream().anyMatch(Stream::reference);
    boolean events = carried.stream().anyMatch(each -> !each.reference() || each.live());
    List<String> names = carried.stream().map(Stream::name).toList();
    List<Span> spans = new ArrayList<>();
    for (Partition partition : partitions) {
      long beginning = beginnings.get(partition);
      long end = ends.get(partition);
      long from = earliest ? beginning : end;
      spans.add(new Span(partition, names, references, events, beginning, from, end, id));
    }
    return spans;
  }

  private static Broker.Topic find(
      Broker.Reading reading, String topic, String purpose, String key) {
    Broker.Topic found = topic.matches(NAME) ? reading.describe(List.of(topic)).get(topic) : null;
    if (found == null) {
      List<String> all =
          reading.topics().stream().filter(name -> !name.startsWith("__")).sorted().toList();
      String known = String.join(", ", all.subList(0, Math.min(all.size(), LISTED)));
      String listed = all.isEmpty() ? "none" : known + (all.size() > LISTED ? ", ..." : "");
      String what = "Kafka has no topic " + Json.quote(topic) + ", for " + purpose;
      String help = "create it, or set `" + key + "`; there are: " + listed;
      throw new RunFailure("topic", what, null, help);
    }
    return found;
  }
}
