package cepplanner.runtime.harness;

import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.task.ReaderTask;
import cepplanner.runtime.task.RulesTask;
import cepplanner.runtime.task.SinkTask;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Carries a run with state by plain calls. By seeded chance it loses a message, or abandons a
 * reader, a bolt or the sink and makes a new one, as a restarted worker does.
 */
public final class CrashingEngine implements Engine {
  /** A run that never ends must fail its test, not hang it. */
  private static final long PATIENCE_NANOS = 900_000_000_000L;

  private final Random chance;
  private final int oneIn;
  private final List<ReaderTask> readers = new ArrayList<>();
  private final Set<Integer> ended = new HashSet<>();
  private final Map<String, RulesTask> cores = new LinkedHashMap<>();
  private Job job;
  private SinkTask sink;
  private int faultsLeft;

  /** How many parts it has restarted. */
  public int crashes;

  /** A bolt whose messages never reach the sink, or null. */
  public String unheard;

  /** One step in `oneIn` is a fault, up to `faults`. */
  public CrashingEngine(long seed, int oneIn, int faults) {
    chance = new Random(seed);
    this.oneIn = oneIn;
    faultsLeft = faults;
  }

  @Override
  public RunResult runLocally(Job run) {
    start(run);
    long began = System.nanoTime();
    while (sink.result() == null) {
      if (System.nanoTime() - began > PATIENCE_NANOS) {
        throw new AssertionError("the run does not end");
      }
      step();
    }
    return sink.result();
  }

  public void start(Job run) {
    job = run;
    readers.clear();
    ended.clear();
    newSink();
    job.bundle().manifest().edges().keySet().forEach(this::newCore);
    for (int index = 0; index < job.readers(); index++) {
      readers.add(newReader(index));
    }
  }

  public RunResult outcome() {
    return sink.result();
  }

  public void step() {
    int turn = chance.nextInt(readers.size());
    if (readers.get(turn).step() == ReaderTask.Step.ENDED) {
      ended.add(turn);
    }
    if (chance.nextInt(4) == 0) {
      sink.tick();
      cores.values().forEach(RulesTask::tick);
    }
    if (isFault()) {
      crashes++;
      int victim = chance.nextInt(cores.size() + 3);
      if (victim < cores.size()) {
        newCore(List.copyOf(cores.keySet()).get(victim));
      } else if (victim == cores.size()) {
        readers.set(turn, newReader(turn));
      } else if (victim == cores.size() + 1) {
        newSink();
        ended.forEach(index -> readers.set(index, newReader(index)));
      } else {
        start(job);
      }
    }
  }

  /** A part that has ended tells only the sink of that time, so the last stretch has no faults. */
  private boolean isFault() {
    boolean fault = faultsLeft > 0 && ended.size() < readers.size() && chance.nextInt(oneIn) == 0;
    faultsLeft -= fault ? 1 : 0;
    return fault;
  }

  private void newSink() {
    sink = new SinkTask(job, job.readers() + job.bundle().manifest().edges().size(), problem -> {});
  }

  private void newCore(String bolt) {
    PlannedSession first =
        job.bundle().manifest().sessions().stream()
            .filter(each -> each.bolt().equals(bolt))
            .findFirst()
            .orElseThrow();
    cores.put(
        bolt,
        new RulesTask(
            job,
            bolt,
            first.machine(),
            first.core(),
            bolt.equals(unheard) ? bytes -> {} : bytes -> carry(() -> sink.accept(bytes))));
    cores.get(bolt).open();
  }

  private ReaderTask newReader(int index) {
    return new ReaderTask(
        job,
        index,
        job.bundle().manifest().edges(),
        (bolt, bytes) -> carry(() -> cores.get(bolt).accept(bytes)),
        bytes -> sink.accept(bytes));
  }

  private void carry(Runnable delivery) {
    if (chance.nextInt(4) > 0 || !isFault()) {
      delivery.run();
    }
  }
}
