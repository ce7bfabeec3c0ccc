package cepplanner.runtime.task;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.ManualClock;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.recovery.Acknowledgements;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.transport.Batch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * Single tasks, driven by hand and by a clock that stands still: how they wait, and how they fail.
 */
class TasksTest extends Fixture {
  private static final String THROWS = "when A(ts == 3) then throw new IllegalStateException();";

  private final ManualClock clock = new ManualClock();
  private final List<byte[]> sent = new ArrayList<>();

  /** With state, one rules task `m`, and events at the times 1 to 5. */
  private Job job(String rule) {
    Project project = abc().rule("m", "r", rule).events("a.jsonl", 5, i -> event("A", i + 1, 0));
    return clock.in(project.job("--state", dir.resolve("state").toString(), "--batch", "1"));
  }

  /** As on Flink, where the engine keeps the checkpoints. */
  private RulesTask checkpointed(Job job) {
    return new RulesTask(job, job.bundle(), "m", "m", 0, sent::add, List.of());
  }

  /** Gives the task all events, each with a watermark after it. */
  private void deliver(Job job, RulesTask task) {
    var edges = job.bundle().manifest().edges();
    var reader =
        new ReaderTask(job, false, 0, edges, (id, batch) -> task.accept(batch), batch -> {});
    do {
      clock.advance(job.transport().delayMillis());
    } while (reader.step() != ReaderTask.Step.ENDED);
  }

  private static long settled(Job job) {
    return Acknowledgements.Stored.in(job.stateStore()).of("m").settled();
  }

  /**
   * How many Drools sessions five events of one key take, in a base with a session for each key.
   */
  private int sessionsOfOneKey(String rule) {
    Project project =
        abc().base("{'name': 'main', 'per_key': {'keys': {'A': 'v'}}}").send("m", "A");
    Job job =
        clock.in(
            project.rule("m", "r", rule).events("a.jsonl", 5, i -> event("A", i + 1, 0)).job());
    List<Object> made = new ArrayList<>();
    try (RulesTask task = new RulesTask(job, "m", "m", 0, sent::add)) {
      task.open(
          planned -> job.bundle().ruleBase(planned.base()).part(planned, job.settings().off()),
          (planned, session) -> made.add(session));
      deliver(job, task);
      assertEquals(5, task.metrics().activations());
    }
    return made.size();
  }

  @Test
  void theSessionOfAKeyIsDroppedOnceItIsEmpty() {
    assertEquals(1, sessionsOfOneKey("when A() then"));
    assertEquals(5, sessionsOfOneKey("when $a : A() then delete($a);"));
  }

