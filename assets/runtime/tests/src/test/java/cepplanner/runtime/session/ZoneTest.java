package cepplanner.runtime.session;

import static cepplanner.runtime.harness.Project.event;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.harness.OnFlink;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Zone;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on a Flink whose JVM has a time zone that is not theirs to set. */
class ZoneTest {
  private static final Engine FLINK = new OnFlink();
  private static final TimeZone BEFORE = TimeZone.getDefault();

  @TempDir Path dir;

  @AfterAll
  static void close() {
    FLINK.close();
    TimeZone.setDefault(BEFORE);
  }

  private static Project.Result runIn(String shared, Project project) throws IOException {
    project.engine =
        new Engine() {
          @Override
          public RunResult runLocally(Job job) {
            // The command line has set its own, which a TaskManager knows nothing of.
            TimeZone.setDefault(TimeZone.getTimeZone(shared));
            return FLINK.runLocally(job);
          }
        };
    Project.Result result = project.run("local", "--status", "off");
    assertEquals(shared, TimeZone.getDefault().getID());
    return result;
  }

  @Test
  void rulesThatReadTheCalendarRunOnlyInItsZone() throws IOException {
    Project project =
        Project.abc(dir, "")
            .rule("m", "nine", "when A(new java.util.Date(ts).getHours() == 9) then")
            .events("e.jsonl", event("A", 1, 1));
    project.zone = new Zone("Asia/Tokyo", "`Date.getHours` reads the local calendar", "r.drl:5");
    Project.Result refused =
        runIn("America/Chicago", project)
            .exits(1)
            .says("error[zone]", "r.drl:5", "is America/Chicago", "-Duser.timezone=Asia/Tokyo");
    assertEquals(0, refused.stats().get("events").asInt());
    assertEquals(List.of("nine"), runIn("Japan", project).exits(0).detected("/rule"));
  }

  @Test
  void timesAreReadInTheProjectsZoneWhateverTheJvmHas() throws IOException {
    Project project =
        new Project(
                dir, "package p; declare D @role(event) @timestamp(at) at : java.util.Date end\n")
            .stream("D", "p.D")
                .rule("m", "any", "when D() then")
                .events("D.jsonl", "{\"at\": \"1970-01-01 09:00:05\"}");
    project.zone = new Zone("Asia/Tokyo", null, null);
    Project.Result result = runIn("America/Chicago", project).exits(0);
    assertEquals(List.of("5000"), result.detected("/time"));
    assertEquals(List.of("1970-01-01T00:00:05Z"), result.detected("/facts/0/fields/at"));
  }

  @Test
  void stateKnowsAZoneOnlyIfItIsNotUtc() {
    Notation utc = Notation.UNSTATED.in(ZoneOffset.UTC);
    assertEquals(
        "{\"decimal_mark\":null,\"date_order\":null,\"time_unit\":null}",
        Json.MAPPER.valueToTree(utc).toString());
    assertFalse(utc.in(ZoneId.of("Asia/Tokyo")).readsLike(utc, true));
  }
}
