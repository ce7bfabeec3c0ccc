package cepplanner.runtime.store;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** A rules task's last two checkpoints. Each is a zip, whose checksums show damage. */
public final class CheckpointFiles {
  /** Written last, so that a file that is cut short lacks it. */
  public static final String HEAD = "head.json";

  private static final int KEPT = 2;

  private final Path folder;
  private Path draft;

  public CheckpointFiles(StateStore store, String task) {
    folder = store.path(StateKey.CHECKPOINTS.of(task));
    AtomicFiles.list(folder, "\\..*").forEach(AtomicFiles::delete);
  }

  public List<Path> newestFirst() {
    return AtomicFiles.list(folder, "\\d{1,18}\\.zip").stream()
        .sorted(Comparator.comparingLong(AtomicFiles::number).reversed())
        .toList();
  }

  public static byte[] pack(Map<String, byte[]> entries, byte[] head) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.setLevel(Deflater.BEST_SPEED);
      for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue());
      }
      zip.putNextEntry(new ZipEntry(HEAD));
      zip.write(head);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Writes a checkpoint that does not count yet, in place of any such. */
  public void prepare(byte[] packed) {
    if (draft != null) {
      AtomicFiles.delete(draft);
    }
    draft = AtomicFiles.draft(folder.resolve(HEAD), packed, true);
  }

  public boolean isPrepared() {
    return draft != null;
  }

  /** Lets the prepared checkpoint count, and gives its file. */
  public Path commit() {
    List<Path> older = newestFirst();
    Path file =
        folder.resolve((older.isEmpty() ? 1 : AtomicFiles.number(older.get(0)) + 1) + ".zip");
    AtomicFiles.publish(draft, file);
    draft = null;
    older.stream().skip(KEPT - 1).forEach(AtomicFiles::delete);
    return file;
  }

  /** Keeps a damaged checkpoint for a look, where it cannot push out the sound one before it. */
  public void setAside(Path file) {
    AtomicFiles.publish(file, folder.resolve("damaged"));
  }

  public static Map<String, byte[]> read(Path file) throws IOException {
    return unpack(Files.readAllBytes(file));
  }

  /** The entries in the order in which they were packed. */
  public static Map<String, byte[]> unpack(byte[] packed) throws IOException {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(packed))) {
      for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
        entries.put(entry.getName(), zip.readAllBytes());
      }
    }
    if (!entries.containsKey(HEAD)) {
      throw new ZipException("it is cut short");
    }
    return entries;
  }
}