  @Test
  void aStateFolderThatIsAwayForAMomentIsWaitedFor() throws Exception {
    var store = job("when A() then").stateStore();
    Path state = dir.resolve("state");
    Path away = Files.move(state, dir.resolve("away"));
    Files.createFile(state);
    var write = new FutureTask<>(() -> store.write(StateKey.HEALTH, "late"), null);
    Thread task = new Thread(write);
    task.start();
    while (task.isAlive() && task.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    assertHas(failureOf(() -> new StoredState(FolderStorage.at(state))), "is no folder");
    Files.delete(state);
    Files.move(away, state);
    write.get();
    assertEquals("late", store.read(StateKey.HEALTH, String.class));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theStatusTellsOfAFullDisk() throws IOException {
    Job job = job("when A() then");
    try (SinkTask sink = new SinkTask(job, 1, problem -> {})) {
      sink.open();
      Files.createSymbolicLink(job.out().resolve(".stats.json.new"), Path.of("/dev/full"));
      clock.advance(2000);
      sink.tick();
      var status = Json.MAPPER.readTree(job.out().resolve(ResultFiles.STATUS).toFile());
      assertEquals("failed", status.get("state").asText());
      assertHas(status.at("/health/reasons/0/message").asText(), "cannot write");
    }
  }

  @Test
  void aWaitingReaderSaysSoAndSendsOnlyWhenItsClockMoves() {
    Job job = job("when A() then");
    ReaderTask reader =
        new ReaderTask(
            job, 0, job.bundle().manifest().edges(), (id, batch) -> sent.add(batch), sent::add);
    for (int polls = 1; polls <= 3; polls++) {
      for (int turn = 0; turn < 100; turn++) {
        assertEquals(ReaderTask.Step.WAITED, reader.step());
      }
      assertEquals(polls, sent.size());
      // A clock that is set back must not silence it.
      clock.advance(polls == 1 ? job.settings().pollMillis() : -3_600_000);
    }
  }

  @Test
  void aWaitingRulesTaskReportsOnceASecond() {
    RulesTask task = new RulesTask(job("when A() then"), "m", "m", 0, sent::add);
    assertTrue(task.open());
    for (int turn = 0; turn < 300; turn++) {
      clock.advance(10);
      task.tick();
    }
    assertEquals(1 + 3, sent.size());
  }

  /** On Storm it answers the greeting of a reader that restarts, or no task would get events. */
  @Test
  void aRulesTaskThatHasFailedOnAnEventLetsReadersStart() {
    Job job = job(THROWS);
    RulesTask task = checkpointed(job);
    deliver(job, task);
    assertHas(task.failure(), "threw");
    assertTrue(task.letsReadersStart());
    assertFalse(new RulesTask(job, "unplanned", "m", 0, sent::add).letsReadersStart());
  }

  @Test
  void aRulesTaskThatHasFailedFailsTheEnginesCheckpoint() {
    Job job = job(THROWS);
    RulesTask task = checkpointed(job);
    assertTrue(task.open());
    assertTrue(task.checkpoint().length > 0);
    deliver(job, task);
    assertEquals(task.failure(), failureOf(task::checkpoint));
  }

  /** Whatever is acknowledged is muted after the restart, so what was lost would stay lost. */
  @Test
  void nothingAfterABatchThatWasNotWrittenIsAcknowledged() {
    Job job = job("when A() then");
    deliver(job, checkpointed(job));
    Acknowledgements acknowledgements = new Acknowledgements(job.stateStore());
    int lost = sent.size() / 2;
    sent.subList(0, lost).forEach(batch -> assertTrue(acknowledgements.admits(new Batch(batch))));
    acknowledgements.confirm();
    long before = settled(job);
    assertTrue(before < new Batch(sent.get(sent.size() - 1)).seal.to());

    assertTrue(acknowledgements.admits(new Batch(sent.get(lost))));
    acknowledgements.forget();
    sent.subList(lost + 1, sent.size()).forEach(batch -> acknowledgements.admits(new Batch(batch)));
    acknowledgements.confirm();
    assertEquals(before, settled(job));
  }

  @Test
  void aWriteThatFailsInACheckpointIsReportedAndNotAcknowledged() {
    Job job = job("when A() then");
    deliver(job, checkpointed(job));
    List<String> alarms = new ArrayList<>();
    SinkTask sink = new SinkTask(job, 2, alarms::add);
    sent.forEach(sink::accept);
    // A file's channel refuses to write for a thread that is interrupted.
    Thread.currentThread().interrupt();
    try {
      assertThrows(RunFailure.class, sink::checkpoint);
    } finally {
      Thread.interrupted();
    }
    assertHas(alarms.toString(), "cannot write to");
    assertThrows(RunFailure.class, sink::checkpoint);
    assertEquals(Long.MIN_VALUE, settled(job));
  }

  /** It has no checkpoint, so it starts again at the first event. */
  @Test
  void aTaskThatCatchesUpHandsOverNoEarlierThanItHasReported() {
    Job job = job("when A() then");
    deliver(job, checkpointed(job));
    try (SinkTask sink = new SinkTask(job, 2, problem -> {})) {
      sent.forEach(sink::accept);
    }
    assertEquals(5, settled(job));
    StateStore next = StateStore.create(FolderStorage.at(dir.resolve("state")));
    next.write(StateKey.HANDOVER_DEADLINE, clock.millis() + 1);
    assertTrue(new RulesTask(job, "m", "m", 0, sent::add).open());
    assertEquals(5, next.read(StateKey.OLD_TASK_STAMP.of("m"), Long.class));
  }
}
