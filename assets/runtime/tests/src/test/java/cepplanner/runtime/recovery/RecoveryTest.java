package cepplanner.runtime.recovery;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.formats.JsonLinesFile;
import cepplanner.runtime.harness.CrashingEngine;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.task.ResultFiles;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.commons.collections4.SetUtils;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** Runs with state: after any crash they give the detections of an unbroken run, with their ids. */
public class RecoveryTest extends Fixture {
  static final String TYPES =
      """
      package p;
      import cepplanner.runtime.recovery.RecoveryTest.Note;
      global java.util.Set<Integer> seen;
      declare A @role(event) @timestamp(ts) @expires(60ms) ts : long v : int end
      declare B @role(event) @timestamp(ts) @expires(60ms) ts : long v : int end
      declare S ts : long v : int end
      declare Kept ts : long v : int end
      declare Limit v : int end
      declare Hot v : int @key end
      """;

  private static final List<Object> SENT = new ArrayList<>();

  /** Not serialisable, with no plain constructor, and with parts that the JDK hides. */
  public static final class Note {
    public final Object about;
    public final UUID id = new UUID(1, 2);
    public final List<String> tags = Collections.unmodifiableList(new ArrayList<>(List.of("x")));
    public final Map<String, Integer> counts = Map.of("a", 1);

    public Note(Object about) {
      this.about = about;
    }
  }

  /** Counts the calls of an output. */
  public static final class Telling implements ServiceProvider {
    @Override
    public org.kie.api.runtime.Channel channel(String name) {
      return SENT::add;
    }
  }

  public static Project streams(Path dir) {
    return new Project(dir, TYPES)
        .withStream("A", "p.A")
        .withStream("B", "p.B")
        .withStream("{'name': 'S', 'type': 'p.S', 'kind': 'latest', 'time': 'ts', 'key': ['v']}")
        .withStream("{'name': 'Kept', 'type': 'p.Kept', 'time': 'ts', 'retain': 45}")
        .withStream("{'name': 'Limit', 'type': 'p.Limit', 'kind': 'reference'}")
        .global("{'name': 'seen', 'used': true, 'result_used': true, 'changed': true}");
  }

  /** With equal times, and some out of order. */
  public static String[] events(long seed, int count) {
    Random chance = new Random(seed);
    String[] lines = new String[count];
    for (int index = 0; index < count; index++) {
      String stream = List.of("A", "A", "B", "B", "S", "Kept").get(chance.nextInt(6));
      lines[index] =
          event(
              stream,
              1000 + index / 2 * 7 - (index > 9 && chance.nextInt(9) == 0 ? 9 : 0),
              chance.nextInt(stream.equals("S") ? 3 : 9));
    }
    return lines;
  }

  private Project project() {
    Project project =
        streams(dir)
            .base("{'name': 'main', 'outputs': ['Note']}")
            .rule("m", "join", "when $a : A() B(this after[1ms,30ms] $a, v == $a.v) then")
            .rule("m", "absent", "when $a : A() not B(this after[1ms,20ms] $a, v == $a.v) then")
            .rule(
                "m",
                "count",
                "when Number(intValue > 4) from accumulate(A() over window:time(40ms), count(1)) then")
            .rule("m", "latest", "when Limit($most : v) S($v : v) B(v == $v + $most) then")
            .rule("m", "kept", "when not Kept() then")
            .rule("n", "note", "when $a : A(v == 8) then insert(new Note($a));")
            .rule("n", "noted", "when Note() B(v == 8) then")
            .rule("n", "first", "when A($v : v) eval(!seen.contains($v)) then seen.add($v);")
            .rule("n", "hot", "when S($v : v) then insertLogical(new Hot($v));")
            .rule("n", "hot B", "when Hot($v : v) B(v == $v) then")
            .rule("o", "timer", "timer(int: 5ms 11ms) when A(v == 1) then")
            .rule(
                "o",
                "mean",
                "when Double(this > 0.5) from accumulate(B($v : v) over window:time(30ms), average($v / 8.0)) then")
            .task("both", "n", "o")
            .events("Limit.jsonl", "{\"v\": 5}")
            .events("e.jsonl", events(1, 300))
            .events("f.jsonl", events(2, 200))
            .history("o", 60);
    project.replayed.add("o");
    return project;
  }

  /** Without the machine; a repeat must be the same in all else. */
  static Set<String> distinct(Path out, String file) {
    Set<String> lines = new TreeSet<>();
    JsonLinesFile.forEach(
        out.resolve(file),
        (line, json) -> lines.add(((ObjectNode) json).without("machine").toString()));
    return lines;
  }

  static Set<String> ofOneEngine(Project project) {
    return distinct(project.run("single").exits(0).dir(), ResultFiles.DETECTIONS);
  }

  static void assertSame(Set<String> expected, Set<String> actual) {
    assertEquals(
        List.of(), SetUtils.difference(expected, actual).stream().limit(3).toList(), "lost");
    assertEquals(
        List.of(), SetUtils.difference(actual, expected).stream().limit(3).toList(), "made up");
  }

  private Project.Result resume(Project project, String... more) {
    project.out = dir.resolve("out");
    List<String> flags = new ArrayList<>(List.of("--state", dir.resolve("state").toString()));
    flags.addAll(more.length == 0 ? List.of("--snapshot-every", "20ms") : List.of(more));
    project.engine =
        project.engine instanceof CrashingEngine ? project.engine : new CrashingEngine(0, 1, 0);
    return project.local(flags.toArray(String[]::new));
  }

