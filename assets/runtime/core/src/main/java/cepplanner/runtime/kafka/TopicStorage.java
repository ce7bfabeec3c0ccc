package cepplanner.runtime.kafka;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.kafka.CompactedTable.Row;
import cepplanner.runtime.store.Storage;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.function.Uncheck;

/**
 * State in a compacted topic. Its first partition has a record for each key, and every process
 * keeps a copy of that. A large value lies in chunks in another partition, and its record says
 * where.
 */
public final class TopicStorage implements Storage {
  static final int CHUNK_BYTES = 512 << 10;

  private static final long serialVersionUID = 1;
  private static final int LARGEST_INLINE = 32 << 10;
  private static final int CHUNKS_AT_ONCE = 16;

  /** How the record of a large value starts. No small one does: it is JSON, or a zip. */
  private static final byte CHUNKED = '@';

  /** Compaction keeps a key's last record, so each claim has a key of its own after this. */
  private static final String CLAIM = "#";

  /** `first` and `last` are offsets, and negative until all the chunks are stored. */
  private record Chunks(String id, int partition, int count, long first, long last) {
    /** Null for a small value. */
    static Chunks of(byte[] value) {
      return value == null || value.length == 0 || value[0] != CHUNKED
          ? null
          : Uncheck.get(() -> Json.MAPPER.readValue(value, 1, value.length - 1, Chunks.class));
    }

    byte[] value() {
      return ((char) CHUNKED + Json.MAPPER.valueToTree(this).toString())
          .getBytes(StandardCharsets.UTF_8);
    }

    String key(int index) {
      return id + "/" + index;
    }
  }

  private final Kafka kafka;
  private final String topic;

  public TopicStorage(Kafka kafka, String topic) {
    this.kafka = kafka;
    this.topic = topic;
  }

  private CompactedTable table() {
    return CompactedTable.of(kafka, topic);
  }

  /** Of several claims, the first. Null if there is none, or it is not all stored. */
  private byte[] record(String key) {
    return table().startingWith(key).entrySet().stream()
        .filter(row -> row.getKey().equals(key) || row.getKey().startsWith(key + CLAIM))
        .map(Map.Entry::getValue)
        .min(Comparator.comparingLong(Row::offset))
        .map(Row::value)
        .filter(value -> Chunks.of(value) == null || Chunks.of(value).first() >= 0)
        .orElse(null);
  }

  @Override
  public byte[] read(String key) {
    byte[] value = record(key);
    Chunks chunks = Chunks.of(value);
    return chunks == null ? value : read(chunks);
  }

  /** What has been deleted meanwhile is left out, so that the value reads as damaged. */
  private byte[] read(Chunks chunks) {
    var partition = new Broker.Partition(topic, chunks.partition());
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    try (Broker.Reading broker = kafka.read()) {
      for (long from = chunks.first(); from <= chunks.last(); ) {
        var rest = new Broker.Range(partition, from, chunks.last() + 1);
        from = rest.to();
        for (Broker.Stored each : broker.read(List.of(rest), CHUNKS_AT_ONCE).get(partition)) {
          from = each.offset() + 1;
          if (new String(each.key(), StandardCharsets.UTF_8).startsWith(chunks.id())) {
            value.writeBytes(each.value());
          }
        }
      }
    }
    return value.toByteArray();
  }

  @Override
  public boolean has(String key) {
    return record(key) != null;
  }

  /** It leaps from name to name, since tasks list the root several times a second. */
  @Override
  public List<String> list(String key) {
    String prefix = key.isEmpty() ? "" : key + "/";
    TreeSet<String> names = new TreeSet<>();
    for (String next = table().ceiling(prefix); next != null && next.startsWith(prefix); ) {
      String rest = next.substring(prefix.length());
      String name = rest.split("[/" + CLAIM + "]")[0];
      boolean isFolder = rest.startsWith(name + "/");
      if (isFolder || has(prefix + name) || name.startsWith(".")) {
        names.add(name);
      }
      next = table().ceiling(isFolder ? prefix + name + "/" + Character.MAX_VALUE : next + "\0");
    }
    return List.copyOf(names);
  }

  @Override
  public void write(String key, byte[] value) {
    CompactedTable table = table();
    Chunks old = Chunks.of(record(key));
    table.await(table.put(key, value.length > LARGEST_INLINE ? chunked(key, value) : value));
    free(old);
  }

  /** Stores the chunks, and gives the record that finds them. */
  private byte[] chunked(String key, byte[] value) {
    CompactedTable table = table();
    String id = UUID.randomUUID().toString();
    int partition = 1 + Math.floorMod(id.hashCode(), table.partitions() - 1);
    int count = (value.length - 1) / CHUNK_BYTES + 1;
    Chunks begun = new Chunks(id, partition, count, -1, -1);
    if (!has(key)) {
      // After a crash on the way, deleting the key deletes the chunks.
      table.await(table.put(key, begun.value()));
    }
    List<CompletableFuture<Long>> sent = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      int from = index * CHUNK_BYTES;
      byte[] chunk =
          Arrays.copyOfRange(value, from, from + Math.min(CHUNK_BYTES, value.length - from));
      sent.add(table.send(partition, begun.key(index), chunk));
    }
    List<Long> offsets = sent.stream().map(table::await).toList();
    return new Chunks(id, partition, count, offsets.get(0), offsets.get(count - 1)).value();
  }

  /** Deletes the chunks, which may be null, unless a copy still needs them. */
  private void free(Chunks chunks) {
    if (chunks != null
        && table().startingWith("").values().stream()
            .map(row -> Chunks.of(row.value()))
            .noneMatch(other -> other != null && other.id().equals(chunks.id()))) {
      for (int index = 0; index < chunks.count(); index++) {
        table().send(chunks.partition(), chunks.key(index), null);
      }
    }
  }

  @Override
  public void post(String key, byte[] value) {
    if (value.length > LARGEST_INLINE || Chunks.of(record(key)) != null) {
      write(key, value);
    } else {
      table().put(key, value);
    }
  }

  @Override
  public boolean claim(String key, byte[] value) {
    CompactedTable table = table();
    if (has(key)) {
      return false;
    }
    // It must not show before the broker has put it in order.
    long own = table.await(table.send(0, key + CLAIM + UUID.randomUUID(), value));
    table.readUpTo(own + 1);
    return table.startingWith(key + CLAIM).values().stream().noneMatch(row -> row.offset() < own);
  }

  /** The two share their chunks. */
  @Override
  public void copy(String from, String to) {
    byte[] value = record(from);
    if (value != null) {
      write(to, value);
    }
  }

  @Override
  public void move(String from, String to) {
    if (!has(from)) {
      throw new RunFailure("state", "this entry has been deleted", place(from), null).passing();
    }
    copy(from, to);
    delete(from);
  }

  @Override
  public void delete(String key) {
    table()
        .startingWith(key)
        .forEach(
            (own, row) -> {
              if (own.equals(key) || own.startsWith(key + "/") || own.startsWith(key + CLAIM)) {
                table().put(own, null);
                free(Chunks.of(row.value()));
              }
            });
  }

  @Override
  public void refresh() {
    table().flush();
    table().refresh();
  }

  @Override
  public void release() {
    CompactedTable.release(kafka, topic);
  }

  @Override
  public String place(String key) {
    return "the topic " + Json.quote(topic) + (key.isEmpty() ? "" : ", " + key);
  }
}
