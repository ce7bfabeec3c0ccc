package cepplanner.runtime;

import cepplanner.runtime.Message.Mark;
import cepplanner.runtime.live.Broker.Stored;
import cepplanner.runtime.state.RunRecord;
import cepplanner.runtime.state.Snapshots;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** A reader for an engine that fetches the topics' records itself, and keeps their offsets. */
public final class FedReader {
  private static final int MOST_STEPS = 10_000;

  /** `mark` is null before the first step. */
  private record Head(int format, int reader, Mark mark) {}

  private final Reader reader;
  private final int index;
  private final Inbox inbox;
  private Mark restored;
  private boolean begun;

  /** `checkpoints` are those of all readers, or none. */
  public FedReader(Job job, int index, Reader reader, Iterable<byte[]> checkpoints)
      throws IOException {
    this.reader = reader;
    this.index = index;
    inbox = new Inbox(job);
    for (byte[] checkpoint : checkpoints) {
      Map<String, byte[]> entries = Snapshots.unpack(checkpoint);
      Head head = Json.MAPPER.readValue(entries.remove(Snapshots.HEAD), Head.class);
      if (head.format() != RunRecord.FORMAT) {
        throw new RunFailure(
            "state",
            "the checkpoint has format " + head.format(),
            null,
            "use the version that wrote it");
      }
      if (head.reader() == index) {
        restored = head.mark();
        entries.values().forEach(inbox::add);
      }
    }
    reader.begin(inbox, restored);
  }

  /** A record of the partition with this index among those of events. */
  public static byte[] encode(int span, Stored record) {
    return Inbox.encode(span, record);
  }

  /** Which of so many readers must get it. */
  public static int readerOf(byte[] record, int readers) {
    return Inbox.spanOf(record) % readers;
  }

  public void add(byte[] record) {
    inbox.add(record);
  }

  /**
   * Reads on for a while. The first call sends all reference facts, so no checkpoint parts them.
   */
  public void work() {
    int steps = 0;
    while (reader.step() == Reader.Step.READ && (++steps < MOST_STEPS || !begun)) {
      begun = begun || (steps % MOST_STEPS == 0 && reader.flush() != null);
    }
    begun = true;
    if (reader.failure() != null) {
      throw new RunFailure(reader.failure());
    }
  }

  /** Its reorder buffers and places. It may send, so call it before the barrier is sent. */
  public byte[] checkpoint() {
    Mark mark = begun ? reader.flush() : restored;
    Map<String, byte[]> entries = new LinkedHashMap<>();
    inbox
        .unread(mark == null ? Map.of() : mark.cursors())
        .forEach(record -> entries.put("record-" + entries.size(), record));
    return Snapshots.pack(entries, Json.bytes(new Head(RunRecord.FORMAT, index, mark)));
  }

  public void close() {
    reader.close();
    inbox.close();
  }
}
