package cepplanner.runtime.task;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.job.Interval;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Detection;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Writes a rules task's detections to their topic, so that they need not pass through the sink.
 *
 * <p>It stands between the task and the sink, and holds each batch back until the topic has
 * answered for its detections. Those that it has stored are replaced by their count, and any other
 * goes on to the sink. So a batch that the sink acknowledges is still stored whole.
 */
final class DetectionPublisher implements Consumer<byte[]> {
  /** Of each rule, so many in a second are still shown in the status. */
  private static final int SHOWN = 100;

  private record Sent(Detection detection, CompletableFuture<Boolean> isStored) {}

  private record Held(Batch batch, List<Message> others, Deque<Sent> open, List<Sent> answered) {
    boolean isAnswered() {
      while (!open.isEmpty() && open.peek().isStored().isDone()) {
        answered.add(open.remove());
      }
      return open.isEmpty();
    }
  }

  private final LiveConfig live;
  private final Clock clock;
  private final Consumer<byte[]> toSink;
  private final Map<String, Broker.Writing> topics = new HashMap<>();
  private final Deque<Held> held = new ArrayDeque<>();
  private final Map<String, Integer> shownByRule = new HashMap<>();
  private final Interval second = new Interval(1000);

  /** `live` is null in a run on files. */
  DetectionPublisher(LiveConfig live, Clock clock, Consumer<byte[]> toSink) {
    this.live = live;
    this.clock = clock;
    this.toSink = toSink;
  }

  @Override
  public void accept(byte[] bytes) {
    if (live == null || (live.detections() == null && live.outputs() == null)) {
      toSink.accept(bytes);
      return;
    }
    Held next =
        new Held(new Batch(bytes), new ArrayList<>(), new ArrayDeque<>(), new ArrayList<>());
    for (Message message; (message = next.batch().next()) != null; ) {
      if (message instanceof Detection detection && topicOf(detection) != null) {
        Broker.Writing topic = topics.computeIfAbsent(topicOf(detection), live.broker()::write);
        next.open().add(new Sent(detection, topic.offer(detection.id(), detection.json())));
      } else {
        next.others().add(message);
      }
    }
    held.add(next);
    release();
  }

  private String topicOf(Detection detection) {
    return detection.output() ? live.outputs() : live.detections();
  }

  /** Passes on the batches that are answered, in their order. */
  void release() {
    while (!held.isEmpty() && held.peek().isAnswered()) {
      toSink.accept(reduced(held.remove()));
    }
  }

  /** Waits until it can pass on all. */
  void drain() {
    topics.values().forEach(Broker.Writing::flush);
    release();
  }

  private byte[] reduced(Held whole) {
    if (second.restartIfOver(clock.millis())) {
      shownByRule.clear();
    }
    List<Message> messages = new ArrayList<>();
    List<Detection> shown = new ArrayList<>();
    long more = 0;
    long moreOutputs = 0;
    for (Sent sent : whole.answered()) {
      Detection detection = sent.detection();
      if (!sent.isStored().join()) {
        messages.add(detection);
      } else if (shownByRule.merge(detection.rule(), 1, Integer::sum) <= SHOWN) {
        shown.add(detection);
      } else {
        more += detection.output() ? 0 : 1;
        moreOutputs += detection.output() ? 1 : 0;
      }
    }
    if (!whole.answered().isEmpty()) {
      messages.add(new Message.Published(shown, more, moreOutputs));
    }
    // Last, since one of them may end the task.
    messages.addAll(whole.others());
    return whole.batch().with(messages);
  }

  void close() {
    topics.values().forEach(Broker.Writing::close);
    topics.clear();
  }
}
