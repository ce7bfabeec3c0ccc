package cepplanner.runtime;

import cepplanner.runtime.Message.Detection;
import cepplanner.runtime.Message.End;
import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Heartbeat;
import cepplanner.runtime.Message.Rejected;
import cepplanner.runtime.Message.Violation;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Messages as numbered bytes, which any engine can carry and none can lose unnoticed. */
final class Wire {
  private static final List<Class<? extends Message>> KINDS =
      List.of(
          Event.class,
          Heartbeat.class,
          Detection.class,
          Rejected.class,
          Violation.class,
          End.class);

  private Wire() {}

  /** The sending end of the link from one reader or bolt to one receiver. */
  static final class Sender {
    private final String name;
    private final Consumer<byte[]> transport;
    private long number;

    Sender(String name, Consumer<byte[]> transport) {
      this.name = name;
      this.transport = transport;
    }

    void send(Message message) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
      try (DataOutputStream out = new DataOutputStream(bytes)) {
        writeText(out, name);
        out.writeLong(number);
        out.writeByte(KINDS.indexOf(message.getClass()));
        write(out, message);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      number++;
      transport.accept(bytes.toByteArray());
    }
  }

  record Received(String sender, Message message) {}

  /** The receiving end of all links to one bolt or the sink. */
  static final class Receiver {
    private final String name;
    private final Map<String, Long> expected = new HashMap<>();

    Receiver(String name) {
      this.name = name;
    }

    Received receive(byte[] bytes) {
      ByteBuffer in = ByteBuffer.wrap(bytes);
      String sender = readText(in);
      long number = in.getLong();
      long due = expected.merge(sender, 1L, Long::sum) - 1;
      if (number != due) {
        throw new RunFailure(
            number > due ? "gap" : "repeat",
            "%s expected message %d from %s and got %d, so detections would be %s"
                .formatted(name, due, sender, number, number > due ? "missing" : "doubled"),
            null,
            "a worker has restarted or a connection has dropped; start the run again");
      }
      return new Received(sender, read(KINDS.get(in.get()), in));
    }
  }

  /** The frequent messages are binary; the rare ones are JSON. */
  private static void write(DataOutputStream out, Message message) throws IOException {
    if (message instanceof Event event) {
      out.writeLong(event.stamp());
      writeText(out, event.source());
      out.writeLong(event.position());
      out.writeLong(event.line());
      writeText(out, event.stream());
      writeText(out, event.key());
      out.write(event.fields());
    } else if (message instanceof Heartbeat heartbeat) {
      out.writeLong(heartbeat.stamp());
    } else {
      out.write(message instanceof Detection detection ? detection.json() : Json.bytes(message));
    }
  }

  private static Message read(Class<? extends Message> kind, ByteBuffer in) {
    if (kind == Event.class) {
      return new Event(
          in.getLong(),
          readText(in),
          in.getLong(),
          in.getLong(),
          readText(in),
          readText(in),
          readBytes(in, in.remaining()));
    }
    if (kind == Heartbeat.class) {
      return new Heartbeat(in.getLong());
    }
    byte[] json = readBytes(in, in.remaining());
    try {
      return kind == Detection.class ? new Detection(json) : Json.MAPPER.readValue(json, kind);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void writeText(DataOutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static String readText(ByteBuffer in) {
    return new String(readBytes(in, in.getInt()), StandardCharsets.UTF_8);
  }

  private static byte[] readBytes(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
