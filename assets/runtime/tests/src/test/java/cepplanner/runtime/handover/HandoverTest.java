package cepplanner.runtime.handover;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.JsonLinesFile;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.harness.CrashingEngine;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.recovery.Acknowledgements;
import cepplanner.runtime.recovery.RecoveryTest;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.task.ResultFiles;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Handovers between plans that each run on a thread, on paced files. */
class HandoverTest extends Fixture implements Handover.Cluster {
  private static final String JOIN = "when $a : A() not B(this after[1ms,50ms] $a, v == $a.v) then";
  private static final String LATEST = "when Limit($most : v) S($v : v) B(v == $v + $most) then";
  private static final String FIRST = "when A($v : v) not Hot(v == $v) then insert(new Hot($v));";

  private final Map<String, CrashingEngine> engines = new ConcurrentHashMap<>();
  private final Map<String, Thread> threads = new ConcurrentHashMap<>();
  private final StringWriter printed = new StringWriter();

  @Override
  public void start(Job job, String topology) {
    start(new CrashingEngine(0, 1, 0), job, topology);
  }

  private void start(CrashingEngine engine, Job job, String topology) {
    engines.put(topology, engine);
    engine.start(job);
    Thread thread =
        new Thread(
            () -> {
              while (engines.containsKey(topology)) {
                engine.step();
                LockSupport.parkNanos(200_000);
              }
            });
    threads.put(topology, thread);
    thread.start();
  }

  @Override
  public void remove(String topology) throws InterruptedException {
    if (engines.remove(topology) != null) {
      threads.get(topology).join();
    }
  }

  @AfterEach
  void removeAll() throws InterruptedException {
    for (String topology : engines.keySet()) {
      remove(topology);
    }
  }

  private Project project(String name, String... bounded) {
    Project project =
        RecoveryTest.streams(dir.resolve(name))
            .events("Limit.jsonl", "{\"v\": 5}")
            .events("e.jsonl", RecoveryTest.events(1, 1200));
    List.of(bounded).forEach(session -> project.history(session, 60));
    return project;
  }

  /** The first plan is paced, so that it is still running; the others are not. */
  private Job job(Project project, double speed) {
    var transport = new TransportConfig(4, 1, false, 1, speed);
    var config =
        new RunConfig(
            1000L,
            0,
            Notation.UNSTATED,
            RunConfig.MAX_FIRINGS,
            1,
            false,
            Set.of(),
            transport,
            false,
            null,
            40L);
    Job job = project.job(config, dir.resolve("out"));
    Bundle bundle = job.bundle();
    bundle.compileWhole();
    bundle.manifest().sessions().forEach(each -> bundle.ruleBase(each.base()).part(each, Set.of()));
    return job;
  }

  private Handover handoverTo(Job job) {
    PrintWriter writer = new PrintWriter(printed);
    return new Handover(writer, writer, state(), job, "cep");
  }

  private static Path ofOneEngine(Project project) {
    return project.run("single", "--start", "1000").exits(0).dir();
  }

  private StoredState state() {
    return new StoredState(FolderStorage.at(dir.resolve("state")));
  }

  private long settled(String task) {
    return Acknowledgements.Stored.in(state().current).of(task).settled();
  }

  private static void await(BooleanSupplier done) throws InterruptedException {
    for (int looks = 0; !done.getAsBoolean(); looks++) {
      assertTrue(looks < 6000, "waited in vain");
      Thread.sleep(20);
    }
  }

  private Project running() {
    return project("old", "m")
        .rule("m", "join", JOIN)
        .rule("m", "latest", LATEST)
        .rule("m", "gone", "when B(v == 1) then")
        .rule("n", "first", FIRST);
  }

  private void launch(Project old) throws InterruptedException {
    start(state().attach(job(old, 0.05), "cep", note -> {}), "cep");
    await(() -> settled("m") > 1130);
  }

  private static List<String> ids(Path out, Predicate<JsonNode> wanted) {
    List<String> ids = new ArrayList<>();
    JsonLinesFile.forEach(
        out.resolve(ResultFiles.DETECTIONS),
        (line, json) -> {
          if (wanted.test(json)) {
            ids.add(
                json.get("rule").asText() + " " + json.get("time") + " " + json.get("id").asText());
          }
        });
    return ids.stream().sorted().toList();
  }

  @Test
  void sessionsMoveOrWarmUpAndNothingIsLostOrDoubled() throws InterruptedException {
    Project old = running();
    Project next =
        project("next", "x", "y")
            .rule("x", "join", JOIN)
            .rule("y", "latest", LATEST)
            .rule("y", "added", "when B(v == 2) then")
            .rule("z", "first", FIRST);
    Path before = ofOneEngine(old);
    Path after = ofOneEngine(next);
    Job job = job(next, 0);
    launch(old);
    Handover handover = handoverTo(job);
    handover.check(false);
    long stamp = handover.run(this, 100_000);
    assertEquals(Set.of("cep-2"), engines.keySet());
    await(() -> engines.get("cep-2").result() != null);
    assertNull(engines.get("cep-2").result().failure);

    List<String> expected = new ArrayList<>(ids(before, each -> each.get("time").asLong() < stamp));
    expected.addAll(ids(after, each -> each.get("time").asLong() >= stamp));
    assertTrue(stamp < 5000, "the first plan has left nothing");
    assertEquals(expected.stream().sorted().toList(), ids(dir.resolve("out"), each -> true));
    assertHas(printed.toString(), "z on \"z\" keeps its state, and moves from n");
    assertHas(printed.toString(), "x on \"x\" warms up by replaying 62 ms");
  }

