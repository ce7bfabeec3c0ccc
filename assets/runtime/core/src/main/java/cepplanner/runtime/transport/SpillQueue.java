package cepplanner.runtime.transport;

import cepplanner.runtime.errors.RunFailure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/**
 * A queue of the batches that a reader has sent ahead of the others, which overflows to temporary
 * files. A rules task cannot refuse them instead: what it waits for is behind them in the same
 * queue.
 */
public final class SpillQueue implements AutoCloseable {
  /** What an array and its place in the queue take beside the bytes. */
  private static final int OVERHEAD = 24;

  private static final String TEMP = System.getProperty("java.io.tmpdir");

  private final long limit;
  private final Deque<FileChannel> files = new ArrayDeque<>();

  /** The oldest batches come before those in the files, and the newest after them. */
  private final Deque<byte[]> oldest = new ArrayDeque<>();

  private final Deque<byte[]> newest = new ArrayDeque<>();
  private long newestBytes;

  /** The place in the first file, which may also be the one that is written to. */
  private long readAt;

  /** Keeps about twice `limit` bytes in memory. */
  public SpillQueue(long limit) {
    this.limit = limit;
  }

  public void add(byte[] batch) {
    newest.add(batch);
    newestBytes += batch.length + OVERHEAD;
    if (newestBytes > limit) {
      RunFailure.tryRun("write to", TEMP, this::spill);
    }
  }

  /** The oldest batch, or null. */
  public byte[] poll() {
    if (oldest.isEmpty() && !files.isEmpty()) {
      RunFailure.tryRun("read from", TEMP, this::load);
    }
    if (!oldest.isEmpty()) {
      return oldest.poll();
    }
    byte[] batch = newest.poll();
    newestBytes -= batch == null ? 0 : batch.length + OVERHEAD;
    return batch;
  }

  /** All batches, which stay in the queue. */
  public List<byte[]> copy() {
    List<byte[]> all = new ArrayList<>();
    for (byte[] batch; (batch = poll()) != null; ) {
      all.add(batch);
    }
    all.forEach(this::add);
    return all;
  }

  private void spill() throws IOException {
    // A file is freed only when all of it has been read, so none may grow for ever.
    if (files.isEmpty() || files.getLast().size() > 64 * limit) {
      files.add(
          FileChannel.open(
              Files.createTempFile("cep-backlog-", null),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE));
    }
    ByteBuffer chunk = ByteBuffer.allocate(Integer.BYTES + (int) newestBytes).putInt(0);
    newest.forEach(batch -> chunk.putInt(batch.length).put(batch));
    chunk.putInt(0, chunk.position() - Integer.BYTES);
    FileChannel last = files.getLast();
    Channels.newOutputStream(last.position(last.size())).write(chunk.array(), 0, chunk.position());
    newest.clear();
    newestBytes = 0;
  }

  private void load() throws IOException {
    ByteBuffer chunk = read(read(Integer.BYTES).getInt());
    while (chunk.hasRemaining()) {
      byte[] batch = new byte[chunk.getInt()];
      chunk.get(batch);
      oldest.add(batch);
    }
    if (readAt == files.getFirst().size()) {
      files.remove().close();
      readAt = 0;
    }
  }

  private ByteBuffer read(int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    IOUtils.readFully(files.getFirst().position(readAt), bytes);
    readAt += length;
    return bytes.flip();
  }

  @Override
  public void close() {
    oldest.clear();
    newest.clear();
    while (!files.isEmpty()) {
      Uncheck.run(files.remove()::close);
    }
  }
}
