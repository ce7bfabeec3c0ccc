package cepplanner.runtime.source.topic;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Range;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.transport.SpillQueue;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Records that an engine's own connector has fetched, which a reader polls as from the broker. */
public final class ConnectorBuffer implements Broker.Fetching {
  private static final int MEMORY_BYTES = 32 << 20;

  private static final class Lane {
    final SpillQueue waiting;

    /** The last that were polled, which a reader may not have come to. */
    final Deque<byte[]> polled = new ArrayDeque<>();

    long next;

    /** No record lies between `next` and the one offset; one is known to lie at the other. */
    long emptyUpTo = -1;

    long pending = -1;

    Lane(long limit) {
      waiting = new SpillQueue(limit);
    }
  }

  private final List<Span> spans;
  private final Broker.Reading broker;
  private final Map<Partition, Lane> lanes = new HashMap<>();

  public ConnectorBuffer(LiveConfig live) {
    spans = live.ofEvents();
    broker = live.broker().read();
    spans.forEach(span -> lanes.put(span.partition(), new Lane(MEMORY_BYTES / spans.size())));
  }

  /** `span` is the partition's index among those of events. */
  public static byte[] encode(int span, Stored record) {
    byte[] parts = record.parts();
    ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + 2 * Long.BYTES + parts.length);
    return bytes
        .putInt(span)
        .putLong(record.offset())
        .putLong(record.timestamp())
        .put(parts)
        .array();
  }

  public static int spanOf(byte[] encoded) {
    return ByteBuffer.wrap(encoded).getInt();
  }

  private static Stored decode(byte[] encoded) {
    ByteBuffer bytes = ByteBuffer.wrap(encoded).position(Integer.BYTES);
    return Stored.of(bytes.getLong(), bytes.getLong(), bytes);
  }

  public void add(byte[] encoded) {
    lanes.get(spans.get(spanOf(encoded)).partition()).waiting.add(encoded);
  }

  /** The records from these places on. */
  public List<byte[]> unread(Map<String, SourceOffset> offsets) {
    List<byte[]> unread = new ArrayList<>();
    lanes.forEach(
        (partition, lane) -> {
          SourceOffset offset = offsets.get(partition.name());
          lane.polled.removeIf(
              each -> offset != null && decode(each).offset() < offset.place().offset());
          unread.addAll(lane.polled);
          unread.addAll(lane.waiting.copy());
        });
    return unread;
  }

  @Override
  public void follow(Map<Partition, Long> offsets) {
    offsets.forEach((partition, offset) -> lanes.get(partition).next = offset);
  }

  @Override
  public Map<Partition, List<Stored>> poll(Set<Partition> wanted) {
    Map<Partition, List<Stored>> polled = new HashMap<>();
    for (Partition partition : wanted) {
      Lane lane = lanes.get(partition);
      byte[] encoded;
      for (int count = 0;
          count < TopicInput.ENOUGH && (encoded = lane.waiting.poll()) != null;
          count++) {
        Stored record = decode(encoded);
        lane.next = record.offset() + 1;
        polled.computeIfAbsent(partition, key -> new ArrayList<>()).add(record);
        lane.polled.add(encoded);
        // A reader polls only while it has fewer than enough.
        if (lane.polled.size() > 2 * TopicInput.ENOUGH) {
          lane.polled.remove();
        }
      }
    }
    return polled;
  }

  @Override
  public long position(Partition partition) {
    return Math.max(lanes.get(partition).next, lanes.get(partition).emptyUpTo);
  }

  /** Transactions leave offsets without a record, which only the broker can tell from a delay. */
  @Override
  public boolean hasReached(Partition partition, long offset) {
    Lane lane = lanes.get(partition);
    if (position(partition) < offset && lane.pending < lane.next) {
      List<Stored> first =
          read(List.of(new Range(partition, position(partition), offset)), 1).get(partition);
      if (first.isEmpty()) {
        lane.emptyUpTo = offset;
      } else {
        lane.pending = first.get(0).offset();
      }
    }
    return position(partition) >= offset;
  }

  @Override
  public Map<Partition, List<Stored>> read(List<Range> ranges, int most) {
    return broker.read(ranges, most);
  }

  @Override
  public void close() {
    lanes.values().forEach(lane -> lane.waiting.close());
    broker.close();
  }
}
