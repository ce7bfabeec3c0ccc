package cepplanner.runtime.recovery;

import cepplanner.runtime.store.AtomicFiles;
import cepplanner.runtime.store.Generation;
import cepplanner.runtime.transport.Message.ReaderOffsets;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The bolts' requests that a reader go back. A reader keeps no place of its own: when it starts, it
 * shows every bolt a gap, and begins at the earliest mark that they ask for.
 */
public final class RewindRequests {
  /** A bolt that has failed never asks. */
  private static final long PATIENCE_NANOS = 2_000_000_000L;

  /** `mark` is null for the beginning. `turn` is that of the batch that showed the gap. */
  public record Ask(String bolt, long turn, ReaderOffsets mark) {
    long events() {
      return mark == null ? -1 : mark.events();
    }

    void send(Generation state, String reader) {
      AtomicFiles.post(folder(state, reader).resolve(UUID.randomUUID() + ".json"), this);
    }
  }

  private final Path folder;
  private final int bolts;
  private final Map<String, Ask> asks = new HashMap<>();
  private long turn = ThreadLocalRandom.current().nextLong();
  private long firstAsked;
  private boolean begun;

  public RewindRequests(Generation state, String reader, int bolts) {
    folder = folder(state, reader);
    this.bolts = bolts;
  }

  private static Path folder(Generation state, String reader) {
    return state.file("asks").resolve(reader.replace(' ', '-'));
  }

  public long turn() {
    return turn;
  }

  /** The request to follow, which begins a new turn; or null. Those of other turns are stale. */
  public Ask next() {
    for (Path file : AtomicFiles.list(folder, "[^.].*")) {
      Ask ask = AtomicFiles.read(file, Ask.class);
      if (ask != null && ask.turn() == turn) {
        firstAsked = asks.isEmpty() ? System.nanoTime() : firstAsked;
        asks.put(ask.bolt(), ask);
      }
      AtomicFiles.delete(file);
    }
    if (asks.isEmpty()
        || (!begun && asks.size() < bolts && System.nanoTime() - firstAsked < PATIENCE_NANOS)) {
      return null;
    }
    Ask earliest = asks.values().stream().min(Comparator.comparingLong(Ask::events)).orElseThrow();
    asks.clear();
    begun = true;
    turn++;
    return earliest;
  }
}
