package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.maven.BuildCheck;
import cepplanner.runtime.task.ResultFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;

/** The settings that stand for a user's driver: bases, sessions, outputs and hooks. */
public class DriverTest extends Fixture {
  private static final String ALARM = "declare Alarm v : int @key note : String end\n";

  /** Inserts the time, as text. */
  public static final class Clock implements Consumer<KieSession> {
    @Override
    public void accept(KieSession session) {
      session.insert("at " + session.getSessionClock().getCurrentTime());
    }
  }

  /** Deletes every text. */
  public static final class Sweep implements Consumer<KieSession> {
    @Override
    public void accept(KieSession session) {
      new ArrayList<FactHandle>(session.getFactHandles(fact -> fact instanceof String))
          .forEach(session::delete);
    }
  }

  /** Verifies the project, and checks each detection's time and rule. */
  private static void assertFires(Project project, String... expected) {
    assertEquals(List.of(expected), fired(project.verified()));
  }

  private static List<String> fired(Project.Result result) {
    return result.lines(ResultFiles.DETECTIONS).stream()
        .map(line -> line.get("time") + " " + line.get("rule").asText())
        .sorted()
        .toList();
  }

  @Test
  void rulesOfDifferentBasesNeverMeet() {
    Project project =
        abc(ALARM)
            .base("{'name': 'one'}")
            .rule("m", "raise", "when A($v : v) then insert(new Alarm($v));")
            .rule("m", "own", "when Alarm() then")
            .base("{'name': 'two', 'streams': ['B']}")
            .rule("n", "foreign", "when Alarm() or A() then")
            .rule("n", "b", "when B() then")
            .send("n", "B")
            .task("both", "m", "n")
            .events("e.jsonl", event("A", 1, 1), event("B", 2, 1));
    BuildCheck.run(project.write());
    assertFires(project, "1 own", "1 raise", "2 b");
  }

  @Test
  void outputsAreWhatADriverWouldFindAfterFiring() {
    Project project =
        abc(ALARM + "global java.util.List found;\n")
            .base("{'name': 'main', 'outputs': ['Alarm', 'p.B']}")
            .global("{'name': 'found', 'used': true, 'changed': true, 'drain': true}")
            .channel("out")
            .rule("m", "raise", "when A($v : v) then insert(new Alarm($v));")
            .rule("m", "drop", "when $a : Alarm(v == 2) then delete($a);")
            .rule(
                "m",
                "note",
                "when $a : Alarm(v == 3, note == null) then modify($a) { setNote(\"n\") }")
            .rule("n", "setter", "when $b : B() then $b.setV(Math.abs($b.getV()));")
            .rule(
                "o", "list", "when C($v : v) then found.add($v); channels[\"out\"].send(\"sent\");")
            .events(
                "e.jsonl",
                event("A", 1, 1),
                event("A", 2, 2),
                event("A", 3, 3),
                event("B", 4, 4),
                event("B", 5, -5),
                event("C", 6, 6),
                event("C", 7, 7));

    assertEquals(
        List.of(
            "list 6",
            "list 7",
            "list sent",
            "list sent",
            "note {v:3,note:n}",
            "raise {v:1,note:null}",
            "setter {ts:5,v:5}"),
        project.verified().says("7 outputs").outputs());
  }

  @Test
  void anOutputThatDiffersUnderThePlanFailsVerify() {
    abc(ALARM)
        .base("{'name': 'main', 'equality': true, 'outputs': ['Alarm']}")
        .rule("m", "a", "when A($v : v) then insert(new Alarm($v));")
        .rule("n", "b", "when B($v : v) then insert(new Alarm($v));")
        .events("e.jsonl", event("A", 1, 1), event("B", 2, 1))
        .run("verify")
        .exits(1)
        .says("only in the plan", "\"output\":\"p.Alarm\"");
  }

  @Test
  void groupsRunInTheirOrderInEverySession() {
    Project project =
        abc()
            .base("{'name': 'main', 'focus': ['first', 'no \\\"rule\\\"', 'second']}")
            .rule("m", "late", "agenda-group \"second\" when A(v == 2) then")
            .rule(
                "m",
                "early",
                "agenda-group \"first\" when $a : A(v == 1) then modify($a) { setV(2) }")
            .rule("m", "never", "when A(v == 1) then")
            .rule("n", "locked", "lock-on-active when B() C() then")
            .events("e.jsonl", event("A", 1, 1), event("B", 2, 1), event("C", 3, 1));
    assertFires(project, "1 early", "1 late", "3 locked");
  }

  @Test
  void nothingExpiresInCloudMode() {
    for (boolean cloud : List.of(true, false)) {
      Project project =
          Project.abc(
                  dir.resolve("" + cloud),
                  "declare E @role(event) @timestamp(ts) @expires(5ms) ts : long v : int end\n")
              .withStream("E", "p.E")
              .base("{'name': 'main', 'cloud': " + cloud + "}")
              .rule("m", "r", "when E() B() then")
              .events("e.jsonl", event("E", 1, 1), event("B", 100, 1));
      var result = project.run("verify").exits(cloud ? 0 : 1).half("local");
      assertEquals(cloud ? List.of("100 r") : List.of(), fired(result));
    }
  }

