package cepplanner.runtime.session;

import static cepplanner.runtime.harness.Project.event;
import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.harness.Project;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.maven.BuildCheck;
import cepplanner.runtime.task.ResultFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;

/** The settings that stand for a user's driver: bases, sessions, outputs and hooks. */
public class DriverTest {
  private static final String ALARM = "declare Alarm v : int @key note : String end\n";

  @TempDir Path dir;

  DriverTest() {}

  /** Inserts the time, as text. */
  public static final class Clock implements Consumer<KieSession> {
    public Clock() {}

    @Override
    public void accept(KieSession session) {
      session.insert("at " + session.getSessionClock().getCurrentTime());
    }
  }

  /** Deletes every text. */
  public static final class Sweep implements Consumer<KieSession> {
    public Sweep() {}

    @Override
    public void accept(KieSession session) {
      new ArrayList<FactHandle>(session.getFactHandles(fact -> fact instanceof String))
          .forEach(session::delete);
    }
  }

  private static List<String> fired(Project.Result result) throws IOException {
    return result.half("local").lines(ResultFiles.DETECTIONS).stream()
        .map(line -> line.get("time") + " " + line.get("rule").asText())
        .sorted()
        .toList();
  }

  @Test
  void rulesOfDifferentBasesNeverMeet() throws IOException {
    Project project =
        Project.abc(dir, ALARM)
            .base("{'name': 'one'}")
            .rule("m", "raise", "when A($v : v) then insert(new Alarm($v));")
            .rule("m", "own", "when Alarm() then")
            .base("{'name': 'two', 'streams': ['B']}")
            .rule("n", "foreign", "when Alarm() or A() then")
            .rule("n", "b", "when B() then")
            .send("n", "B")
            .bolt("both", "m", "n")
            .events("e.jsonl", event("A", 1, 1), event("B", 2, 1));
    BuildCheck.run(project.write());
    assertEquals(List.of("1 own", "1 raise", "2 b"), fired(project.run("verify").exits(0)));
  }

  @Test
  void outputsAreWhatADriverWouldFindAfterFiring() throws IOException {
    Project project =
        Project.abc(dir, ALARM + "global java.util.List found;\n")
            .base("{'name': 'main', 'outputs': ['Alarm', 'p.B']}")
            .global("{'name': 'found', 'used': true, 'changed': true, 'drain': true}")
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
    project.channels.add("out");
    assertEquals(
        List.of(
            "list 6",
            "list 7",
            "list sent",
            "list sent",
            "note {v:3,note:n}",
            "raise {v:1,note:null}",
            "setter {ts:5,v:5}"),
        project.run("verify").exits(0).says("7 outputs").half("local").outputs());
  }

  @Test
  void anOutputThatDiffersUnderThePlanFailsVerify() throws IOException {
    Project project =
        Project.abc(dir, ALARM)
            .base("{'name': 'main', 'equality': true, 'outputs': ['Alarm']}")
            .rule("m", "a", "when A($v : v) then insert(new Alarm($v));")
            .rule("n", "b", "when B($v : v) then insert(new Alarm($v));")
            .events("e.jsonl", event("A", 1, 1), event("B", 2, 1));
    project.run("verify").exits(1).says("only in the plan", "\"output\":\"p.Alarm\"");
  }

  @Test
  void groupsRunInTheirOrderInEverySession() throws IOException {
    Project project =
        Project.abc(dir, "")
            .base("{'name': 'main', 'focus': ['first', 'no \\\"rule\\\"', 'second']}")
            .rule("m", "late", "agenda-group \"second\" when A(v == 2) then")
            .rule(
                "m",
                "early",
                "agenda-group \"first\" when $a : A(v == 1) then modify($a) { setV(2) }")
            .rule("m", "never", "when A(v == 1) then")
            .rule("n", "locked", "lock-on-active when B() C() then")
            .events("e.jsonl", event("A", 1, 1), event("B", 2, 1), event("C", 3, 1));
    assertEquals(List.of("1 early", "1 late", "3 locked"), fired(project.run("verify").exits(0)));
  }

