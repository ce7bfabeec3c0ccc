package cepplanner.runtime;

import cepplanner.runtime.Receipts.Receipt;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** Keeps a bolt's batches until the sink has stored them, and sends them again if it asks. */
final class Outbox implements Consumer<byte[]> {
  private static final long MOST_BYTES = 32 << 20;

  private record Sent(byte[] batch, long settled) {}

  private final Consumer<byte[]> transport;
  private final Deque<Sent> unstored = new ArrayDeque<>();
  private final long turn;
  private long first;
  private long bytes;
  private long asked;
  private long settled = Long.MIN_VALUE;

  /** `last` is what the sink has said of this bolt's earlier starts. */
  Outbox(Receipt last, Consumer<byte[]> transport) {
    this.transport = transport;
    turn = Math.max(System.currentTimeMillis(), last.turn() + 1);
    asked = last.asked();
  }

  @Override
  public void accept(byte[] batch) {
    unstored.add(new Sent(batch, settled));
    bytes += batch.length;
    send(unstored.getLast());
  }

  private void send(Sent sent) {
    transport.accept(new Batch.Seal(turn, first, sent.settled()).around(sent.batch()));
  }

  /** All detections before this time are in the batches so far, or in the next. */
  void settle(long time) {
    settled = Math.max(settled, time);
  }

  void heed(Receipt receipt) {
    if (receipt.turn() == turn) {
      for (; first < receipt.next() && !unstored.isEmpty(); first++) {
        bytes -= unstored.remove().batch().length;
      }
      if (receipt.asked() != asked) {
        asked = receipt.asked();
        unstored.forEach(this::send);
      }
    }
  }

  /** How many batches the sink has stored. */
  long stored() {
    return first;
  }

  boolean isEmpty() {
    return unstored.isEmpty();
  }

  boolean isFull() {
    return bytes > MOST_BYTES;
  }
}
