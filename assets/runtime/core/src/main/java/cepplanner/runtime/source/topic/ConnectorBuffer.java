package cepplanner.runtime.source.topic;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.broker.Broker.Range;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.broker.Outages;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.transport.SpillQueue;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.collections4.SetUtils;

/** Records that an engine's own connector has fetched, which a reader polls as from the broker. */
public final class ConnectorBuffer implements Broker.Fetching {
  private static final int MEMORY_BYTES = 32 << 20;
  private static final long BEGINNING_MILLIS = 1000;

  private static final class Lane {
    final Partition partition;
    final SpillQueue waiting;

    /** The last that were polled, which a reader may not have come to. */
    final Deque<byte[]> polled = new ArrayDeque<>();

    long next;

    /** No record lies between `next` and the one offset; one is known to lie at the other. */
    long emptyUpTo = -1;

    long pending = -1;

    /** The partition's first offset, and when the broker told it. */
    long beginning;

    long beginningAt = Long.MIN_VALUE / 2;

    Lane(Partition partition, long limit) {
      this.partition = partition;
      waiting = new SpillQueue(limit);
    }
  }

  private final LiveConfig live;
  private final Broker.Reading broker;

  /** By the partitions' numbers, and by the partitions. */
  private final Map<Integer, Lane> numbered = new HashMap<>();

  private final Map<Partition, Lane> lanes = new HashMap<>();

  /** A connector goes on at its old offset in a topic that is made again, so these bypass it. */
  private final Set<Partition> bypassing = new HashSet<>();

  private final Broker.Reading bypass;

  public ConnectorBuffer(LiveConfig live) {
    this.live = live;
    broker = live.broker().read();
    bypass = live.broker().read();
  }

  private Lane lane(Partition partition) {
    return lanes.computeIfAbsent(
        partition, key -> new Lane(key, MEMORY_BYTES / live.spans().size()));
  }

  /** `span` is the partition's number in the run. */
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
    Lane lane = numbered.computeIfAbsent(spanOf(encoded), number -> lane(live.partitionAt(number)));
    if (!bypassing.contains(lane.partition)) {
      lane.waiting.add(encoded);
    }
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
  public void isOfTopic(Partition partition, String id) {
    boolean isDeployed =
        live.spans().stream()
            .filter(span -> span.partition().topic().equals(partition.topic()))
            .allMatch(span -> span.topicId() == null || span.topicId().equals(id));
    if (!isDeployed && bypassing.add(partition)) {
      lane(partition).waiting.close();
      lane(partition).polled.clear();
    }
  }

  @Override
  public void follow(Map<Partition, Long> offsets) {
    offsets.forEach((partition, offset) -> lane(partition).next = offset);
    if (!bypassing.isEmpty()) {
      Map<Partition, Long> own = new HashMap<>(offsets);
      own.keySet().retainAll(bypassing);
      bypass.follow(own);
    }
  }

  @Override
  public Map<Partition, List<Stored>> poll(Set<Partition> wanted) {
    Map<Partition, List<Stored>> polled =
        new HashMap<>(bypass.poll(Set.copyOf(SetUtils.intersection(wanted, bypassing))));
    for (Partition partition : wanted) {
      Lane lane = lane(partition);
      byte[] encoded;
      for (int count = 0;
          count < TopicInput.ENOUGH && (encoded = lane.waiting.poll()) != null;
          count++) {
        Stored record = decode(encoded);
        if (record.offset() < lane.next) {
          continue;
        }
        requireNoneDeleted(lane, record.offset());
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

  /** The connector passes over what Kafka has deleted, but transactions leave gaps too. */
  private void requireNoneDeleted(Lane lane, long offset) {
    long due = position(lane.partition);
    if (offset > due) {
      if (Outages.now() - lane.beginningAt > BEGINNING_MILLIS) {
        lane.beginning = broker.beginnings(List.of(lane.partition)).get(lane.partition);
        lane.beginningAt = Outages.now();
      }
      if (lane.beginning > due) {
        throw new Broker.OffsetGone(lane.partition.name(), due).failure();
      }
    }
  }

  @Override
  public long position(Partition partition) {
    return bypassing.contains(partition)
        ? bypass.position(partition)
        : Math.max(lane(partition).next, lane(partition).emptyUpTo);
  }

  /** Transactions leave offsets without a record, which only the broker can tell from a delay. */
  @Override
  public boolean hasReached(Partition partition, long offset) {
    Lane lane = lane(partition);
    if (!bypassing.contains(partition)
        && position(partition) < offset
        && lane.pending < lane.next) {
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
    bypass.close();
    broker.close();
  }
}
