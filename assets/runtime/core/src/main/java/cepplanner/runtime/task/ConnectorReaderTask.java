package cepplanner.runtime.task;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.source.topic.ConnectorBuffer;
import cepplanner.runtime.store.Checkpoints;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.transport.Message.ReaderOffsets;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A reader for an engine that fetches the topics' records itself, and keeps their offsets. */
public final class ConnectorReaderTask implements AutoCloseable {
  private static final int MOST_STEPS = 10_000;

  /** `offsets` is null before the first step. */
  private record Head(int format, int reader, @JsonProperty("mark") ReaderOffsets offsets) {}

  private final ReaderTask reader;
  private final int index;
  private final ConnectorBuffer buffer;
  private ReaderOffsets restored;

  /** `checkpoints` are those of all readers, or none. */
  public ConnectorReaderTask(
      Job job,
      int index,
      Map<String, List<String>> streams,
      BiConsumer<String, byte[]> toRules,
      Consumer<byte[]> toSink,
      Iterable<byte[]> checkpoints)
      throws IOException {
    reader = new ReaderTask(job, false, index, streams, toRules, toSink);
    this.index = index;
    buffer = new ConnectorBuffer(job.live());
    for (byte[] checkpoint : checkpoints) {
      Map<String, byte[]> entries = Checkpoints.unpack(checkpoint);
      Head head = Json.MAPPER.readValue(entries.remove(Checkpoints.HEAD), Head.class);
      if (head.format() != RunMetadata.FORMAT) {
        String what = "the checkpoint has format " + head.format();
        throw new RunFailure("state", what, null, "use the version that wrote it");
      }
      if (head.reader() == index) {
        restored = head.offsets();
        entries.values().forEach(buffer::add);
      }
    }
    reader.begin(buffer, restored);
  }

  public void add(byte[] record) {
    buffer.add(record);
  }

  /** Reads on for a while. One call sends all reference facts, so no checkpoint parts them. */
  public void work() {
    int steps = 0;
    boolean more = true;
    while (more) {
      more =
          reader.step() == ReaderTask.Step.READ
              && (++steps % MOST_STEPS != 0 || reader.flush() == null);
    }
    if (reader.failure() != null) {
      throw new RunFailure(reader.failure());
    }
  }

  /** Its reorder buffers and offsets. It may send, so call it before the barrier is sent. */
  public byte[] checkpoint() {
    ReaderOffsets last = reader.flush();
    last = last == null ? restored : last;
    Map<String, byte[]> entries = new LinkedHashMap<>();
    buffer
        .unread(last == null ? Map.of() : last.offsets())
        .forEach(record -> entries.put("record-" + entries.size(), record));
    return Checkpoints.pack(entries, Json.bytes(new Head(RunMetadata.FORMAT, index, last)));
  }

  @Override
  public void close() {
    reader.close();
    buffer.close();
  }
}
