package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.transport.Message;
import cepplanner.runtime.transport.Message.Detection;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Thrown;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A session of a run on topics gets events with the values 1, 0 and 1. */
class ThrowsTest extends Fixture {
  private final List<Message> out = new ArrayList<>();

  private void run(String body) {
    Project project =
        abc()
            .rule("m", "bad one", body)
            .rule("m", "fine", "when A() then")
            .events("e.jsonl", event("A", 0, 0));
    Job files = project.job();
    var live = new LiveConfig(null, List.of(), 0, 0, null, null, null, false);
    Job job =
        new Job(
            files.shared(),
            files.services(),
            List.of(),
            live,
            files.settings(),
            files.outFolder(),
            files.clock(),
            0,
            null,
            null);
    var planned = job.bundle().manifest().sessions().get(0);
    var base = job.bundle().ruleBase(planned.base());
    TaskMetrics metrics = new TaskMetrics();
    metrics.machine = "m";
    var context =
        new SessionContext(
            job,
            base,
            base.part(planned, Set.of()),
            planned.streams(),
            List.of(),
            null,
            new Muting(job.settings()),
            metrics,
            out::add,
            made -> {});
    Session session = new ContinuousSession(context);
    for (int line = 0; line < 3; line++) {
      byte[] fields =
          "{\"ts\": %d, \"v\": %d}"
              .formatted(line, line == 1 ? 0 : 1)
              .getBytes(StandardCharsets.UTF_8);
      session.accept(new Event(line, "t-0", line, line, "A", null, false, fields, null, null));
    }
    session.close();
  }

  private long firings(String rule) {
    return out.stream()
        .filter(each -> each instanceof Detection own && own.rule().equals(rule))
        .count();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          when $a : A() then int x = 1 / $a.getV();                                    | consequence | 3
          dialect "mvel" when $a : A() then Math.floorDiv(1, $a.v);                    | consequence | 3
          when $a : A() if (v == 0) break[zero] then then[zero] int x = 1 / $a.getV(); | consequence | 3
          when A(Math.floorDiv(1, v) > 0) then                                         | condition   | 2
          when $a : A() A(this == $a, Math.floorDiv(v, $a.v) > 0) then                 | condition   | 2
          when $a : A() not A(this == $a, Math.floorDiv(v, $a.v) > 0) then             | condition   | 1
          when $a : A($q : Math.floorDiv(1, v)) A(this == $a, v == $q) then            | condition   | 2
          when accumulate(A($v : v); $s : sum(Math.floorDiv(1, $v)); $s > 1) then                    | condition   | 1
          when accumulate(A($v : v) over window:length(1); $s : sum(Math.floorDiv(1, $v)), count(); $s > 0) then | condition | 2
          when $a : A() eval(1 / $a.getV() > 0) then                                   | condition   | 2
          when $a : A() Integer() from Math.floorDiv(1, $a.v) then                     | condition   | 2
          when $a : A() if (Math.floorDiv(1, $a.getV()) > 0) break[one] then then[one] | condition   | 3
          """)
  void aTestThatThrowsIsFalseAndAConsequenceEnds(String body, String part, int firings) {
    run(body);
    assertEquals(List.of(3L, (long) firings), List.of(firings("fine"), firings("bad one")));
    var thrown = out.stream().filter(Thrown.class::isInstance).map(Thrown.class::cast).toList();
    assertEquals(1, thrown.size(), thrown.toString());
    Thrown only = thrown.get(0);
    assertEquals(
        List.of(part, 1L, List.of("t-0:1")), List.of(only.part(), only.time(), only.events()));
    assertHas(only.cause(), "zero");
    assertEquals("bad one", only.rule());
  }

  @Test
  void whatAConsequenceDidBeforeItThrewStays() {
    run("when $a : A() then delete($a); int x = 1 / $a.getV();");
    assertEquals(List.of(0L, 3L), List.of(firings("fine"), firings("bad one")));
  }

  @Test
  void aLoopStillEndsTheRun() {
    assertHas(failureOf(() -> run("when $a : A() then update($a);")), "rule-loops");
  }
}
