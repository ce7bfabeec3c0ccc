package cepplanner.runtime.transport;

import cepplanner.runtime.transport.Message.Event;
import java.time.Clock;
import java.util.function.Consumer;

/** The sending end of a link: gathers messages into numbered batches for one receiver. */
public final class BatchSender {
  /** With the length of an engine's queues, this bounds the memory that a slow receiver costs. */
  private static final int BATCH_BYTES = 32 * 1024;

  private final String name;
  private final int batch;
  private final Clock clock;
  private final Consumer<byte[]> transport;
  private final BatchWriter writer = new BatchWriter();
  private long number;
  private int messages;
  private long bytes;

  public BatchSender(String name, int batch, Clock clock, Consumer<byte[]> transport) {
    this.clock = clock;
    this.name = name;
    this.batch = batch;
    this.transport = transport;
  }

  public void send(Message message) {
    writer.write(message);
    added();
  }

  /** Sends an event for the first `count` of these sessions. */
  public void send(Event event, int[] sessions, int count) {
    writer.write(event, sessions, count);
    added();
  }

  private void added() {
    if (++messages >= batch || writer.size() >= BATCH_BYTES) {
      flush();
    }
  }

  /** Sends the messages that wait, if there are any. */
  public void flush() {
    if (messages > 0) {
      sendBatch();
    }
  }

  /** Sends a batch even if it is empty: its number shows a loss on a link that is quiet. */
  public void sendBatch() {
    messages = 0;
    byte[] finished = writer.finish(name, number++, clock.millis());
    bytes += finished.length;
    transport.accept(finished);
  }

  /** How many batches have been sent. */
  public long batches() {
    return number;
  }

  /** Of all batches sent. */
  public long bytes() {
    return bytes;
  }
}