  @Test
  void nothingExpiresInCloudMode() throws IOException {
    for (boolean cloud : List.of(true, false)) {
      Project project =
          Project.abc(
                  dir.resolve("" + cloud),
                  "declare E @role(event) @timestamp(ts) @expires(5ms) ts : long v : int end\n")
              .stream("E", "p.E")
              .base("{'name': 'main', 'cloud': " + cloud + "}")
              .rule("m", "r", "when E() B() then")
              .events("e.jsonl", event("E", 1, 1), event("B", 100, 1));
      assertEquals(
          cloud ? List.of("100 r") : List.of(), fired(project.run("verify").exits(cloud ? 0 : 1)));
    }
  }

  @Test
  void eachEventGetsAFreshSessionInOneOfTheShards() throws IOException {
    Project project =
        Project.abc(dir, ALARM + "declare Limit v : int end\n").stream(
                "{'name': 'Limit', 'type': 'p.Limit', 'kind': 'reference'}")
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
    String[] events = new String[10];
    for (int v = 0; v < events.length; v++) {
      events[v] = event("A", 1, v);
    }
    var local = project.events("e.jsonl", events).run("verify").exits(0).half("local");
    assertEquals(4, local.outputs().size());
    assertEquals(Set.of("m", "n"), Set.copyOf(local.detected("/machine")));
    assertEquals(14, Set.copyOf(local.detected("/id")).size());
  }

  @Test
  void hooksRunAtTheStartOnTicksAndAfterFiring() throws IOException {
    String clock =
        "'class': 'cepplanner.runtime.session.DriverTest.Clock', 'handler': 'm', 'writes': ['String']";
    Project project =
        Project.abc(dir, "")
            .hook("m", "{" + clock + ", 'at': 'start'}")
            .hook("m", "{" + clock + ", 'at': 'tick', 'every': 10}")
            .hook("m", "{" + clock.replace("Clock", "Sweep") + ", 'at': 'fired'}")
            .rule("m", "text", "when String() then")
            .rule("m", "none", "when not String() then")
            .rule("n", "a", "when A() then")
            .events("e.jsonl", event("A", 11, 1), "{\"@clock\": 35}");
    assertEquals(
        List.of("11 a", "11 none", "11 text", "20 text", "30 text"),
        fired(project.run("verify").exits(0)));
  }

  @Test
  void aHookMustDeclareWhatItWrites() throws IOException {
    Project.abc(dir, "")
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
  void aRetainedFactIsDeletedOnTime() throws IOException {
    Project project =
        Project.abc(dir, "declare F ts : long v : int end\n").stream(
                "{'name': 'F', 'type': 'p.F', 'time': 'ts', 'retain': 50}")
            .rule("m", "empty", "when not F() then")
            .events("e.jsonl", event("F", 0, 1), event("F", 20, 1), "{\"@clock\": 500}");
    assertEquals(List.of("0 empty", "70 empty"), fired(project.run("verify").exits(0)));
  }

  @Test
  void changesFromOutsideReachEverySessionInOrder() throws IOException {
    String limit = "{\"@stream\": \"Limit\", \"site\": \"x\", \"id\": %d, %s}";
    Project project =
        Project.abc(dir, "declare Limit site : String id : int v : int end\n").stream(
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
    var result = project.run("verify").exits(0);
    assertEquals(List.of("20 a", "30 gone"), fired(result));
    assertEquals(
        List.of(
            "8 only a `latest` fact, or a `reference` fact with a \"key\", can be deleted",
            "9 the key `site` is missing"),
        result.half("local").rejected());
  }

  @Test
  void aCsvRowCanDelete() throws IOException {
    Project project =
        new Project(dir, "package p;\ndeclare S id : int v : int end\n")
            .stream("{'name': 'S', 'type': 'p.S', 'kind': 'latest', 'key': ['id']}")
                .rule("m", "none", "when not S() then")
                .events("S.csv", "time,id,v,@delete", "1,7,1,", "2,7.0,,true");
    assertEquals(List.of("1 none", "2 none"), fired(project.run("verify").exits(0)));
  }
}
