package cepplanner.runtime.binding;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.config.ArrivalTimes;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Model;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.harness.Sources;
import cepplanner.runtime.harness.Sources.Topic;
import cepplanner.runtime.transport.Message.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.kie.api.definition.type.Role;
import org.kie.api.definition.type.Timestamp;

/** Records that are not JSON, times of arrival, and tombstones. */
public class DecoderTest extends Fixture {
  private static final String HEAD =
      "package p;\nimport cepplanner.runtime.harness.Model.Swipe; import cepplanner.runtime.binding.DecoderTest.Note;\n";

  /** Jackson could not build it. */
  @Role(Role.Type.EVENT)
  @Timestamp("at")
  public static final class Note {
    private long at;
    private final int length;

    Note(String text, int unused) {
      length = text.length();
    }

    public long getAt() {
      return at;
    }
  }

  /** Reads `TIME|GATE`, passes over comments, and takes the rest for notes. */
  public static final class Lines implements Function<String, Object> {
    @Override
    public Object apply(String line) {
      String[] parts = line.split("\\|");
      if (parts.length == 2) {
        return new Model.Swipe(Long.parseLong(parts[0]), Integer.parseInt(parts[1]));
      }
      return line.startsWith("#") ? null : new Note(line, 0);
    }
  }

  /** Two bytes: the time and the value. */
  public static final class Bytes implements Function<byte[], Map<String, Object>> {
    @Override
    public Map<String, Object> apply(byte[] raw) {
      return Map.of("ts", raw[0] & 0xFF, "v", raw[1] & 0xFF);
    }
  }

  private static String decoded(String name, String type, String more) {
    return "{'name': '%s', 'type': 'cepplanner.runtime.%s', 'decoder': 'cepplanner.runtime.binding.DecoderTest.Lines'%s}"
        .formatted(name, type, more);
  }

  @Test
  void linesAreDecodedSkippedOrRejected() throws IOException {
    var result =
        new Project(dir, HEAD)
            .withStream(decoded("door", "harness.Model.Swipe", ""))
            .rule("m", "r", "when Swipe(gate > 1) then")
            .events("door.log.1", "5|1", "# comment", "7|2", "x|y", "a note")
            .verified()
            .says("passed over 1 records");
    result.detects("/facts/0/from", "door.log.1:3");
    result.detects("/time", "7");
    assertEquals(
        List.of(
            "4 the decoder threw java.lang.NumberFormatException: For input string: \"x\"",
            "5 the decoder gave a cepplanner.runtime.binding.DecoderTest.Note, which is the type of none of its streams"),
        result.rejected());
  }

  @Test
  void bytesBecomeADeclaredType() throws IOException {
    Project project =
        new Project(dir, Project.ABC)
            .withStream(
                "{'name': 'A', 'type': 'p.A', 'decoder': 'cepplanner.runtime.binding.DecoderTest.Bytes'}")
            .rule("m", "r", "when A() then");
    Files.write(project.events().resolve("A.bin"), new byte[] {0, (byte) 200, '\n', (byte) 255, 1});
    project.verified().detects("/facts/0/fields", "{\"ts\":0,\"v\":200}", "{\"ts\":255,\"v\":1}");
  }

  @Test
  void arrivalsAreRecordedSoThatAReplayAgrees() throws IOException {
    Project project =
        new Project(dir, HEAD)
            .withStream(decoded("note", "binding.DecoderTest.Note", ", 'time': '@arrival'"))
            .rule("m", "r", "when Note() then")
            .events("note.txt", "one", "three");
    long before = System.currentTimeMillis();
    var first = project.verified();
    assertTrue(Long.parseLong(first.detected("/time").get(0)) >= before);
    assertEquals(first.detected("/time"), first.detected("/facts/0/fields/at"));
    var again =
        project
            .run("single", "--arrivals", first.dir().resolve(ArrivalTimes.FILE).toString())
            .exits(0);
    assertEquals(first.detected("/id"), again.detected("/id"));
  }

  @Test
  void aTombstoneDeletesTheFactOfItsKey() throws IOException {
    Project project =
        new Project(dir, "package p;\ndeclare S id : int name : String end\n")
            .withStream("{'name': 'ById', 'type': 'p.S', 'kind': 'latest', 'key': ['id']}")
            .withStream("{'name': 'ByName', 'type': 'p.S', 'kind': 'latest', 'key': ['name']}")
            .withStream(
                "{'name': 'ByBoth', 'type': 'p.S', 'kind': 'latest', 'key': ['id', 'name']}");
    var context = Sources.context(project.types(), rejected -> {});
    String value = "{\"id\": 7, \"name\": \"12\"}";
    for (var each : Map.of("ById", "7", "ByName", "12", "ByBoth", value).entrySet()) {
      try (Topic topic = Topic.of(each.getKey(), context, 0, null)) {
        String key = each.getValue();
        var read = topic.read(Topic.stored(0, 5, key, value), Topic.stored(1, 6, key, null));
        List<Event> events = read.stream().map(Event.class::cast).toList();
        assertEquals(List.of(false, true), events.stream().map(Event::deletes).toList());
        assertEquals(events.get(0).key(), events.get(1).key());
        assertEquals(6, events.get(1).stamp());
      }
    }
  }
}
