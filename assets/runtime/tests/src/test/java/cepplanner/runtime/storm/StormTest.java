package cepplanner.runtime.storm;

import static cepplanner.runtime.harness.Project.event;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.harness.Counted;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.storm.Config;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.policy.IWaitStrategy;
import org.apache.storm.policy.IWaitStrategy.WaitSituation;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.utils.ReflectionUtils;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The adapter on a real in-process cluster, wired as the generated topology is. */
@Tag("slow")
public class StormTest {
  @TempDir Path dir;

  public static StormTopology topology(Job job) {
    TopologyBuilder builder = new TopologyBuilder();
    SourceSpout sources = new SourceSpout(job);
    builder.setSpout(SourceSpout.ID, sources, job.readers());
    BoltDeclarer sink = builder.setBolt(SinkBolt.ID, new SinkBolt(job));
    sink.globalGrouping(SourceSpout.ID, SinkBolt.REPORTS);
    job.bundle()
        .manifest()
        .edges()
        .forEach(
            (bolt, streams) -> {
              sources.send(bolt, streams);
              builder
                  .setBolt(bolt, new RulesBolt(job, bolt, 0))
                  .globalGrouping(SourceSpout.ID, bolt);
              sink.globalGrouping(bolt, SinkBolt.REPORTS);
            });
    return builder.createTopology();
  }

  private static String[] events(String stream) {
    return IntStream.range(0, 20_000)
        .mapToObj(i -> event(stream, i * 10L, i % 7))
        .toArray(String[]::new);
  }

  /** Several times as many messages as Storm's queues hold, so that back-pressure sets in. */
  @Test
  void twoReadersAndTwoBoltsEqualOneEngine() throws IOException {
    Project project =
        Project.abc(dir, "")
            .rule("m", "near", "when $a : A() B(this after[0ms,20ms] $a) then")
            .rule("n", "sum", "when accumulate(B($v : v) over window:time(35ms); sum($v)) then")
            .send("m", "A", "B")
            .send("n", "B")
            .events("a.jsonl", events("A"))
            .events("b.jsonl", events("B"))
            .events("other.jsonl", "broken");
    project.engine = new StormEngine(StormTest::topology);
    var stats =
        project.run("verify", "--readers", "2", "--batch", "20").exits(0).half("local").stats();
    assertEquals(3 * 20_000 - 3, stats.at("/rules/0/activations").asInt());
    assertEquals(20_000, stats.at("/machines/1/events").asInt());
    assertEquals(1, stats.get("rejected").asInt());
  }

  private Project counted(String rule, LongStream times) throws IOException {
    Counted.BUILT.set(0);
    Counted.NOTED.clear();
    String type = Counted.class.getCanonicalName();
    Project project =
        new Project(dir, "package p;\nimport " + type + ";\n")
            .stream(Project.streamOf("S", type, null, Manifest.Kind.LATEST, "ts", null, null))
                .rule("m", "observe", rule)
                .events(
                    "S.jsonl", times.mapToObj("{\"ts\": %d}"::formatted).toArray(String[]::new));
    project.engine = new StormEngine(StormTest::topology);
    return project;
  }

  @Test
  void aSlowBoltStopsItsReaderAndLosesNothing() throws IOException {
    Project project =
        counted("when $c : Counted(ts == 0) then $c.stall();", LongStream.range(0, 100_000));
    var stats = project.run("local", "--batch-delay", "1h").exits(0).stats();
    assertTrue(
        Counted.NOTED.get(0) < 70 * TransportConfig.BATCH, Counted.NOTED + " events were read");
    assertEquals(100_000, stats.at("/machines/0/events").asInt());
  }

  /**
   * As Storm ships, a waiting executor takes a thousand turns before it sleeps. Of all that such a
   * turn can do, only a sleep notices that the thread is interrupted, so the turns can be counted.
   */
  @Test
  void aWaitingExecutorSleepsAndDoesNotSpin() {
    Map<String, Object> config = Utils.readDefaultConfig();
    config.putAll(TopologyConfig.config(TransportConfig.of(TransportConfig.BATCH, 0), 1));
    Map.of(
            WaitSituation.SPOUT_WAIT,
            Config.TOPOLOGY_SPOUT_WAIT_STRATEGY,
            WaitSituation.BOLT_WAIT,
            Config.TOPOLOGY_BOLT_WAIT_STRATEGY,
            WaitSituation.BACK_PRESSURE_WAIT,
            Config.TOPOLOGY_BACKPRESSURE_WAIT_STRATEGY)
        .forEach(
            (situation, key) -> {
              IWaitStrategy waiting = ReflectionUtils.newInstance((String) config.get(key));
              waiting.prepare(config, situation);
              Thread.currentThread().interrupt();
              try {
                assertThrows(InterruptedException.class, () -> waiting.idle(waiting.idle(0)), key);
              } finally {
                Thread.interrupted();
              }
            });
  }

  @Test
  void aConsequenceThatThrowsEndsTheRunAndNotTheWorker() throws IOException {
    Project project =
        Project.abc(dir, "")
            .rule("m", "bad", "when A(ts == 50) then throw new IllegalStateException(\"no\");")
            .rule("n", "fine", "when A() then")
            .events("a.jsonl", events("A"));
    project.engine = new StormEngine(StormTest::topology);
    project.run("local").exits(1).says("rule \"bad\" threw", "a.jsonl:6");
  }
}
