package cepplanner.runtime.store;

import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Files that other processes read at any moment: each appears whole or not at all. */
public final class AtomicFiles {
  private AtomicFiles() {}

  /** Null if the file is not there, or is damaged. */
  public static <T> T read(Path file, Class<T> type) {
    return Retries.get(
        "read",
        file,
        () -> {
          try {
            return Json.MAPPER.readValue(Files.readAllBytes(file), type);
          } catch (NoSuchFileException | JsonProcessingException e) {
            return null;
          }
        });
  }

  /** For what is said again if a host's crash loses it. */
  public static void post(Path file, byte[] bytes) {
    publish(draft(file, bytes, false), file);
  }

  public static void store(Path file, byte[] bytes) {
    publish(draft(file, bytes, true), file);
  }

  public static void copy(Path from, Path to) {
    store(to, bytes(from));
  }

  /** A hidden file beside `file`, which {@link #publish} puts in its place. */
  static Path draft(Path file, byte[] bytes, boolean durable) {
    Path draft = file.resolveSibling("." + UUID.randomUUID());
    return Retries.get(
        "write to",
        file.getParent(),
        () -> {
          PrivateFiles.createFolders(file.getParent());
          try (FileChannel out =
              PrivateFiles.open(
                  draft, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING)) {
            Channels.newOutputStream(out).write(bytes);
            if (durable) {
              out.force(true);
            }
            return draft;
          } catch (IOException e) {
            draft.toFile().delete();
            throw e;
          }
        });
  }

  static void publish(Path draft, Path file) {
    Retries.get("write", file, () -> Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE));
  }

  static byte[] bytes(Path file) {
    return Retries.get("read", file, () -> Files.readAllBytes(file));
  }

  /** The entries whose whole names match, in the order of their names. */
  public static List<Path> list(Path folder, String pattern) {
    return Retries.get(
        "read",
        folder,
        () -> {
          try (Stream<Path> entries = Files.list(folder)) {
            return entries
                .filter(each -> each.getFileName().toString().matches(pattern))
                .sorted()
                .toList();
          } catch (NoSuchFileException e) {
            return List.of();
          } catch (UncheckedIOException e) {
            throw e.getCause();
          }
        });
  }

  /** The number in a name such as `plan-3` or `-12.json`. */
  static long number(Path file) {
    return Long.parseLong(file.getFileName().toString().replaceAll("^[a-z]+-|\\..*", ""));
  }

  public static void delete(Path path) {
    if (Files.isDirectory(path)) {
      list(path, "(?s).*").forEach(AtomicFiles::delete);
    }
    Retries.get("delete", path, () -> Files.deleteIfExists(path));
  }
}
