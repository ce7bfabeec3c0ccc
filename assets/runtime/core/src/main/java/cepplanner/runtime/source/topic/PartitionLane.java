package cepplanner.runtime.source.topic;

import cepplanner.runtime.broker.Outages.Outage;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.source.Input;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.source.topic.EndOffsetMonitor.EndOffsets;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** The events of one partition, which go on when its topic is deleted and made again. */
final class PartitionLane {
  /** What all lanes of a reader share. */
  record Shared(
      LiveConfig live,
      long start,
      WallClockLog log,
      SourceContext context,
      Consumer<String> warnings) {}

  /** The positions in a new topic lie beyond all of the old one, however much of it was read. */
  private static final int POSITION_BITS = 44;

  private final Shared shared;

  /** As the broker last described it. */
  Span span;

  PartitionReader records;
  SourceReader source;
  Stamped head;

  /** Whether its topic has it. */
  private boolean exists = true;

  /** Whether the records of an earlier topic have all left the reorder buffer. */
  private boolean isReleased;

  private Outage outage = Outage.NONE;

  /**
   * @param deployed null for a partition that has been added since
   * @param passed the latest stamp that may have been sent, for such a one
   */
  PartitionLane(Shared shared, Span span, Span deployed, Input.Start from, LongSupplier passed) {
    this.shared = shared;
    SourceOffset stored = from.offsets().get(span.partition().name());
    long topic = stored == null ? 0 : stored.place().check();
    topic = topic != 0 ? topic : (deployed == null ? span : deployed).topicHash();
    open(span, topic);
    if (stored == null && deployed == null) {
      source.moveTo(records.log.joined(() -> passed.getAsLong() + 1, now()));
    } else {
      source.resume(from);
    }
  }

  private long now() {
    return shared.context().clock().millis();
  }

  private void open(Span own, long topic) {
    span = own;
    String name = own.partition().name();
    var log = shared.log().of(name, topic);
    records = new PartitionReader(shared.live(), own, shared.context(), shared.start(), log);
    records.topic = topic;
    records.confirmed = 0;
    source = new SourceReader(name, records, Pass.EVENTS, shared.start(), shared.context());
  }

  /** Whether it wants the partition's records just now. */
  boolean isFetched() {
    return exists && !isReplaced();
  }

  /** Whether it is still reading what it had of an earlier topic. */
  boolean isReplaced() {
    return records.topic != span.topicHash() && records.topic != 0 && span.topicHash() != 0;
  }

  /** Takes an answer, which has it as `described`. */
  void hear(EndOffsets answer, Span described) {
    boolean wasReplaced = isReplaced();
    span = described;
    exists = answer.ends().containsKey(span.partition());
    if (isReplaced()) {
      records.dropUnconfirmed();
      if (!wasReplaced && records.fetched() < records.confirmed - 1) {
        report("error", "it had records that were not read, so detections may be missing");
      }
      return;
    }
    // Several producers resend one after the other what an outage has held up.
    boolean isNew = records.confirmed == 0;
    if (answer.outage() != outage && (!isNew || answer.asked() < answer.outage().calmFrom())) {
      // An earlier reader may have read up to the end.
      long from = isNew ? answer.end(span) : records.confirmed;
      records.log.setExtraLateness(from, answer.outage().millis(), now());
    }
    outage = answer.outage();
    records.confirmed = answer.end(span);
    if (answer.asked() >= outage.calmFrom()) {
      records.log.setExtraLateness(records.confirmed, 0, now());
    }
  }

  /** Sets `head`, to null if it has nothing just now. */
  void readNext() {
    head = source.next();
    if (head == null && isReplaced() && !isReleased) {
      isReleased = true;
      source.moveTo(source.newest());
      head = source.next();
    }
    if (head == null && isReplaced()) {
      beginNewTopic();
    }
  }

  private void beginNewTopic() {
    SourceOffset last = source.offset(false);
    isReleased = false;
    open(span, span.topicHash());
    long next = ((last.position() >> POSITION_BITS) + 1) << POSITION_BITS;
    var first = last.inNewTopic(span.from(), records.log.firstPosition(() -> next, now()));
    source.resume(new Input.Start(Map.of(source.name(), first), Event.REFERENCE));
    long left = last.place().offset();
    if (left < records.log.left(left, now()) - 1) {
      report("error", "its last records cannot be read again, so detections may be missing");
    }
    report("warning", "the new one is read from its beginning, and the old one's records are gone");
  }

  private void report(String severity, String what) {
    String topic = Json.quote(span.partition().topic());
    String whole = "the topic " + topic + " was deleted and made again; " + what;
    shared.warnings().accept(RunFailure.message(severity, "topic", whole, null, null));
  }
}
