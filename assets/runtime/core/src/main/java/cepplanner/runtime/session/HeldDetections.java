package cepplanner.runtime.session;

import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Detection;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** One machine's detections and outputs, compressed: those of a loop are much alike. */
final class HeldDetections {
  private final String machine;
  private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final Output out = new Output(new DeflaterOutputStream(bytes, deflater));
  private long count;

  HeldDetections(String machine) {
    this.machine = machine;
  }

  void add(Detection detection) {
    out.writeString(detection.id());
    out.writeString(detection.rule());
    out.writeInt(detection.json().length);
    out.writeBytes(detection.json());
    out.writeBoolean(detection.output());
    count++;
  }

  /** In the order in which they came. Nothing can be added afterwards. */
  void handTo(Consumer<Message> receiver) {
    out.close();
    deflater.end();
    try (var in =
        new Input(new InflaterInputStream(new ByteArrayInputStream(bytes.toByteArray())))) {
      for (; count > 0; count--) {
        String id = in.readString();
        String rule = in.readString();
        byte[] json = in.readBytes(in.readInt());
        receiver.accept(new Detection(id, rule, machine, json, in.readBoolean()));
      }
    }
  }
}
