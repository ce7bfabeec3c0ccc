package cepplanner.runtime.recovery;

import cepplanner.runtime.job.Interval;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.transport.Message.ReaderOffsets;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BinaryOperator;

/**
 * The tasks' requests that a reader go back. A reader keeps no place of its own: when it starts, it
 * shows every task a gap, and begins at the earliest offsets that they ask for.
 */
public final class RewindRequests {
  /** A task that has failed never asks. */
  private static final long PATIENCE_MILLIS = 2000;

  private static final Comparator<Request> EARLIEST = Comparator.comparingLong(Request::events);

  /** `offsets` is null for the beginning. `turn` is that of the batch that showed the gap. */
  public record Request(
      @JsonProperty("bolt") String task, long turn, @JsonProperty("mark") ReaderOffsets offsets) {
    long events() {
      return offsets == null ? -1 : offsets.events();
    }

    void send(StateStore store, String reader) {
      store.post(folder(reader).child(UUID.randomUUID() + ".json"), this);
    }
  }

  private final StateStore store;
  private final StateKey folder;
  private final int tasks;
  private final Map<String, Request> requests = new HashMap<>();
  private long turn = ThreadLocalRandom.current().nextLong();
  private final Interval patience = new Interval(PATIENCE_MILLIS);
  private boolean begun;

  public RewindRequests(StateStore store, String reader, int tasks) {
    this.store = store;
    folder = folder(reader);
    this.tasks = tasks;
  }

  private static StateKey folder(String reader) {
    return StateKey.REWIND_REQUESTS.of(reader.replace(' ', '-'));
  }

  public long turn() {
    return turn;
  }

  /** The request to follow, which begins a new turn; or null. Those of other turns are stale. */
  public Request next(long now) {
    if (requests.isEmpty()) {
      patience.restart(now);
    }
    for (String name : store.list(folder, "[^.].*")) {
      Request request = store.read(folder.child(name), Request.class);
      if (request != null && request.turn() == turn) {
        requests.merge(request.task(), request, BinaryOperator.minBy(EARLIEST));
      }
      store.delete(folder.child(name));
    }
    if (requests.isEmpty() || (!begun && requests.size() < tasks && !patience.isOver(now))) {
      return null;
    }
    Request earliest = Collections.min(requests.values(), EARLIEST);
    requests.clear();
    begun = true;
    turn++;
    return earliest;
  }
}
