package cepplanner.runtime.session;

import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Detection;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** One machine's detections and outputs, compressed: those of a loop are much alike. */
final class HeldDetections {
  private final String machine;
  private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final DataOutputStream out =
      new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes, deflater)));
  private long count;

  HeldDetections(String machine) {
    this.machine = machine;
  }

  void add(Detection detection) {
    try {
      write(detection.id().getBytes(StandardCharsets.UTF_8));
      write(detection.rule().getBytes(StandardCharsets.UTF_8));
      write(detection.json());
      out.writeBoolean(detection.output());
      count++;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void write(byte[] part) throws IOException {
    out.writeInt(part.length);
    out.write(part);
  }

  /** In the order in which they came. Nothing can be added afterwards. */
  void handTo(Consumer<Message> receiver) {
    try {
      out.close();
      deflater.end();
      var packed = new ByteArrayInputStream(bytes.toByteArray());
      try (var in = new DataInputStream(new BufferedInputStream(new InflaterInputStream(packed)))) {
        for (; count > 0; count--) {
          String id = new String(read(in), StandardCharsets.UTF_8);
          String rule = new String(read(in), StandardCharsets.UTF_8);
          receiver.accept(new Detection(id, rule, machine, read(in), in.readBoolean()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] read(DataInputStream in) throws IOException {
    return in.readNBytes(in.readInt());
  }
}
