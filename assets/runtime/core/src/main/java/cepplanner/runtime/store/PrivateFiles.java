package cepplanner.runtime.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes files and folders that other users cannot open. The umask decides for the owner's group,
 * through which the operator and the workers may share a state folder.
 */
public final class PrivateFiles {
  private PrivateFiles() {}

  private static FileAttribute<?>[] with(String permissions, Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }

  public static void createFolders(Path folder) throws IOException {
    Files.createDirectories(folder, with("rwxrwx---", folder));
  }

  /** For writing. */
  public static FileChannel open(Path file, OpenOption... options) throws IOException {
    Set<OpenOption> all = new HashSet<>(List.of(options));
    all.add(StandardOpenOption.WRITE);
    return FileChannel.open(file, all, with("rw-rw----", file));
  }
}
