package cepplanner.runtime.store;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** A rules task's last two checkpoints. Each is a zip, whose checksums show damage. */
public final class Checkpoints {
  /** Written last, so that a file that is cut short lacks it. */
  public static final String HEAD = "head.json";

  private static final int KEPT = 2;

  private final StateStore store;
  private final StateKey folder;
  private final StateKey draft;

  public Checkpoints(StateStore store, String task) {
    this.store = store;
    folder = StateKey.CHECKPOINTS.of(task);
    draft = folder.child(".prepared-" + UUID.randomUUID());
    store.list(folder, "\\..*").forEach(name -> store.delete(folder.child(name)));
  }

  private List<Long> numbers() {
    return store.list(folder, "\\d{1,18}\\.zip").stream()
        .map(name -> Long.valueOf(name.replace(".zip", "")))
        .sorted(Comparator.reverseOrder())
        .toList();
  }

  public List<StateKey> newestFirst() {
    return numbers().stream().map(number -> folder.child(number + ".zip")).toList();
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
    store.storage().write(store.key(draft), packed);
  }

  /** Lets the prepared checkpoint count, and gives its key. */
  public StateKey commit() {
    List<StateKey> older = newestFirst();
    StateKey key = folder.child((older.isEmpty() ? 1 : numbers().get(0) + 1) + ".zip");
    store.storage().move(store.key(draft), store.key(key));
    older.stream().skip(KEPT - 1).forEach(store::delete);
    return key;
  }

  /** Keeps a damaged checkpoint for a look, where it cannot push out the sound one before it. */
  public void setAside(StateKey key) {
    store.storage().move(store.key(key), store.key(folder.child("damaged")));
  }

  /** An `IOException` says that it is damaged. */
  public static Map<String, byte[]> read(StateStore store, StateKey key) throws IOException {
    return unpack(Objects.requireNonNullElse(store.bytes(key), new byte[0]));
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
