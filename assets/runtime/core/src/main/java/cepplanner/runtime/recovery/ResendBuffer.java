package cepplanner.runtime.recovery;

import cepplanner.runtime.recovery.Acknowledgements.Acknowledgement;
import cepplanner.runtime.transport.Batch;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Keeps a task's batches until the sink has stored them, and sends them again if it asks. */
final class ResendBuffer implements Consumer<byte[]> {
  private static final long MOST_BYTES = 32 << 20;

  private record Sent(byte[] batch, long settled) {}

  private final Consumer<byte[]> transport;
  private final Deque<Sent> unstored = new ArrayDeque<>();
  private final long turn;

  /** All detections before its time are in the batches so far, or in the next. */
  private final LongSupplier settled;

  private long first;
  private long bytes;
  private long asked;

  /** `last` is what the sink has said of this task's earlier starts. */
  ResendBuffer(
      Acknowledgement last, Clock clock, LongSupplier settled, Consumer<byte[]> transport) {
    this.settled = settled;
    this.transport = transport;
    turn = last.nextTurn(clock);
    asked = last.asked();
  }

  @Override
  public void accept(byte[] batch) {
    unstored.add(new Sent(batch, settled.getAsLong()));
    bytes += batch.length;
    send(unstored.getLast());
  }

  private void send(Sent sent) {
    transport.accept(new Batch.Seal(turn, first, sent.settled()).around(sent.batch()));
  }

  void heed(Acknowledgement acknowledgement) {
    if (acknowledgement.turn() == turn) {
      for (; first < acknowledgement.next() && !unstored.isEmpty(); first++) {
        bytes -= unstored.remove().batch().length;
      }
      if (acknowledgement.asked() != asked) {
        asked = acknowledgement.asked();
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
