package cepplanner.runtime;

import cepplanner.runtime.Message.Stamped;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Puts what several readers send into the one order of the run, however it arrives. */
final class Merge {
  private static final class Lane {
    final Deque<Stamped> waiting = new ArrayDeque<>();
    boolean ended;
  }

  private final int readers;
  private final Map<String, Lane> lanes = new HashMap<>();

  Merge(int readers) {
    this.readers = readers;
  }

  void add(String reader, Stamped message) {
    lane(reader).waiting.add(message);
  }

  void end(String reader) {
    lane(reader).ended = true;
  }

  private Lane lane(String reader) {
    return lanes.computeIfAbsent(reader, key -> new Lane());
  }

  /** The next message, or null while some reader could still send an earlier one. */
  Stamped poll() {
    if (lanes.size() < readers) {
      return null;
    }
    Deque<Stamped> first = null;
    for (Lane lane : lanes.values()) {
      Stamped head = lane.waiting.peek();
      if (head == null && !lane.ended) {
        return null;
      }
      if (head != null && (first == null || Stamped.ORDER.compare(head, first.peek()) < 0)) {
        first = lane.waiting;
      }
    }
    return first == null ? null : first.poll();
  }

  boolean finished() {
    return lanes.size() == readers
        && lanes.values().stream().allMatch(lane -> lane.ended && lane.waiting.isEmpty());
  }
}
