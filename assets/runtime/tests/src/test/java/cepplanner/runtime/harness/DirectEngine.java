package cepplanner.runtime.harness;

import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.task.ReaderTask;
import cepplanner.runtime.task.RulesTask;
import cepplanner.runtime.task.SinkTask;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** Carries the tasks' messages by plain calls, letting the readers take turns by seeded chance. */
final class DirectEngine implements Engine {
  /** A run that never ends must fail its test, not hang it. */
  private static final int MOST_TICKS = 10_000;

  private final Random turns = new Random(1);

  /** Its machine and core are those of the whole task. */
  static PlannedSession firstSession(Manifest manifest, String task) {
    return manifest.sessions().stream()
        .filter(each -> each.bolt().equals(task))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public RunResult runLocally(Job job) {
    Map<String, List<String>> edges = job.bundle().manifest().edges();
    SinkTask sink = new SinkTask(job, job.readers() + edges.size(), problem -> {});
    Map<String, RulesTask> rulesTasks = new LinkedHashMap<>();
    for (PlannedSession session : job.bundle().manifest().sessions()) {
      rulesTasks.computeIfAbsent(
          session.bolt(),
          id -> new RulesTask(job, id, session.machine(), session.core(), sink::accept));
    }
    if (!rulesTasks.values().stream().allMatch(RulesTask::open)) {
      return sink.result();
    }
    List<ReaderTask> readers = new ArrayList<>();
    for (int i = 0; i < job.readers(); i++) {
      readers.add(
          new ReaderTask(
              job, i, edges, (id, bytes) -> rulesTasks.get(id).accept(bytes), sink::accept));
    }
    while (!readers.isEmpty()) {
      int turn = turns.nextInt(readers.size());
      if (readers.get(turn).step() == ReaderTask.Step.ENDED) {
        readers.remove(turn);
      }
    }
    for (int ticks = 0; sink.result() == null && ticks < MOST_TICKS; ticks++) {
      rulesTasks.values().forEach(RulesTask::tick);
      if (job.stateStore() != null) {
        // The tasks of a run with state wait for each other through its folder, by the wall clock.
        sink.tick();
        LockSupport.parkNanos(5_000_000);
      }
    }
    return sink.result();
  }
}