  @Test
  void eachEventGetsAFreshSessionInOneOfTheShards() {
    Project project =
        abc(ALARM + "declare Limit v : int end\n")
            .withStream("{'name': 'Limit', 'type': 'p.Limit', 'kind': 'reference'}")
            .base("{'name': 'main', 'per_event': true, 'outputs': ['Alarm']}")
            .events("Limit.jsonl", "{\"v\": 5}");
    for (String shard : List.of("m", "n")) {
      project
          .rule(
              shard,
              "h",
              "over",
              "no-loop when $l : Limit() A(v > $l.v, $v : v) not Alarm() then insert(new Alarm($v)); $l.setV(99);")
          .rule(shard, "h", "no B", "when not B() then");
    }
    var route =
        Project.parse(
            Routing.Route.class,
            "{'fields': {}, 'targets': [{'sessions': [0, 1], 'spread': true}], 'tree': {'to': [0]}, 'readers': {}}");
    project.routing = new Routing(Map.of("A", route), Map.of(), List.of(), Set.of());
    var local = project.events("e.jsonl", 10, v -> event("A", 1, v)).verified();
    assertEquals(4, local.outputs().size());
    assertEquals(Set.of("m", "n"), Set.copyOf(local.detected("/machine")));
    assertEquals(14, Set.copyOf(local.detected("/id")).size());
  }

  @Test
  void hooksRunAtTheStartOnTicksAndAfterFiring() {
    String clock =
        "'class': 'cepplanner.runtime.session.DriverTest.Clock', 'handler': 'm', 'writes': ['String']";
    Project project =
        abc()
            .hook("m", "{" + clock + ", 'at': 'start'}")
            .hook("m", "{" + clock + ", 'at': 'tick', 'every': 10}")
            .hook("m", "{" + clock.replace("Clock", "Sweep") + ", 'at': 'fired'}")
            .rule("m", "text", "when String() then")
            .rule("m", "none", "when not String() then")
            .rule("n", "a", "when A() then")
            .events("e.jsonl", event("A", 11, 1), "{\"@clock\": 35}");
    assertFires(project, "11 a", "11 none", "11 text", "20 text", "30 text");
  }

  @Test
  void aHookMustDeclareWhatItWrites() {
    abc()
        .hook(
            "m",
            "{'class': 'cepplanner.runtime.session.DriverTest.Clock', 'at': 'start', 'writes': ['A']}")
        .rule("m", "a", "when A() then")
        .events("e.jsonl", event("A", 11, 1))
        .run("local")
        .exits(1)
        .says("inserted a java.lang.String", "\"writes\"");
  }

  @Test
  void aRetainedFactIsDeletedOnTime() {
    Project project =
        abc("declare F ts : long v : int end\n")
            .withStream("{'name': 'F', 'type': 'p.F', 'time': 'ts', 'retain': 50}")
            .rule("m", "empty", "when not F() then")
            .events("e.jsonl", event("F", 0, 1), event("F", 20, 1), "{\"@clock\": 500}");
    assertFires(project, "0 empty", "70 empty");
  }

  @Test
  void changesFromOutsideReachEverySessionInOrder() {
    String limit = "{\"@stream\": \"Limit\", \"site\": \"x\", \"id\": %d, %s}";
    Project project =
        abc("declare Limit site : String id : int v : int end\n")
            .withStream(
                "{'name': 'Limit', 'type': 'p.Limit', 'kind': 'reference', 'key': ['site', 'id'], 'live': true}")
            .rule("m", "a", "when $l : Limit() A(v > $l.v) then")
            .rule("n", "gone", "when not Limit(id == 1) then")
            .events(
                "e.jsonl",
                limit.formatted(1, "\"v\": 5"),
                limit.formatted(2, "\"v\": 50"),
                event("A", 10, 4),
                limit.formatted(1, "\"v\": 3, \"@time\": 20"),
                event("B", 30, 0),
                limit.formatted(1, "\"@delete\": true"),
                event("A", 40, 9),
                "{\"@stream\": \"A\", \"@delete\": true}",
                "{\"@stream\": \"Limit\", \"id\": 2, \"@delete\": true}");
    var result = project.verified();
    assertEquals(List.of("20 a", "30 gone"), fired(result));
    assertEquals(
        List.of(
            "8 only a `latest` fact, or a `reference` fact with a \"key\", can be deleted",
            "9 the key `site` is missing"),
        result.rejected());
  }

  @Test
  void aCsvRowCanDelete() {
    Project project =
        new Project(dir, "package p;\ndeclare S id : int v : int end\n")
            .withStream("{'name': 'S', 'type': 'p.S', 'kind': 'latest', 'key': ['id']}")
            .rule("m", "none", "when not S() then")
            .events("S.csv", "time,id,v,@delete", "1,7,1,", "2,7.0,,true");
    assertFires(project, "1 none", "2 none");
  }
}
