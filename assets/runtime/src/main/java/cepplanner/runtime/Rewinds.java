package cepplanner.runtime;

import cepplanner.runtime.Message.Mark;
import cepplanner.runtime.state.Disk;
import cepplanner.runtime.state.Generation;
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
final class Rewinds {
  /** A bolt that has failed never asks. */
  private static final long PATIENCE_NANOS = 2_000_000_000L;

  /** `mark` is null for the beginning. `turn` is that of the batch that showed the gap. */
  record Ask(String bolt, long turn, Mark mark) {
    long events() {
      return mark == null ? -1 : mark.events();
    }

    void send(Generation state, String reader) {
      Disk.post(folder(state, reader).resolve(UUID.randomUUID() + ".json"), this);
    }
  }

  private final Path folder;
  private final int bolts;
  private final Map<String, Ask> asks = new HashMap<>();
  private long turn = ThreadLocalRandom.current().nextLong();
  private long firstAsked;
  private boolean begun;

  Rewinds(Generation state, String reader, int bolts) {
    folder = folder(state, reader);
    this.bolts = bolts;
  }

  private static Path folder(Generation state, String reader) {
    return state.file("asks").resolve(reader.replace(' ', '-'));
  }

  long turn() {
    return turn;
  }

  /** The request to follow, which begins a new turn; or null. Those of other turns are stale. */
  Ask next() {
    for (Path file : Disk.list(folder, "[^.].*")) {
      Ask ask = Disk.read(file, Ask.class);
      if (ask != null && ask.turn() == turn) {
        firstAsked = asks.isEmpty() ? System.nanoTime() : firstAsked;
        asks.put(ask.bolt(), ask);
      }
      Disk.delete(file);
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
