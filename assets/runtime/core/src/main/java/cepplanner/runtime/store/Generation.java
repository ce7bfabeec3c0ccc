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

/** One plan's part of a state folder. The last that has taken over is the one that runs. */
public record Generation(String root, long number) implements Serializable {
  /** Whether a plan has taken over from the one before it. */
  public enum Decision {
    COMMITTED,
    ABORTED
  }

  /** Oldest first. */
  public static List<Generation> all(Path root) {
    return AtomicFiles.list(root, "plan-\\d{1,9}").stream()
        .map(folder -> new Generation(root.toAbsolutePath().toString(), AtomicFiles.number(folder)))
        .sorted(Comparator.comparingLong(Generation::number))
        .toList();
  }

  /** Null in a folder that holds no run. */
  public static Generation current(Path root) {
    return all(root).stream()
        .filter(Generation::isCommitted)
        .reduce((older, newer) -> newer)
        .orElse(null);
  }

  public static Generation create(Path root) {
    long number = all(root).stream().mapToLong(each -> each.number + 1).max().orElse(1);
    Generation made = new Generation(root.toAbsolutePath().toString(), number);
    try {
      Files.createDirectories(root);
      Files.createDirectory(made.folder());
    } catch (IOException e) {
      throw RunFailure.io("write to", root, e);
    }
    return made;
  }

  public Path folder() {
    return Path.of(root, "plan-" + number);
  }

  public Path file(String name) {
    return folder().resolve(name);
  }

  /** A file of the handover to this plan. */
  public Path step(String name) {
    return file("handover").resolve(name);
  }

  /** The later plans that have not been given up. */
  public List<Generation> successors() {
    return all(Path.of(root)).stream()
        .filter(each -> each.number > number && each.decision() != Decision.ABORTED)
        .toList();
  }

  public RunMetadata run() {
    Path file = file("run.json");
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
    AtomicFiles.store(file("run.json"), Json.bytes(run));
  }

  /** Null while it is open. */
  public Decision decision() {
    return AtomicFiles.read(file("decision.json"), Decision.class);
  }

  public boolean isCommitted() {
    return decision() == Decision.COMMITTED;
  }

  /** The first to decide wins, since a link cannot replace a file. Gives what holds. */
  public Decision decide(Decision wanted) {
    Path file = file("decision.json");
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
