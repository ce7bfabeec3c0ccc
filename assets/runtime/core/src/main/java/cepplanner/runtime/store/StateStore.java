package cepplanner.runtime.store;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.io.IOException;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;

/**
 * Where one plan keeps its state: a numbered part of a storage. Of the plans in a storage, the last
 * that has taken over is the one that runs.
 */
public record StateStore(Storage storage, long number) implements Serializable {
  /** Whether a plan has taken over from the one before it. */
  public enum Decision {
    COMMITTED,
    ABORTED
  }

  private static final String PREFIX = "plan-";

  /** Oldest first. */
  public static List<StateStore> all(Storage storage) {
    return storage.list("").stream()
        .filter(name -> name.matches(PREFIX + "\\d{1,9}"))
        .map(name -> new StateStore(storage, Long.parseLong(name.substring(PREFIX.length()))))
        .sorted(Comparator.comparingLong(StateStore::number))
        .toList();
  }

  /** Null in a storage that holds no run. */
  public static StateStore current(Storage storage) {
    return all(storage).stream()
        .filter(StateStore::isCommitted)
        .reduce((older, newer) -> newer)
        .orElse(null);
  }

  public static StateStore create(Storage storage) {
    long number = all(storage).stream().mapToLong(each -> each.number + 1).max().orElse(1);
    StateStore made = new StateStore(storage, number);
    if (!storage.claim(made.key(StateKey.CREATED), Json.bytes(true))) {
      String what = "another command has just begun to use this state";
      throw new RunFailure("state", what, made.place(), "wait for its end");
    }
    return made;
  }

  /** The key that all its entries are below. */
  String root() {
    return PREFIX + number;
  }

  public String key(StateKey key) {
    return root() + "/" + key.path();
  }

  /** For messages. */
  public String place() {
    return storage.place(root());
  }

  public String place(StateKey key) {
    return storage.place(key(key));
  }

  public boolean has(StateKey key) {
    return storage.has(key(key));
  }

  /** The names below it that match as a whole, in their order. */
  public List<String> list(StateKey key, String pattern) {
    return storage.list(key(key)).stream().filter(name -> name.matches(pattern)).toList();
  }

  /** Null if the entry is not there. */
  public byte[] bytes(StateKey key) {
    return storage.read(key(key));
  }

  /** Null if the entry is not there, or is damaged. */
  public <T> T read(StateKey key, Class<T> type) {
    byte[] bytes = bytes(key);
    try {
      return bytes == null ? null : Json.MAPPER.readValue(bytes, type);
    } catch (IOException damaged) {
      return null;
    }
  }

  /** Returns when the value would outlive a crash of the host. */
  public void write(StateKey key, Object value) {
    storage.write(key(key), Json.bytes(value));
  }

  /** For what is said again if a host's crash loses it. */
  public void post(StateKey key, Object value) {
    storage.post(key(key), Json.bytes(value));
  }

  public void copy(StateKey from, StateStore other, StateKey to) {
    storage.copy(key(from), other.key(to));
  }

  public void delete(StateKey key) {
    storage.delete(key(key));
  }

  public void deleteAll() {
    storage.delete(root());
  }

  /** The later plans that have not been given up. */
  public List<StateStore> successors() {
    return all(storage).stream()
        .filter(each -> each.number > number && each.decision() != Decision.ABORTED)
        .toList();
  }

  public RunMetadata metadata() {
    RunMetadata run = read(StateKey.METADATA, RunMetadata.class);
    if (run == null || run.format() != RunMetadata.FORMAT) {
      String what =
          run == null
              ? "this file is missing or damaged"
              : "this state has format " + run.format() + ", not " + RunMetadata.FORMAT;
      throw new RunFailure(
          "state",
          what,
          place(StateKey.METADATA),
          "use the version that wrote it, or start afresh");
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

  /** The first to decide wins. Gives what holds. */
  public Decision decide(Decision wanted) {
    return storage.claim(key(StateKey.DECISION), Json.bytes(wanted)) ? wanted : decision();
  }
}