  /** Without a stop point, sessions can only warm up, and some detections come twice. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anotherPlanGoesOnFromARunThatHasEnded(boolean isStopped) throws InterruptedException {
    Project old = project("old", "m").rule("m", "join", JOIN);
    Project next = project("next", "x").rule("x", "join", JOIN).send("x", "A", "B");
    if (isStopped) {
      old.rule("n", "first", FIRST);
      next.rule("z", "first", FIRST);
    }
    List<String> expected = ids(ofOneEngine(next), each -> true);
    Job job = job(next, 0);
    launch(old);
    if (isStopped) {
      StopPoint.before(state(), job.clock(), 100_000);
    }
    removeAll();
    StopPoint point = StopPoint.of(state());
    assertEquals(isStopped, point != null);
    PrintWriter writer = new PrintWriter(printed);
    Handover handover = new Handover(writer, writer, state(), job, "cep", isStopped);
    handover.check(false);
    assertTrue(handover.resume(this, point, 100_000) < 5000, "the first plan has left nothing");
    await(() -> engines.get("cep").result() != null);
    List<String> reported = ids(dir.resolve("out"), each -> true);
    assertEquals(expected, isStopped ? reported : reported.stream().distinct().toList());
  }

  @Test
  void aNewAbsenceRuleSeesTheEventsThatAreStillAlive() throws InterruptedException {
    String unasked = "when $b : B() not A(this before[1ms,50ms] $b) then";
    Project old = project("old", "m").rule("m", "join", JOIN);
    Project next = project("next", "m").rule("m", "join", JOIN).rule("x", "unasked", unasked);
    Job job = job(next, 0);
    launch(old);
    handoverTo(job).check(false);
    assertHas(printed.toString(), "x on \"x\" warms up by replaying 61 ms");
  }

  @Test
  void theSessionsOfEachKeyMoveWithTheirTimers() throws InterruptedException {
    String base = "{'name': 'main', 'per_key': {'keys': {'A': 'v', 'B': 'v'}}}";
    List<Project> plans = new ArrayList<>();
    for (String session : List.of("m", "x")) {
      plans.add(
          project(session)
              .base(base)
              .rule(session, "join", "when $a : A() not B(this after[1ms,50ms] $a) then")
              .rule(session, "first", "when A($v : v) not Hot() then insert(new Hot($v));"));
    }
    Path expected = ofOneEngine(plans.get(0));
    Job job = job(plans.get(1), 0);
    launch(plans.get(0));
    Handover handover = handoverTo(job);
    handover.check(false);
    assertTrue(handover.run(this, 100_000) < 5000, "the first plan has left nothing");
    await(() -> engines.get("cep-2").result() != null);
    assertEquals(ids(expected, each -> true), ids(dir.resolve("out"), each -> true));
    assertHas(printed.toString(), "x on \"x\" keeps its state, and moves from m");
  }

  @Test
  void mendedRulesTakeOverFromATaskThatHasFailed() throws InterruptedException {
    Project old =
        project("old", "m", "n")
            .rule("m", "join", JOIN)
            .rule("n", "bad", "when A() then throw new IllegalStateException();");
    Project next =
        project("next", "m", "n").rule("m", "join", JOIN).rule("n", "bad", "when A() then");
    Path expected = ofOneEngine(next);
    Job mended = job(next, 0);
    Job failing = state().attach(job(old, 0.05), "cep", note -> {});
    // On files the sink ends at a failure, unlike a live one, so it is told of none.
    CrashingEngine engine = new CrashingEngine(0, 1, 0);
    engine.unheard = "n";
    start(engine, failing, "cep");
    await(() -> settled("m") > 1030 && state().current.has(StateKey.FAILED.of("n")));
    Handover handover = handoverTo(mended);
    assertThrows(RunFailure.class, () -> handover.check(false));
    long stamp = handover.run(this, 100_000);
    await(() -> engines.get("cep-2").result() != null);
    assertEquals(
        ids(
            expected,
            each -> each.get("rule").asText().equals("join") || each.get("time").asLong() >= stamp),
        ids(dir.resolve("out"), each -> true));
  }

  @Test
  void aHandoverThatIsRefusedOrFailsLeavesTheOldPlanRunning() throws InterruptedException {
    Project old = running();
    Job lossy =
        job(project("lossy").rule("z", "first", FIRST).rule("z", "more", "when Hot() then"), 0);
    String throwing = "when A() then throw new IllegalStateException(\"no\");";
    Job broken = job(project("broken", "x").rule("x", "join", throwing), 0);
    Path before = ofOneEngine(old);
    launch(old);
    Handover refused = handoverTo(lossy);
    assertHas(failureOf(() -> refused.check(false)), "--accept-state-loss");
    assertHas(printed.toString(), "z on \"z\" cannot be rebuilt");
    refused.check(true);

    Handover failing = handoverTo(broken);
    assertHas(failureOf(() -> failing.run(this, 100_000)), "threw");
    assertEquals(Set.of("cep"), engines.keySet());

    // A command that dies after asking leaves only its deadline behind.
    StateStore orphan = StateStore.create(FolderStorage.at(dir.resolve("state")));
    orphan.post(StateKey.HANDOVER_DEADLINE, System.currentTimeMillis() + 300);
    await(() -> orphan.decision() == StateStore.Decision.ABORTED);
    long until = settled("m") + 20;
    await(() -> settled("m") > until && settled("n") > until);
    removeAll();
    List<String> reported = ids(dir.resolve("out"), each -> each.get("time").asLong() < until);
    assertFalse(reported.isEmpty());
    assertEquals(ids(before, each -> each.get("time").asLong() < until), reported);
  }
}
