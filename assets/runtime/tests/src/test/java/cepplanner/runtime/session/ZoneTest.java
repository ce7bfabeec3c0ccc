package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.OnFlink;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Zone;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Jobs on a Flink whose JVM has a time zone that is not theirs to set. */
class ZoneTest extends Fixture {
  private static final Engine FLINK = new OnFlink();
  private static final TimeZone BEFORE = TimeZone.getDefault();

  @AfterAll
  static void close() {
    FLINK.close();
    TimeZone.setDefault(BEFORE);
  }

  private static Project.Result runIn(String shared, Project project) {
    project.engine =
        job -> {
          // The command line has set its own, which a TaskManager knows nothing of.
          TimeZone.setDefault(TimeZone.getTimeZone(shared));
          return FLINK.runLocally(job);
        };
    Project.Result result = project.local();
    assertEquals(shared, TimeZone.getDefault().getID());
    return result;
  }

  @Test
  void rulesThatReadTheCalendarRunOnlyInItsZone() {
    Project project =
        abc()
            .rule("m", "nine", "when A(new java.util.Date(ts).getHours() == 9) then")
            .events("e.jsonl", event("A", 1, 1));
    project.zone = new Zone("Asia/Tokyo", "`Date.getHours` reads the local calendar", "r.drl:5");
    Project.Result refused =
        runIn("America/Chicago", project)
            .exits(1)
            .says("error[zone]", "r.drl:5", "is America/Chicago", "-Duser.timezone=Asia/Tokyo");
    assertEquals(0, refused.stats().get("events").asInt());
    runIn("Japan", project).exits(0).detects("/rule", "nine");
  }

  @Test
  void timesAreReadInTheProjectsZoneWhateverTheJvmHas() {
    Project project =
        new Project(
                dir, "package p; declare D @role(event) @timestamp(at) at : java.util.Date end\n")
            .withStream("D", "p.D")
            .rule("m", "any", "when D() then")
            .events("D.jsonl", "{\"at\": \"1970-01-01 09:00:05\"}");
    project.zone = new Zone("Asia/Tokyo", null, null);
    runIn("America/Chicago", project)
        .exits(0)
        .detects("/time", "5000")
        .detects("/facts/0/fields/at", "1970-01-01T00:00:05Z");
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
