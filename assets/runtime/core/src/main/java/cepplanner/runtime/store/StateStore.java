package cepplanner.runtime.store;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/**
 * Where one plan keeps its state: a numbered part of a state folder. Of the plans in a folder, the
 * last that has taken over is the one that runs.
 */
public record StateStore(String root, long number) implements Serializable {
  /** Whether a plan has taken over from the one before it. */
  public enum Decision {
    COMMITTED,
    ABORTED
  }

  /** Oldest first. */
  public static List<StateStore> all(Path root) {
    return AtomicFiles.list(root, "plan-\\d{1,9}").stream()
        .map(folder -> new StateStore(root.toAbsolutePath().toString(), AtomicFiles.number(folder)))
        .sorted(Comparator.comparingLong(StateStore::number))
        .toList();
  }

  /** Null in a folder that holds no run. */
  public static StateStore current(Path root) {
    return all(root).stream()
        .filter(StateStore::isCommitted)
        .reduce((older, newer) -> newer)
        .orElse(null);
  }

  public static StateStore create(Path root) {
    long number = all(root).stream().mapToLong(each -> each.number + 1).max().orElse(1);
    StateStore made = new StateStore(root.toAbsolutePath().toString(), number);
    RunFailure.tryRun("write to", root, () -> PrivateFiles.createFolders(root));
    RunFailure.tryRun("write to", root, () -> PrivateFiles.createFolder(made.folder()));
    return made;
  }

  public Path folder() {
    return Path.of(root, "plan-" + number);
  }

  public Path path(StateKey key) {
    return folder().resolve(key.path());
  }

  public boolean has(StateKey key) {
    return Files.exists(path(key));
  }

  /** Null if the entry is not there, or is damaged. */
  public <T> T read(StateKey key, Class<T> type) {
    return AtomicFiles.read(path(key), type);
  }

  /** Returns when the value would outlive a crash of the host. */
  public void write(StateKey key, Object value) {
    AtomicFiles.store(path(key), Json.bytes(value));
  }

  /** For what is said again if a host's crash loses it. */
  public void post(StateKey key, Object value) {
    AtomicFiles.post(path(key), Json.bytes(value));
  }

  /** The file of a reader's {@link WallClockLog}. */
  public Path clockLog(int reader) {
    return path(StateKey.CLOCK_LOG.of(number + "-" + reader));
  }

  /** Lets a later plan repeat what the wall clock did to this one. */
  public void copyClockLogs(StateStore next) {
    for (Path log : AtomicFiles.list(folder(), WallClockLog.FILES)) {
      AtomicFiles.copy(log, next.folder().resolve(log.getFileName()));
    }
  }

  /** The later plans that have not been given up. */
  public List<StateStore> successors() {
    return all(Path.of(root)).stream()
        .filter(each -> each.number > number && each.decision() != Decision.ABORTED)
        .toList();
  }

  public RunMetadata metadata() {
    Path file = path(StateKey.METADATA);
    RunMetadata run = AtomicFiles.read(file, RunMetadata.class);
    if (run == null || run.format() != RunMetadata.FORMAT) {
      String what =
          run == null
              ? "this file is missing or damaged"
              : "this state has format " + run.format() + ", not " + RunMetadata.FORMAT;
      throw new RunFailure(
          "state", what, file.toString(), "use the version that wrote it, or an empty folder");
    }
    return run;
  }

  public void describe(RunMetadata run) {
    write(StateKey.METADATA, run);
  }

  /** Null while it is open. */
  public Decision decision() {
    return read(StateKey.DECISION, Decision.class);
  }

  public boolean isCommitted() {
    return decision() == Decision.COMMITTED;
  }

  /** The first to decide wins, since a link cannot replace a file. Gives what holds. */
  public Decision decide(Decision wanted) {
    Path file = path(StateKey.DECISION);
    Path draft = AtomicFiles.draft(file, Json.bytes(wanted), true);
    try {
      Files.createLink(file, draft);
      return wanted;
    } catch (FileAlreadyExistsException e) {
      return decision();
    } catch (IOException e) {
      throw RunFailure.io("link", file, e);
    } finally {
      AtomicFiles.delete(draft);
    }
  }
}
