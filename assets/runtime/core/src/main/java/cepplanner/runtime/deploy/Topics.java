package cepplanner.runtime.deploy;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.deploy.ClusterRequirements.Stream;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Which topics a run reads and writes, and from where. */
final class Topics {
  private static final String NAME = "[A-Za-z0-9._-]{1,249}";
  private static final String LEGAL = "a topic's name: letters, digits, `.`, `_` and `-`";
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

  /** Fails on a topic that does not exist, and makes none. */
  List<Span> resolve(Broker broker) {
    List<Span> spans = new ArrayList<>();
    try (Broker.Reading reading = broker.read()) {
      for (String key : written.keySet()) {
        if (of(key) != null) {
          partitions(reading, of(key), key, key);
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
    List<Span> now = resolve(broker);
    requireSame(before, now);
    for (Span span : now) {
      Span old = earlier.get(span.partition());
      boolean known = read.contains(span.partition().topic());
      long from = old != null && old.events() ? old.from() : known ? span.beginning() : span.end();
      spans.add(span.between(from, old == null ? span.end() : old.end()));
    }
    return List.copyOf(spans);
  }

  /** Fails if a topic of the earlier spans has been replaced. */
  static void requireSame(List<Span> before, List<Span> now) {
    Map<String, String> ids = new HashMap<>();
    now.forEach(span -> ids.put(span.partition().topic(), span.topicId()));
    before.forEach(
        span -> span.requireTopic(ids.getOrDefault(span.partition().topic(), span.topicId())));
  }

  private List<Span> spans(Broker.Reading reading, String topic, List<Stream> carried) {
    String first = carried.get(0).name();
    List<Partition> partitions =
        partitions(reading, topic, "the stream " + Json.quote(first), "topic." + first);
    Map<Partition, Long> beginnings = reading.beginnings(partitions);
    Map<Partition, Long> ends = reading.ends(partitions);
    String id = reading.id(topic);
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

  private static List<Partition> partitions(
      Broker.Reading reading, String topic, String purpose, String key) {
    List<Partition> partitions = topic.matches(NAME) ? reading.partitions(topic) : List.of();
    if (partitions.isEmpty()) {
      List<String> all =
          reading.topics().stream().filter(name -> !name.startsWith("__")).sorted().toList();
      String known = String.join(", ", all.subList(0, Math.min(all.size(), LISTED)));
      String listed = all.isEmpty() ? "none" : known + (all.size() > LISTED ? ", ..." : "");
      String what = "Kafka has no topic " + Json.quote(topic) + ", for " + purpose;
      String help = "create it, or set `" + key + "`; there are: " + listed;
      throw new RunFailure("topic", what, null, help);
    }
    return partitions;
  }
}
