package cepplanner.runtime.binding;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.harness.Project;
import cepplanner.runtime.manifest.Manifest.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Building the user's objects from records, and rejecting those that do not fit. */
class RecordsTest {
  private static final String PAYMENT =
      "{\"at\":\"2024-03-01T11:00:00Z\",\"amount\":10.10,\"card\":\"DEBIT\",\"place\":{\"type\":"
          + "\"cepplanner.runtime.harness.Model.Place\",\"fields\":{\"lat\":1.5,\"town\":\"Århus\"}},"
          + "\"codes\":[1,2],\"due\":\"2024-04-01\"}";

  @TempDir Path dir;

  private Project of(String type, String time) throws IOException {
    String name = "cepplanner.runtime.harness.Model." + type;
    return new Project(dir, "package p;\n")
        .stream(Project.streamOf(type, name, null, Kind.EVENTS, time, null, null))
            .rule("m", "r", "when " + name + "() then");
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  @Test
  void wrongRecordsAreRejectedAlikeAndMoveNoClock() throws IOException {
    List<List<String>> wrong =
        List.of(
            List.of("{'ts': 900, 'v': 3.7}", "`v` is 3.7, which is no int"),
            List.of("{'ts': 900, 'v': '3 m'}", "`v` is \"3 m\", which is no int"),
            List.of("{'ts': 900, 'v': null}", "`v` is null"),
            List.of("{'ts': 900, 'v': 3000000000}", "no int"),
            List.of("{'ts': 900, 'v': 1e999999999}", "no int"),
            List.of("{'ts': 900}", "the int `v` is missing"),
            List.of("{'v': 1}", "the time `ts` is missing"),
            List.of("{'ts': 'yesterday', 'v': 1}", "no time"),
            List.of("{'ts': 1.5, 'v': 1}", "has decimals"),
            List.of("{'ts': 900, 'v': 1, 'v': 2}", "Duplicate"),
            List.of("{'ts': 900, 'v': 1} {}", "not JSON"),
            List.of("{'ts': 900, 'v'", "not JSON"),
            List.of("17", "no JSON object"),
            List.of("{'@stream': 'Z'}", "no stream \"Z\""));
    String lines = String.join("\n", wrong.stream().map(each -> json(each.get(0))).toList());
    var result =
        Project.abc(dir, "")
            .rule("m", "r", "when A() then")
            .events("A.jsonl", lines, "", json("{'ts': 5, 'v': 3.0, 'extra': [1]}"))
            .run("verify")
            .exits(0)
            .says("14 rejected", "A.jsonl:1");
    List<String> rejected = result.half("local").rejected();
    assertEquals(result.half("single").rejected(), rejected);
    for (int i = 0; i < wrong.size(); i++) {
      assertTrue(rejected.get(i).startsWith(i + 1 + " "), rejected.get(i));
      assertTrue(rejected.get(i).contains(wrong.get(i).get(1)), rejected.get(i));
    }
    assertEquals(List.of("5"), result.half("local").detected("/time"));
  }

  @Test
  void aRunWithNothingButRejectedRecordsFails() throws IOException {
    of("Tick", "ts").events("e.jsonl", "{}").run("single").exits(1).says("every record");
  }

  @Test
  void recordsEnumsDatesAndNestedObjectsComeFromJsonAndCsv() throws IOException {
    var result =
        of("Payment", "at")
            .events(
                "Payment.jsonl",
                json(
                    "{'at': '2024-03-01T12:00:00+01:00', 'amount': 10.10, 'card': 'DEBIT', 'place':"
                        + " {'lat': 1.5, 'town': 'Århus'}, 'codes': [1, 2], 'due': '2024-04-01'}"),
                json("{'at': 1, 'place': {'town': 'x'}}"),
                json("{'at': 1, 'place': {'lat': 91}}"),
                json("{'at': 1, 'codes': [1.5]}"),
                json("{'at': 1, 'card': 'GOLD'}"))
            .events(
                "Payment.csv",
                "At,Amount (EUR),card,place.lat,place.town,codes,due",
                "1709290800000,10.10,debit,1.5,Århus,\"[1,2]\",2024/4/1")
            .run("local");
    assertEquals(List.of(PAYMENT, PAYMENT), result.exits(0).detected("/facts/0/fields"));
    List<String> rejected = result.rejected();
    assertEquals("2 the double `place.lat` is missing", rejected.get(0));
    assertTrue(rejected.get(1).contains("no such latitude"), rejected.get(1));
    assertTrue(rejected.get(2).contains("`codes.0` is 1.5"), rejected.get(2));
    assertTrue(rejected.get(3).contains("GOLD"), rejected.get(3));
  }

  @Test
  void theOtherDatesOfARecordAreWrittenAsItsTimeIs() throws IOException {
    var result =
        of("Payment", "at")
            .events("Payment.csv", "at,due", "1709290800,1711929600", "13/03/2024 11:00,01/04/2024")
            .run("single")
            .exits(0)
            .says("Payment.csv: times are read as epoch seconds");
    assertEquals(
        List.of("2024-03-01T11:00:00Z", "2024-03-13T11:00:00Z"),
        result.detected("/facts/0/fields/at"));
    assertEquals(List.of("2024-04-01", "2024-04-01"), result.detected("/facts/0/fields/due"));
  }

  @Test
  void aClassThatCountsInSecondsKeepsThem() throws IOException {
    var result =
        new Project(dir, "package p; declare T @role(event) @timestamp(ts * 1000L) ts : long end\n")
            .stream(Project.streamOf("T", "p.T", null, Kind.EVENTS, "ts", null, null))
                .rule("m", "r", "when $a : T() $b : T(this after[2s,2s] $a) then")
                .events("T.csv", "ts", "1709290800", "2024-03-01T11:00:02Z", "1709290804000")
                .run("verify");
    assertEquals(
        List.of("1709290802", "1709290804"),
        result.exits(0).half("local").detected("/facts/1/fields/ts"));
    assertEquals(List.of("1709290802000", "1709290804000"), result.half("local").detected("/time"));
  }

  @Test
  void epochSecondsReachEveryFieldThatHoldsATime() throws IOException {
    var result =
        new Project(
                dir,
                """
                package p;
                declare E @role(event) @timestamp(ts) at : long ts : long end
                declare Small at : int end
                declare Day at : long day : java.util.Date end
                declare Zone at : long until : java.time.Instant born : java.time.LocalDate end
                """)
            .stream("{'name': 'E', 'type': 'p.E', 'kind': 'events', 'time': 'at'}").stream(
                    "{'name': 'Small', 'type': 'p.Small', 'kind': 'events', 'time': 'at'}")
                .stream(
                    "{'name': 'Day', 'type': 'p.Day', 'kind': 'latest', 'time': 'at', 'key': ['day']}")
                .stream("{'name': 'Zone', 'type': 'p.Zone', 'kind': 'reference'}")
                .rule("m", "r", "when E() Small() Zone() not Day() then")
                .events(
                    "all.jsonl",
                    json("{'@stream': 'Zone', 'at': 1, 'until': 1711929600, 'born': 20240301}"),
                    json("{'@stream': 'Zone', 'at': 1, 'until': 100e2147483647}"),
                    json("{'@stream': 'Day', 'at': 1709290800, 'day': 1709251200}"),
                    json("{'@stream': 'Day', '@delete': true, 'day': 1709251200}"),
                    json("{'@stream': 'Small', 'at': 1709290801}"),
                    json("{'@stream': 'E', 'at': 1709290802, 'ts': 1709290799}"))
                .run("single")
                .exits(0)
                .says("1 rejected", "all.jsonl:2");
    assertEquals(
        List.of(json("{'at':1709290802000,'ts':1709290799000}")),
        result.detected("/facts/0/fields"));
    assertEquals(List.of("1709290801"), result.detected("/facts/1/fields/at"));
    assertEquals(List.of("2024-04-01T00:00:00Z"), result.detected("/facts/2/fields/until"));
    assertEquals(List.of("2024-03-01"), result.detected("/facts/2/fields/born"));
  }

  @Test
  void aBeanKeepsItsOwnInitialValuesAndTakesItsTime() throws IOException {
    var result =
        of("Probe", "seen").events("Probe.jsonl", json("{'@time': 1000, 'xPos': 4}")).run("local");
    assertEquals(
        List.of(json("{'seen':'1970-01-01T00:00:01Z','xPos':4,'retries':3}")),
        result.exits(0).detected("/facts/0/fields"));
  }

  @Test
  void anAnnotatedClassNamesItsTimeField() throws IOException {
    var result = of("Swipe", null).events("Swipe.csv", "at,gate", "1970-01-02,4").run("verify");
    assertEquals(List.of("86400000"), result.exits(0).half("local").detected("/time"));
    assertEquals(List.of("86400000"), result.half("local").detected("/facts/0/fields/at"));
  }

  @Test
  void aDeclaredInitialValueMayBeLeftOut() throws IOException {
    var result =
        new Project(dir, "package p; declare T URL : String flagged : boolean = false end\n")
            .stream("T", "p.T")
                .rule("m", "r", "when T() then")
                .events("T.jsonl", json("{'@time': 1, 'URL': 'x'}"))
                .run("local");
    assertEquals(List.of(json("{'URL':'x','flagged':false}")), result.detected("/facts/0/fields"));
  }

  @Test
  void anEventWithoutATimeTakesItsSourcesStamp() throws IOException {
    var result =
        of("Tick", null)
            .events(
                "Tick.jsonl",
                json("{'n': 1}"),
                json("{'n': 2, '@time': 50}"),
                json("{'@clock': 70}"),
                json("{'n': 3}"))
            .run("local")
            .says("2 events have no time");
    assertEquals(List.of("50", "50", "70"), result.detected("/time"));
    assertEquals(List.of("1", "2", "3"), result.detected("/facts/0/fields/n"));
  }
}
