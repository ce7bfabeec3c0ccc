package cepplanner.runtime.transport;

import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Stop;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;

/** Puts what several readers send into the one order of the run, however it arrives. */
public final class OrderedMerge implements AutoCloseable {
  /** Of all lanes together. */
  private static final int BACKLOG_BYTES = 8 << 20;

  private static final class Lane {
    final String reader;
    final SpillQueue waiting;
    Batch batch;
    Stamped head;
    boolean ended;

    Lane(String reader, long limit) {
      this.reader = reader;
      waiting = new SpillQueue(limit);
    }

    /** Batches stay bytes until their turn. */
    Stamped peek() {
      while (head == null && batch != null) {
        Message next = batch.next();
        if (next == null) {
          byte[] bytes = waiting.poll();
          batch = bytes == null ? null : new Batch(bytes);
        } else if (next instanceof Stop stop) {
          ended = stop.ended();
        } else {
          head = (Stamped) next;
        }
      }
      return head;
    }
  }

  private final int readers;
  private final List<Lane> lanes = new ArrayList<>();

  /** Each lane is in one of these. */
  private final List<Lane> starved = new ArrayList<>();

  private final PriorityQueue<Lane> ready =
      new PriorityQueue<>((one, other) -> Stamped.ORDER.compare(one.head, other.head));

  private long sentAt;
  private boolean reached;

  public OrderedMerge(int readers) {
    this.readers = readers;
  }

  /** Takes a batch of which nothing has been read. */
  public void add(Batch batch) {
    Lane lane = lane(batch.sender);
    if (lane.peek() == null) {
      lane.batch = batch;
    } else {
      lane.waiting.add(batch.bytes);
    }
  }

  private Lane lane(String reader) {
    for (Lane lane : lanes) {
      if (lane.reader.equals(reader)) {
        return lane;
      }
    }
    Lane lane = new Lane(reader, BACKLOG_BYTES / readers);
    lanes.add(lane);
    starved.add(lane);
    return lane;
  }

  /**
   * The next message below the limit, or null while some reader could still send an earlier one.
   */
  public Stamped poll(long limit) {
    reached = false;
    if (lanes.size() < readers) {
      return null;
    }
    if (starved.size() == 1 && goesOn(starved.get(0), limit)) {
      return take(starved.get(0));
    }
    for (int index = starved.size() - 1; index >= 0; index--) {
      Lane lane = starved.get(index);
      if (lane.peek() != null) {
        ready.add(starved.remove(index));
      } else if (!lane.ended) {
        return null;
      }
    }
    Lane first = ready.peek();
    reached = first != null && first.head.stamp() >= limit;
    if (first == null || reached) {
      return null;
    }
    starved.add(ready.remove());
    return take(first);
  }

  /** Events of one time come source by source, so a lane often has the next one too. */
  private boolean goesOn(Lane lane, long limit) {
    return lane.peek() != null
        && lane.head.stamp() < limit
        && (ready.isEmpty() || Stamped.ORDER.compare(lane.head, ready.peek().head) < 0);
  }

  private Stamped take(Lane lane) {
    Stamped next = lane.head;
    lane.head = null;
    sentAt = lane.batch.sentAt;
    return next;
  }

  /** Whether the last poll found all below its limit to be done. */
  public boolean reached() {
    return reached;
  }

  /** When the message that {@link #poll} gave last was sent. */
  public long sentAt() {
    return sentAt;
  }

  /** What waits, as batches that a new merge can be given. */
  public List<byte[]> waiting() {
    List<byte[]> batches = new ArrayList<>();
    starved.addAll(ready);
    ready.clear();
    for (Lane lane : lanes) {
      if (lane.peek() != null) {
        BatchWriter rest = new BatchWriter();
        for (Message next = lane.head; next != null; next = lane.batch.next()) {
          if (next instanceof Message.Event event) {
            rest.write(event, event.sessions(), event.sessions().length);
          } else {
            rest.write(next);
          }
        }
        lane.head = null;
        lane.batch = new Batch(rest.finish(lane.reader, 0, lane.batch.sentAt));
        batches.add(lane.batch.bytes);
        batches.addAll(lane.waiting.copy());
      }
    }
    return batches;
  }

  public boolean finished() {
    for (Lane lane : lanes) {
      if (lane.peek() != null || !lane.ended) {
        return false;
      }
    }
    return lanes.size() == readers;
  }

  @Override
  public void close() {
    lanes.forEach(lane -> lane.waiting.close());
  }
}
