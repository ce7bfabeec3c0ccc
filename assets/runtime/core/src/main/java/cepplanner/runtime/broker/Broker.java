package cepplanner.runtime.broker;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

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
  record Stored(long offset, long timestamp, byte[] key, byte[] value) {}

  /** Offsets of a partition, `to` excluded. */
  record Range(Partition partition, long from, long to) {}

  /** The records of known partitions, for one thread. */
  interface Fetching extends AutoCloseable {

    /** Waits for the first `most` records of each range. It ends any {@link #follow}. */
    Map<Partition, List<Stored>> read(List<Range> ranges, int most);

    /** Sets where {@link #poll} goes on from. */
    void follow(Map<Partition, Long> offsets);

    /** What has arrived of these partitions, without waiting. */
    Map<Partition, List<Stored>> poll(Set<Partition> wanted);

    /** The offset after all that was polled, or -1 if that is not known just now. */
    long position(Partition partition);

    /** Whether all before this offset has been polled, and nothing after it. */
    default boolean isAt(Partition partition, long offset) {
      return position(partition) == offset;
    }

    @Override
    void close();
  }

  /** A connection for one thread, which also tells what the broker holds. */
  interface Reading extends Fetching {
    /** None, if there is no such topic. */
    List<Partition> partitions(String topic);

    Set<String> topics();

    Map<Partition, Long> beginnings(Collection<Partition> partitions);

    Map<Partition, Long> ends(Collection<Partition> partitions);
  }

  /** A connection to one topic. */
  interface Writing extends AutoCloseable {
    void send(String key, byte[] value);

    /** Waits until all that was sent is stored or lost. */
    void flush();

    /** Fails if a record sent since the last check has been lost. */
    void check();

    @Override
    void close();
  }

  Reading read();

  Writing write(String topic);
}
