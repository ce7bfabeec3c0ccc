package cepplanner.runtime.verify;

import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** `verify --expect`. */
class ExpectationTest extends Fixture {
  private static final String ALARM =
      "declare Alarm id : String kind : String v : double at : java.util.Date note : String end\n";

  private Project project(String outputs) throws IOException {
    return abc(ALARM)
        .base("{'name': 'main', 'outputs': [" + outputs + "]}")
        .rule(
            "m",
            "third",
            "when A($v : v, $t : ts) then insert(new Alarm(\"ours\", \"a\", $v / 3.0, new java.util.Date($t), null));")
        .events("e.jsonl", event("A", 1000, 1), event("A", 2000, 3));
  }

  private Project.Result verify(Project project, String lines, String... flags) throws IOException {
    Path file = Files.writeString(dir.resolve("theirs.jsonl"), lines.replace('\'', '"'));
    List<String> all = new ArrayList<>(List.of("--expect", file.toString()));
    all.addAll(List.of(flags));
    return project.run("verify", all.toArray(String[]::new));
  }

  @Test
  void outputsAreComparedByValueInAnyOrder() throws IOException {
    Project project = project("'Alarm'");
    String second = "{'id': 'y', 'kind': 'a', 'v': 1, 'at': 2000}\n";
    String first =
        "{'id': 'x', 'kind': 'a', 'v': 0.33333333333, 'at': '1970-01-01T01:00:01+01:00', 'note': null}\n";
    verify(project, second + first, "--ignore", "id,idd")
        .exits(0)
        .says("as expected", "2 outputs", "no result has: \"idd\"");
    verify(project, second + first)
        .exits(1)
        .says("rule \"third\": 2", "theirs.jsonl:1: `id` is \"ours\", not \"y\"");
    verify(project, second, "--ignore", "id").exits(1).says("not expected, at time 1000");
    verify(project, second + first + second, "--ignore", "id")
        .exits(1)
        .says("not produced", "theirs.jsonl:3");
    verify(project, second.replace("2000", "2001") + first, "--ignore", "id")
        .exits(1)
        .says("`at` is 2000, not 2001");
    verify(project, "").exits(1).says("2 differences");
    verify(project, second + "{").exits(1).says("not JSON", "theirs.jsonl:2");
  }

  @Test
  void withoutOutputsDetectionsAreCompared() throws IOException {
    Project project = project("");
    verify(project, "{'rule': 'third'}\n{'rule': 'third'}")
        .exits(0)
        .says("2 detections of your application");
    verify(project, "{'rule': 'third', 'time': 1000}\n{'rule': 'third', 'time': 3}")
        .exits(1)
        .says("`time` is 2000, not 3");
    verify(project, "{'v': 1}").exits(1).says("has no outputs", "theirs.jsonl:1");
  }
}
