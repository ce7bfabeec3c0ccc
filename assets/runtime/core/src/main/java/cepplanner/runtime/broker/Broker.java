package cepplanner.runtime.broker;

import cepplanner.runtime.errors.RunFailure;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What a live run needs of a message broker. Whatever fails throws a {@code RunFailure}. */
public interface Broker extends Serializable {
  /** One source of a live run. */
  record Partition(String topic, int number) implements Serializable {
    /** Its name in detections, and in the order of the run. */
    public String name() {
      return topic + "-" + number;
    }
  }

  /** `timestamp` is the broker's, or negative; `value` is null in a tombstone. */
  record Stored(long offset, long timestamp, byte[] key, byte[] value, List<Header> headers) {
    /** The text of the last header of this name, or null. */
    public String header(String name) {
      return headers.stream()
          .filter(each -> each.name().equals(name) && each.value() != null)
          .map(each -> new String(each.value(), StandardCharsets.UTF_8))
          .reduce((earlier, later) -> later)
          .orElse(null);
    }

    /** The key, the value and each header's name and value, behind their lengths. */
    public byte[] parts() {
      List<byte[]> parts = new ArrayList<>(Arrays.asList(key, value));
      for (Header header : headers) {
        parts.add(header.name().getBytes(StandardCharsets.UTF_8));
        parts.add(header.value());
      }
      int size = parts.stream().mapToInt(part -> part == null ? 0 : part.length).sum();
      ByteBuffer bytes = ByteBuffer.allocate(size + parts.size() * Integer.BYTES);
      for (byte[] part : parts) {
        bytes.putInt(part == null ? -1 : part.length).put(part == null ? new byte[0] : part);
      }
      return bytes.array();
    }

    /** The rest of the buffer holds what {@link #parts} gave. */
    public static Stored of(long offset, long timestamp, ByteBuffer parts) {
      Stored record = new Stored(offset, timestamp, part(parts), part(parts), new ArrayList<>());
      while (parts.hasRemaining()) {
        record.headers.add(
            new Header(new String(part(parts), StandardCharsets.UTF_8), part(parts)));
      }
      return record;
    }

    private static byte[] part(ByteBuffer bytes) {
      int length = bytes.getInt();
      byte[] part = length < 0 ? null : new byte[length];
      if (part != null) {
        bytes.get(part);
      }
      return part;
    }
  }

  /** `value` may be null. */
  record Header(String name, byte[] value) {}

  /** A topic that is deleted and made again has another id. */
  record Topic(String id, int partitions) {}

  /** A poll has asked for an offset that its partition does not have, or no longer. */
  final class OffsetGone extends RuntimeException {
    private static final long serialVersionUID = 1;

    public OffsetGone(String source, long offset) {
      super("Kafka no longer has the offset " + offset + " of " + source, null, false, false);
    }

    /** Unless its topic has been made again. */
    public RunFailure failure() {
      String help = "keep records for longer; to go on without these, deploy with --fresh";
      return new RunFailure("retention", getMessage(), null, help);
    }
  }

  /** Offsets of a partition, `to` excluded. */
  record Range(Partition partition, long from, long to) {}

  /** The records of known partitions, for one thread. */
  interface Fetching extends AutoCloseable {

    /** Waits for the first `most` records of each range. It ends any {@link #follow}. */
    Map<Partition, List<Stored>> read(List<Range> ranges, int most);

    /** Sets where {@link #poll} goes on from. */
    void follow(Map<Partition, Long> offsets);

    /** Says which topic of that name the partition is of now. Call it before {@link #follow}. */
    default void isOfTopic(Partition partition, String id) {}

    /** What has arrived of these partitions, without waiting. */
    Map<Partition, List<Stored>> poll(Set<Partition> wanted);

    /** The offset after all that was polled, or -1 if that is not known just now. */
    long position(Partition partition);

    /** Whether all before this offset has been polled. */
    default boolean hasReached(Partition partition, long offset) {
      return position(partition) >= offset;
    }

    @Override
    void close();
  }

  /** A connection for one thread, which also tells what the broker holds. */
  interface Reading extends Fetching {
    /** Without those that do not exist. */
    Map<String, Topic> describe(Collection<String> topics);

    Set<String> topics();

    Map<Partition, Long> beginnings(Collection<Partition> partitions);

    /** Up to where they can be read, which is where the first open transaction begins. */
    Map<Partition, Long> ends(Collection<Partition> partitions);

    /** Up to where they have been written. */
    Map<Partition, Long> highWatermarks(Collection<Partition> partitions);

    /** The offset of the first record whose timestamp is not before this time, or else the end. */
    long offsetAt(Partition partition, long time);

    /** Tells lag monitors how far the run has read. Nothing goes on from there. */
    void commit(Map<Partition, Long> offsets);
  }

  /** A connection to one topic. */
  interface Writing extends AutoCloseable {
    void send(String key, byte[] value);

    /** As {@link #send}, but it only tells whether the record is stored, and fails no check. */
    CompletableFuture<Boolean> offer(String key, byte[] value);

    /** Waits until all that was sent is stored or lost. */
    void flush();

    /** The values that the topic has refused for their size, since the last call. */
    List<byte[]> tooLarge();

    /** Fails if a record sent since the last check has been lost. */
    void check();

    @Override
    void close();
  }

  Reading read();

  Outages outages();

  Writing write(String topic);
}
