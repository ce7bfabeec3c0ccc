package cepplanner.runtime.config;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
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
 */
public record LiveConfig(
    Broker broker,
    List<Span> spans,
    long idleMillis,
    long aheadMillis,
    String detections,
    String outputs,
    Endpoint endpoint)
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

    /** Fails if the topic that now has this id is not the one that it was read from. */
    public void requireTopic(String id) {
      if (topicId != null && !topicId.equals(id)) {
        String what =
            "the topic %s was deleted and made again, so the run's offsets are not of its records";
        String help = "stop, and deploy with an empty `state` and from=earliest";
        throw new RunFailure("topic", what.formatted(Json.quote(partition.topic())), null, help);
      }
    }
  }

  public List<Span> ofEvents() {
    return spans.stream().filter(Span::events).toList();
  }

  public List<Span> ofReferences() {
    return spans.stream().filter(Span::references).toList();
  }
}
