package cepplanner.runtime.config;

import cepplanner.runtime.broker.Broker;
import java.io.Serializable;
import java.util.List;

/**
 * What sets a run on topics apart from one on files.
 *
 * @param spans in the order of their names
 * @param idleMillis how long a partition must be quiet before its time moves on; negative for never
 * @param aheadMillis how far an event's time may be ahead of the wall clock
 * @param detections the topic that they go to, or null for the file
 * @param outputs the same for outputs
 * @param endpoint null if the run serves none
 * @param spread whether each reader is placed on its own
 */
public record LiveConfig(
    Broker broker,
    List<Span> spans,
    long idleMillis,
    long aheadMillis,
    String detections,
    String outputs,
    Endpoint endpoint,
    boolean spread)
    implements Serializable {

  /**
   * A partition as it was when the run was deployed.
   *
   * @param streams those that its topic carries
   * @param references whether reference facts are read from it, from `beginning` to `end`
   * @param events whether events are read from it, from `from` on
   * @param topicId of the topic whose offsets these are; null in the first release's state
   */
  public record Span(
      Broker.Partition partition,
      List<String> streams,
      boolean references,
      boolean events,
      long beginning,
      long from,
      long end,
      String topicId)
      implements Serializable {
    public Span between(long from, long end) {
      return new Span(partition, streams, references, events, beginning, from, end, topicId);
    }

    /** For one that was stored without its topic's id. */
    public Span ofTopic(String id) {
      return new Span(
          partition,
          streams,
          references,
          events,
          beginning,
          from,
          end,
          topicId == null ? id : topicId);
    }

    /** A partition of this topic, as it is now, that the run reads from its beginning. */
    public Span anew(int number, String id, long first) {
      var other = new Broker.Partition(partition.topic(), number);
      return new Span(other, streams, false, events, first, first, first, id);
    }

    /** Whether an offset with this hash is of its topic. */
    public boolean holds(long hash) {
      return hash == 0 || hash == topicHash();
    }

    /** Its topic's id as offsets and the clock's log have it; 0 if that is not known. */
    public long topicHash() {
      return topicId == null ? 0 : Integer.toUnsignedLong(topicId.hashCode()) + 1;
    }
  }

  /** No topic has more. */
  private static final int MOST_PARTITIONS = 100_003;

  /**
   * A number for each partition of events, by which the readers share them. Those of the spans come
   * first, and those that are added later have theirs whenever they are found.
   */
  public int numberOf(Broker.Partition partition) {
    List<Broker.Partition> known = ofEvents().stream().map(Span::partition).toList();
    return known.contains(partition)
        ? known.indexOf(partition)
        : known.size() + topics().indexOf(partition.topic()) * MOST_PARTITIONS + partition.number();
  }

  public Broker.Partition partitionAt(int number) {
    int beyond = number - ofEvents().size();
    return beyond < 0
        ? ofEvents().get(number).partition()
        : new Broker.Partition(topics().get(beyond / MOST_PARTITIONS), beyond % MOST_PARTITIONS);
  }

  /** Those of events. */
  public List<String> topics() {
    return ofEvents().stream().map(span -> span.partition().topic()).distinct().toList();
  }

  public List<Span> ofEvents() {
    return spans.stream().filter(Span::events).toList();
  }

  public List<Span> ofReferences() {
    return spans.stream().filter(Span::references).toList();
  }
}
