package cepplanner.runtime.harness;

import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.task.ReaderTask;
import cepplanner.runtime.task.RestartingTask;
import cepplanner.runtime.task.RulesTask;
import cepplanner.runtime.task.SinkTask;
import cepplanner.runtime.task.Task;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Carries a run with state by plain calls. By seeded chance it loses a message, or abandons a
 * reader, a rules task or the sink and makes a new one, as a restarted worker does.
 */
public final class CrashingEngine implements Engine {
  /** A run that never ends must fail its test, not hang it. */
  private static final long PATIENCE_NANOS = 900_000_000_000L;

  private final Random chance;
  private final int oneIn;
  private final List<RestartingTask<ReaderTask>> readers = new ArrayList<>();
  private final Set<Integer> ended = new HashSet<>();
  private final Map<String, RestartingTask<RulesTask>> rulesTasks = new LinkedHashMap<>();
  private final ManualClock clock = new ManualClock();
  private Job job;
  private SinkTask sink;
  private int faultsLeft;

  /** How many tasks it has restarted. */
  public int crashes;

  /** A rules task whose messages never reach the sink, or null. */
  public String unheard;

  /** Unless it is 0, the run's clock moves by this much in each step, and in no other way. */
  public long millisPerStep;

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
    job = millisPerStep == 0 ? run : clock.in(run);
    readers.clear();
    ended.clear();
    newSink();
    job.bundle().manifest().edges().keySet().forEach(this::newRulesTask);
    for (int index = 0; index < job.readers(); index++) {
      readers.add(newReader(index));
    }
  }

  public RunResult result() {
    return sink.result();
  }

  /** Says whether a reader has read anything. */
  public boolean step() {
    clock.advance(millisPerStep);
    int turn = chance.nextInt(readers.size());
    ReaderTask.Step step = readers.get(turn).call(ReaderTask::step, ReaderTask.Step.WAITED);
    if (step == ReaderTask.Step.ENDED) {
      ended.add(turn);
    }
    if (chance.nextInt(4) == 0) {
      sink.tick();
      rulesTasks.values().forEach(task -> task.run(RulesTask::tick));
    }
    if (isFault()) {
      crashes++;
      int victim = chance.nextInt(rulesTasks.size() + 3);
      if (victim < rulesTasks.size()) {
        newRulesTask(List.copyOf(rulesTasks.keySet()).get(victim));
      } else if (victim == rulesTasks.size()) {
        readers.set(turn, newReader(turn));
      } else if (victim == rulesTasks.size() + 1) {
        newSink();
        ended.forEach(index -> readers.set(index, newReader(index)));
      } else {
        start(job);
      }
    }
    return step == ReaderTask.Step.READ;
  }

  /** A task that has ended tells only the sink of that time, so the last stretch has no faults. */
  private boolean isFault() {
    boolean fault = faultsLeft > 0 && ended.size() < readers.size() && chance.nextInt(oneIn) == 0;
    faultsLeft -= fault ? 1 : 0;
    return fault;
  }

  private void newSink() {
    sink = new SinkTask(job, job.readers() + job.bundle().manifest().edges().size(), problem -> {});
  }

  private void newRulesTask(String id) {
    PlannedSession first = DirectEngine.firstSession(job.bundle().manifest(), id);
    Consumer<byte[]> reports =
        id.equals(unheard) ? bytes -> {} : bytes -> carry(() -> sink.accept(bytes));
    rulesTasks.put(
        id, restarting(() -> new RulesTask(job, id, first.machine(), first.core(), reports)));
    rulesTasks.get(id).run(RulesTask::open);
  }

  private RestartingTask<ReaderTask> newReader(int index) {
    return restarting(
        () ->
            new ReaderTask(
                job,
                index,
                job.bundle().manifest().edges(),
                (id, bytes) -> carry(() -> rulesTasks.get(id).run(task -> task.accept(bytes))),
                bytes -> sink.accept(bytes)));
  }

  private <T extends Task> RestartingTask<T> restarting(Supplier<T> maker) {
    return new RestartingTask<>(maker, job.clock(), System.err::println);
  }

  private void carry(Runnable delivery) {
    if (chance.nextInt(4) > 0 || !isFault()) {
      delivery.run();
    }
  }
}
