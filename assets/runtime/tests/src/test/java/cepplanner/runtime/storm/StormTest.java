package cepplanner.runtime.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.harness.Counted;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest;
import java.util.Map;
import java.util.function.IntFunction;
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

/** The adapter on a real in-process cluster, wired as the generated topology is. */
@Tag("slow")
public class StormTest extends Fixture {

  public static StormTopology topology(Job job) {
    TopologyBuilder builder = new TopologyBuilder();
    SourceSpout sources = new SourceSpout(job, builder);
    BoltDeclarer sink = builder.setBolt(SinkBolt.ID, new SinkBolt(job));
    sources.reportTo(sink);
    for (var edge : job.bundle().manifest().edges().entrySet()) {
      String bolt = edge.getKey();
      sources.send(edge.getValue(), bolt, builder.setBolt(bolt, new RulesBolt(job, bolt, 0)));
      sink.globalGrouping(bolt, SinkBolt.REPORTS);
    }
    return builder.createTopology();
  }

  private static IntFunction<String> events(String stream) {
    return i -> event(stream, i * 10L, i % 7);
  }

  /** Several times as many messages as Storm's queues hold, so that back-pressure sets in. */
  @Test
  void twoReadersAndTwoBoltsEqualOneEngine() {
    Project project =
        abc()
            .rule("m", "near", "when $a : A() B(this after[0ms,20ms] $a) then")
            .rule("n", "sum", "when accumulate(B($v : v) over window:time(35ms); sum($v)) then")
            .send("m", "A", "B")
            .send("n", "B")
            .events("a.jsonl", 20_000, events("A"))
            .events("b.jsonl", 20_000, events("B"))
            .events("other.jsonl", "broken");
    project.engine = new StormEngine(StormTest::topology);
    var stats = project.verified("--readers", "2", "--batch", "20").stats();
    assertEquals(3 * 20_000 - 3, stats.at("/rules/0/activations").asInt());
    assertEquals(20_000, stats.at("/machines/1/events").asInt());
    assertEquals(1, stats.get("rejected").asInt());
  }

  @Test
  void aSlowBoltStopsItsReaderAndLosesNothing() {
    Counted.BUILT.set(0);
    Counted.NOTED.clear();
    String type = Counted.class.getCanonicalName();
    Project project =
        new Project(dir, "package p;\nimport " + type + ";\n")
            .withStream("S", type, Manifest.Kind.LATEST, "ts")
            .rule("m", "observe", "when $c : Counted(ts == 0) then $c.stall();")
            .events("S.jsonl", 100_000, "{\"ts\": %d}"::formatted);
    project.engine = new StormEngine(StormTest::topology);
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
    assertSleeps(config, WaitSituation.SPOUT_WAIT, Config.TOPOLOGY_SPOUT_WAIT_STRATEGY);
    assertSleeps(config, WaitSituation.BOLT_WAIT, Config.TOPOLOGY_BOLT_WAIT_STRATEGY);
    assertSleeps(
        config, WaitSituation.BACK_PRESSURE_WAIT, Config.TOPOLOGY_BACKPRESSURE_WAIT_STRATEGY);
  }

  private static void assertSleeps(Map<String, Object> config, WaitSituation when, String key) {
    IWaitStrategy waiting = ReflectionUtils.newInstance((String) config.get(key));
    waiting.prepare(config, when);
    Thread.currentThread().interrupt();
    try {
      assertThrows(InterruptedException.class, () -> waiting.idle(waiting.idle(0)), key);
    } finally {
      Thread.interrupted();
    }
  }

  @Test
  void aConsequenceThatThrowsEndsTheRunAndNotTheWorker() {
    Project project =
        abc()
            .rule("m", "bad", "when A(ts == 50) then throw new IllegalStateException(\"no\");")
            .rule("n", "fine", "when A() then")
            .events("a.jsonl", 20_000, events("A"));
    project.engine = new StormEngine(StormTest::topology);
    project.run("local").exits(1).says("rule \"bad\" threw", "a.jsonl:6");
  }
}