  @Test
  void noCrashLosesOrChangesADetection() throws IOException {
    Project project = project();
    Path single = project.run("single", "--lateness", "5ms").exits(0).dir();
    Set<String> expected = distinct(single, ResultFiles.DETECTIONS);
    assertEquals(12, expected.stream().map(each -> each.split("\"")[7]).distinct().count());
    for (int seed = 0; seed < 4; seed++) {
      FileUtils.deleteQuietly(dir.resolve("state").toFile());
      FileUtils.deleteQuietly(dir.resolve("out").toFile());
      CrashingEngine engine = new CrashingEngine(seed, 30, 20);
      // What is sent, and so which faults the seed picks, depends on the clock.
      engine.millisPerStep = 1 + seed;
      project.engine = engine;
      var result =
          resume(project, "--snapshot-every", seed * 10 + "ms", "--batch", "4", "--lateness", "5ms")
              .exits(0);
      assertTrue(engine.crashes > 5, engine.crashes + " crashes");
      assertFalse(result.err().contains("warning[snapshot]"), result.err());
      assertSame(expected, distinct(result.dir(), ResultFiles.DETECTIONS));
      assertSame(
          distinct(single, ResultFiles.OUTPUTS), distinct(result.dir(), ResultFiles.OUTPUTS));
    }
  }

  @Test
  void focusedGroupsAndTheGlobalsOfSessionsPerEventAreRestored() throws IOException {
    Project project =
        streams(dir)
            .base("{'name': 'groups', 'focus': ['g']}")
            .rule(
                "m",
                "unequal",
                "agenda-group \"g\" when Limit() Note() from accumulate(S(), init(), action(), result(new Note(null))) then")
            .rule("m", "waits", "agenda-group \"never\" when Limit() then")
            .base("{'name': 'each', 'per_event': true, 'streams': ['A']}")
            .rule("n", "first", "when A($v : v) eval(!seen.contains($v)) then seen.add($v);")
            .send("n", "A")
            .events("Limit.jsonl", "{\"v\": 5}");
    String[] all = events(1, 90);
    Set<String> expected = ofOneEngine(project.events("e.jsonl", all));
    for (int count = 10; count <= all.length; count += 10) {
      resume(project.events("e.jsonl", Arrays.copyOf(all, count))).exits(0);
    }
    assertSame(expected, distinct(dir.resolve("out"), ResultFiles.DETECTIONS));
  }

  @Test
  void aLaterRunGoesOnWithGrownAndNewFiles() throws IOException {
    Project project = project();
    Files.delete(project.events().resolve("f.jsonl"));
    String[] all = events(1, 300);
    String[] later = {event("A", 2050, 3), event("B", 2060, 3)};
    project.events("d.jsonl", later);
    List<String> expected = project.run("single").exits(0).detected("/id");
    Files.delete(project.events().resolve("d.jsonl"));
    resume(project.events("e.jsonl", Arrays.copyOf(all, 141))).exits(0);
    resume(project.events("e.jsonl", all)).exits(0).says("going on from the state", "159 events");
    resume(project.events("d.jsonl", later)).exits(0).says("2 events");
    List<String> actual = resume(project).exits(0).says("0 detections").detected("/id");
    assertEquals(expected.stream().sorted().toList(), actual.stream().sorted().toList());
    resume(project.events("e.jsonl", events(3, 300)))
        .exits(1)
        .says("does not begin with the 300 records");
  }

  @Test
  void aDamagedCheckpointFallsBackAndOutputsAreNotCalledAgain() throws IOException {
    Project project =
        streams(dir)
            .rule(
                "m", "r", "when $a : A() B(this after[1ms,30ms] $a) then channels[\"c\"].send(1);")
            .channel("c");
    project.services = Telling.class;
    String[] all = events(1, 200);
    Set<String> expected = ofOneEngine(project.events("e.jsonl", all));
    SENT.clear();
    resume(project.events("e.jsonl", Arrays.copyOf(all, 50)), "--snapshot-every", "1h").exits(0);
    project.events("e.jsonl", Arrays.copyOf(all, 100)).events("end.jsonl", "{\"@clock\": 1344}");
    resume(project, "--snapshot-every", "1h").exits(0);
    Path newest = dir.resolve("state/plan-1/snapshots/m/2.zip");
    byte[] bytes = Files.readAllBytes(newest);
    // In the first entry's data.
    bytes[44] ^= 1;
    Files.write(newest, bytes);
    var result = resume(project.events("e.jsonl", all)).exits(0).says("warning[snapshot]", "2.zip");
    assertSame(expected, distinct(result.dir(), ResultFiles.DETECTIONS));
    assertEquals(expected.size(), result.detected("/id").size());
    assertEquals(expected.size(), SENT.size());
  }

  private Project withRule(String name, String rule) {
    return streams(dir.resolve(name)).rule("m", "r", rule).events("e.jsonl", events(1, 9));
  }

  @Test
  void theStateOfAnotherPlanIsRefused() throws IOException {
    Project one = withRule("one", "when A() then");
    Project other = withRule("other", "when B() then");
    resume(one, "--snapshot-every", "1h").exits(0);
    resume(other).exits(1).says("state is of another plan");
    resume(one, "--lateness", "1s").exits(1).says("lateness of 0ms");
    resume(one, "--time-unit", "s").exits(1).says("time-unit");
    resume(one, "--date-order", "day-first").exits(0);
    resume(one, "--date-order", "month-first").exits(1).says("date-order");
    Path foreign = Files.move(dir.resolve("state"), dir.resolve("foreign"));
    resume(other, "--snapshot-every", "1h").exits(0);
    String snapshot = "plan-1/snapshots/m/1.zip";
    Files.copy(
        foreign.resolve(snapshot),
        dir.resolve("state").resolve(snapshot),
        StandardCopyOption.REPLACE_EXISTING);
    resume(other).exits(1).says("checkpoint is of another plan");
  }
}
