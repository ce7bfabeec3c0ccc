package cepplanner.runtime.task;

import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.source.topic.ConnectorBuffer;
import cepplanner.runtime.store.CheckpointFiles;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.transport.Message.ReaderOffsets;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** A reader for an engine that fetches the topics' records itself, and keeps their offsets. */
public final class ConnectorReaderTask {
  private static final int MOST_STEPS = 10_000;

  /** `mark` is null before the first step. */
  private record Head(int format, int reader, ReaderOffsets mark) {}

  private final ReaderTask reader;
  private final int index;
  private final ConnectorBuffer inbox;
  private ReaderOffsets restored;
  private boolean begun;

  /** `checkpoints` are those of all readers, or none. */
  public ConnectorReaderTask(Job job, int index, ReaderTask reader, Iterable<byte[]> checkpoints)
      throws IOException {
    this.reader = reader;
    this.index = index;
    inbox = new ConnectorBuffer(job.live());
    for (byte[] checkpoint : checkpoints) {
      Map<String, byte[]> entries = CheckpointFiles.unpack(checkpoint);
      Head head = Json.MAPPER.readValue(entries.remove(CheckpointFiles.HEAD), Head.class);
      if (head.format() != RunMetadata.FORMAT) {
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
    return ConnectorBuffer.encode(span, record);
  }

  /** Which of so many readers must get it. */
  public static int readerOf(byte[] record, int readers) {
    return ConnectorBuffer.spanOf(record) % readers;
  }

  public void add(byte[] record) {
    inbox.add(record);
  }

  /**
   * Reads on for a while. The first call sends all reference facts, so no checkpoint parts them.
   */
  public void work() {
    int steps = 0;
    while (reader.step() == ReaderTask.Step.READ && (++steps < MOST_STEPS || !begun)) {
      begun = begun || (steps % MOST_STEPS == 0 && reader.flush() != null);
    }
    begun = true;
    if (reader.failure() != null) {
      throw new RunFailure(reader.failure());
    }
  }

  /** Its reorder buffers and places. It may send, so call it before the barrier is sent. */
  public byte[] checkpoint() {
    ReaderOffsets mark = begun ? reader.flush() : restored;
    Map<String, byte[]> entries = new LinkedHashMap<>();
    inbox
        .unread(mark == null ? Map.of() : mark.cursors())
        .forEach(record -> entries.put("record-" + entries.size(), record));
    return CheckpointFiles.pack(entries, Json.bytes(new Head(RunMetadata.FORMAT, index, mark)));
  }

  public void close() {
    reader.close();
    inbox.close();
  }
}
