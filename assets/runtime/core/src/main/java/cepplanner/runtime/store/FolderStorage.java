package cepplanner.runtime.store;

import cepplanner.runtime.errors.RunFailure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A file for each key, on a file system with atomic renames and hard links. */
public record FolderStorage(String root) implements Storage {
  public static FolderStorage at(Path root) {
    // A task would wait for such a fault to pass.
    Path known = root.toAbsolutePath();
    while (!Files.exists(known) && known.getParent() != null) {
      known = known.getParent();
    }
    if (!Files.isDirectory(known) || !Files.isReadable(known)) {
      throw new RunFailure(
          "state", known + " is no folder that can be read", root.toString(), null);
    }
    return new FolderStorage(root.toAbsolutePath().toString());
  }

  public Path path(String key) {
    return Path.of(root, key);
  }

  @Override
  public byte[] read(String key) {
    return Retries.get(
        "read",
        path(key),
        () -> {
          try {
            return Files.readAllBytes(looked(key));
          } catch (NoSuchFileException e) {
            return null;
          }
        });
  }

  @Override
  public boolean has(String key) {
    return Retries.get("read", path(key), () -> Files.exists(looked(key)));
  }

  /** NFS remembers for a minute that a file was absent, unless its folder is opened. */
  private Path looked(String key) throws IOException {
    Path path = Path.of(root);
    for (String name : key.split("/")) {
      try {
        Files.newDirectoryStream(path).close();
      } catch (NoSuchFileException e) {
        break;
      }
      path = path.resolve(name);
    }
    return path(key);
  }

  @Override
  public List<String> list(String key) {
    return Retries.get(
        "read",
        path(key),
        () -> {
          try (Stream<Path> entries = Files.list(looked(key))) {
            return entries.map(each -> each.getFileName().toString()).sorted().toList();
          } catch (NoSuchFileException e) {
            return List.of();
          } catch (UncheckedIOException e) {
            throw e.getCause();
          }
        });
  }

  @Override
  public void write(String key, byte[] value) {
    publish(draft(key, value, true), key);
  }

  @Override
  public void post(String key, byte[] value) {
    publish(draft(key, value, false), key);
  }

  /** A link cannot replace a file. */
  @Override
  public boolean claim(String key, byte[] value) {
    Path draft = draft(key, value, true);
    try {
      Files.createLink(path(key), draft);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } catch (IOException e) {
      throw RunFailure.io("link", path(key), e);
    } finally {
      draft.toFile().delete();
    }
  }

  @Override
  public void copy(String from, String to) {
    byte[] value = read(from);
    if (value != null) {
      write(to, value);
    }
  }

  @Override
  public void move(String from, String to) {
    publish(path(from), to);
  }

  /** A hidden file beside that of the key. */
  private Path draft(String key, byte[] bytes, boolean durable) {
    Path draft = path(key).resolveSibling("." + UUID.randomUUID());
    return Retries.get(
        "write to",
        draft.getParent(),
        () -> {
          PrivateFiles.createFolders(draft.getParent());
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

  private void publish(Path draft, String key) {
    Retries.get(
        "write", path(key), () -> Files.move(draft, path(key), StandardCopyOption.ATOMIC_MOVE));
  }

  @Override
  public void delete(String key) {
    if (Files.isDirectory(path(key))) {
      list(key).forEach(name -> delete(key + "/" + name));
    }
    Retries.get("delete", path(key), () -> Files.deleteIfExists(path(key)));
  }

  @Override
  public String place(String key) {
    return path(key).toString();
  }
}
