package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** Carries the core's messages by plain calls, letting the readers take turns by seeded chance. */
final class DirectEngine implements Engine {
  /** A run that never ends must fail its test, not hang it. */
  private static final int MOST_TICKS = 10_000;

  private final Random turns = new Random(1);

  @Override
  public Outcome runLocally(Job job) {
    Map<String, List<String>> edges = job.bundle().manifest().edges();
    Sink sink = new Sink(job, job.readers() + edges.size(), problem -> {});
    Map<String, Core> cores = new LinkedHashMap<>();
    for (PlannedSession session : job.bundle().manifest().sessions()) {
      cores.computeIfAbsent(
          session.bolt(),
          bolt -> new Core(job, bolt, session.machine(), session.core(), sink::accept));
    }
    if (!cores.values().stream().allMatch(Core::open)) {
      return sink.outcome();
    }
    List<Reader> readers = new ArrayList<>();
    for (int i = 0; i < job.readers(); i++) {
      readers.add(
          new Reader(job, i, edges, (bolt, bytes) -> cores.get(bolt).accept(bytes), sink::accept));
    }
    while (!readers.isEmpty()) {
      int turn = turns.nextInt(readers.size());
      if (readers.get(turn).step() == Reader.Step.ENDED) {
        readers.remove(turn);
      }
    }
    for (int ticks = 0; sink.outcome() == null && ticks < MOST_TICKS; ticks++) {
      cores.values().forEach(Core::tick);
      if (job.state() != null) {
        // The parts of a run with state wait for each other through its folder, by the wall clock.
        sink.tick();
        LockSupport.parkNanos(5_000_000);
      }
    }
    return sink.outcome();
  }
}
