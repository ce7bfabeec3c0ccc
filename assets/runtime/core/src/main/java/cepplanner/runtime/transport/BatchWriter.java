package cepplanner.runtime.transport;

import cepplanner.runtime.json.Json;
import cepplanner.runtime.transport.Message.Detection;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Watermark;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Writes what {@link Batch} reads. Numbers take as few bytes as they need, stamps are differences,
 * and a name is spelt once in a batch. The rare messages are JSON.
 */
public final class BatchWriter {
  private final Map<String, Integer> names = new HashMap<>();
  private byte[] bytes = new byte[256];
  private int size;
  private long stamp;

  int size() {
    return size;
  }

  public void write(Event event, int[] sessions, int count) {
    number(Batch.KINDS.indexOf(Event.class));
    stamp(event.stamp());
    name(event.source());
    number(event.position());
    number(event.line());
    name(event.stream());
    text(event.key());
    number(event.late() ? 1 : 0);
    bytes(event.fields());
    number(count);
    for (int i = 0; i < count; i++) {
      number(sessions[i]);
    }
  }

  void write(Message message) {
    // First, so that a failure leaves no half of a message behind.
    byte[] json =
        message instanceof Watermark || message instanceof Detection ? null : Json.bytes(message);
    number(Batch.KINDS.indexOf(message.getClass()));
    if (message instanceof Watermark watermark) {
      stamp(watermark.stamp());
    } else if (message instanceof Detection detection) {
      text(detection.id());
      name(detection.rule());
      name(detection.machine());
      bytes(detection.json());
      number(detection.output() ? 1 : 0);
    } else {
      bytes(json);
    }
  }

  /** Gives the batch with its head, and starts the next. */
  public byte[] finish(String sender, long number, long sentAt) {
    int body = size;
    number(Batch.FORMAT);
    text(sender);
    number(number);
    number(sentAt);
    byte[] batch = new byte[size];
    System.arraycopy(bytes, body, batch, 0, size - body);
    System.arraycopy(bytes, 0, batch, size - body, body);
    size = 0;
    stamp = 0;
    names.clear();
    return batch;
  }

  /** The difference may wrap around, and adding it back wraps the same way. */
  private void stamp(long next) {
    number(next - stamp);
    stamp = next;
  }

  private void name(String name) {
    Integer known = names.get(name);
    number(known == null ? names.size() : known);
    if (known == null) {
      names.put(name, names.size());
      text(name);
    }
  }

  private void text(String text) {
    bytes(text.getBytes(StandardCharsets.UTF_8));
  }

  private void bytes(byte[] more) {
    number(more.length);
    reserve(more.length);
    System.arraycopy(more, 0, bytes, size, more.length);
    size += more.length;
  }

  private void number(long value) {
    reserve(10);
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      bytes[size++] = (byte) (rest | 0x80);
    }
    bytes[size++] = (byte) rest;
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
  }
}
