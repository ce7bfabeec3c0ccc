package cepplanner.runtime.transport;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.transport.Message.Detection;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Watermark;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;

/** Numbered bytes, which any engine can carry and none can lose unnoticed. Each stands alone. */
public final class Batch {
  static final int FORMAT = 1;

  static final List<Class<? extends Message>> KINDS =
      List.of(
          Event.class,
          Watermark.class,
          Detection.class,
          Message.Rejected.class,
          Message.Violation.class,
          Message.Stop.class,
          Message.Progress.class,
          Message.Warning.class,
          Message.ReaderOffsets.class,
          Message.Late.class,
          Message.Thrown.class,
          Message.Published.class);

  /** In place of the format: a seal comes first. */
  private static final byte SEALED = 0;

  /**
   * What a sender in a run with state says of a batch.
   *
   * @param turn changes when the sender restarts or rewinds
   * @param from a reader has sent all its events up to this count before; a rules task knows its
   *     batches below this number to be stored
   * @param to a reader's count with this batch; the time before which a rules task has reported all
   */
  public record Seal(long turn, long from, long to) {
    public byte[] around(byte[] batch) {
      return ByteBuffer.allocate(1 + 3 * Long.BYTES + batch.length)
          .put(SEALED)
          .putLong(turn)
          .putLong(from)
          .putLong(to)
          .put(batch)
          .array();
    }
  }

  /** Null in a run without state. */
  public final Seal seal;

  public final byte[] bytes;
  public final String sender;

  /** By the sender's wall clock. */
  final long sentAt;

  public final long number;

  private final List<String> names = new ArrayList<>();
  private int at;
  private long stamp;

  public Batch(byte[] bytes) {
    this.bytes = bytes;
    ByteBuffer head = ByteBuffer.wrap(bytes);
    seal = head.get() == SEALED ? new Seal(head.getLong(), head.getLong(), head.getLong()) : null;
    at = seal == null ? 0 : head.position();
    if (number() != FORMAT) {
      throw new RunFailure("format", "a message comes from another version", null, "deploy again");
    }
    sender = text();
    number = number();
    sentAt = number();
  }

  /** Fails unless this is the number due from its sender. Either way, the next one is due then. */
  public void checkNumber(String receiver, Map<String, Long> expected) {
    Long known = expected.put(sender, number + 1);
    long due = known == null ? 0 : known;
    if (number != due) {
      throw new RunFailure(
          number > due ? "gap" : "repeat",
          "%s expected message %d from %s and got %d, so detections would be %s"
              .formatted(receiver, due, sender, number, number > due ? "missing" : "doubled"),
          null,
          "a worker has restarted or a connection has dropped; start the run again. With the setting `state`, a run recovers");
    }
  }

  /** The same batch to its receiver, with other messages in it. */
  public byte[] with(List<Message> messages) {
    BatchWriter writer = new BatchWriter();
    messages.forEach(writer::write);
    byte[] batch = writer.finish(sender, number, sentAt);
    return seal == null ? batch : seal.around(batch);
  }

  /** The next message, or null after the last. */
  public Message next() {
    if (at == bytes.length) {
      return null;
    }
    Class<? extends Message> kind = KINDS.get((int) number());
    if (kind == Event.class) {
      return new Event(
          stamp(),
          name(),
          number(),
          number(),
          name(),
          text(),
          number() != 0,
          bytes(),
          null,
          sessions());
    }
    if (kind == Watermark.class) {
      return new Watermark(stamp());
    }
    return kind == Detection.class
        ? new Detection(text(), name(), name(), bytes(), number() != 0)
        : Uncheck.get(() -> Json.MAPPER.readValue(bytes(), kind));
  }

  private int[] sessions() {
    int[] sessions = new int[(int) number()];
    for (int i = 0; i < sessions.length; i++) {
      sessions[i] = (int) number();
    }
    return sessions;
  }

  private long stamp() {
    stamp += number();
    return stamp;
  }

  private String name() {
    int index = (int) number();
    if (index == names.size()) {
      // Facts keep their origins, which so share the names of all batches.
      names.add(text().intern());
    }
    return names.get(index);
  }

  private String text() {
    int length = (int) number();
    at += length;
    return length == 0 ? "" : new String(bytes, at - length, length, StandardCharsets.UTF_8);
  }

  private byte[] bytes() {
    int length = (int) number();
    at += length;
    return Arrays.copyOfRange(bytes, at - length, at);
  }

  private long number() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[at++];
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }
}
