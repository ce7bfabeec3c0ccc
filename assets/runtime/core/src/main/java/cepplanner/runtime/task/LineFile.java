package cepplanner.runtime.task;

import cepplanner.runtime.store.PrivateFiles;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.apache.commons.io.IOUtils;

/** A file of results with a record on each line. */
final class LineFile {
  private final Path path;
  private final long mostBytes;
  private FileChannel channel;
  private OutputStream buffer;
  private long bytes;

  /** Beyond `mostBytes`, its lines move to a file with `.1` after its name, in place of any. */
  LineFile(Path path, boolean adds, long mostBytes) throws IOException {
    this.path = path;
    this.mostBytes = mostBytes;
    open(adds ? StandardOpenOption.APPEND : StandardOpenOption.TRUNCATE_EXISTING);
  }

  private void open(OpenOption old) throws IOException {
    channel = PrivateFiles.open(path, StandardOpenOption.CREATE, old);
    buffer = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
    bytes = channel.size();
  }

  /** A sink that was killed, or whose disk was full, may have left one. */
  static void dropHalfLine(Path path) throws IOException {
    if (Files.isRegularFile(path)) {
      try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
        long end = file.length();
        for (; end > 0; end--) {
          file.seek(end - 1);
          if (file.read() == '\n') {
            break;
          }
        }
        file.setLength(end);
      }
    }
  }

  void add(byte[] line) throws IOException {
    if (bytes > mostBytes) {
      close();
      Files.move(path, Path.of(path + ".1"), StandardCopyOption.REPLACE_EXISTING);
      open(StandardOpenOption.APPEND);
    }
    buffer.write(line);
    buffer.write('\n');
    bytes += line.length + 1;
  }

  void flush() throws IOException {
    buffer.flush();
  }

  /** After a flush: returns when its lines would outlive a crash. */
  void force() throws IOException {
    channel.force(false);
  }

  void close() throws IOException {
    buffer.close();
  }

  /** Closes it without what has not been written. */
  void abandon() {
    IOUtils.closeQuietly(channel);
  }
}
