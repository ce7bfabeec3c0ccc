package cepplanner.runtime.binding;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.manifest.Manifest.Kind;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Building the user's objects from records, and rejecting those that do not fit. */
class RecordsTest extends Fixture {
  private static final String PAYMENT =
      "{\"at\":\"2024-03-01T11:00:00Z\",\"amount\":10.10,\"card\":\"DEBIT\",\"place\":{\"type\":"
          + "\"cepplanner.runtime.harness.Model.Place\",\"fields\":{\"lat\":1.5,\"town\":\"Århus\"}},"
          + "\"codes\":[1,2],\"due\":\"2024-04-01\"}";

  private Project of(String type, String time) {
    String name = "cepplanner.runtime.harness.Model." + type;
    return new Project(dir, "package p;\n")
        .withStream(type, name, Kind.EVENTS, time)
        .rule("m", "r", "when " + name + "() then");
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  @Test
  void wrongRecordsAreRejectedAlikeAndMoveNoClock() {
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
        abc()
            .rule("m", "r", "when A() then")
            .events("A.jsonl", lines, "", json("{'ts': 5, 'v': 3.0, 'extra': [1]}"))
            .run("verify")
            .exits(0)
            .says("14 rejected", "A.jsonl:1");
    List<String> rejected = result.half("local").rejected();
    assertEquals(result.half("single").rejected(), rejected);
    for (int i = 0; i < wrong.size(); i++) {
      assertTrue(rejected.get(i).startsWith(i + 1 + " "), rejected.get(i));
      assertHas(rejected.get(i), wrong.get(i).get(1));
    }
    result.half("local").detects("/time", "5");
  }

  @Test
  void aRunWithNothingButRejectedRecordsFails() {
    of("Tick", "ts").events("e.jsonl", "{}").run("single").exits(1).says("every record");
  }

  @Test
  void recordsEnumsDatesAndNestedObjectsComeFromJsonAndCsv() {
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
    result.exits(0).detects("/facts/0/fields", PAYMENT, PAYMENT);
    List<String> rejected = result.rejected();
    assertEquals("2 the double `place.lat` is missing", rejected.get(0));
    assertHas(rejected.get(1), "no such latitude");
    assertHas(rejected.get(2), "`codes.0` is 1.5");
    assertHas(rejected.get(3), "GOLD");
  }

  @Test
  void theOtherDatesOfARecordAreWrittenAsItsTimeIs() {
    of("Payment", "at")
        .events("Payment.csv", "at,due", "1709290800,1711929600", "13/03/2024 11:00,01/04/2024")
        .run("single")
        .exits(0)
        .says("Payment.csv: times are read as epoch seconds")
        .detects("/facts/0/fields/at", "2024-03-01T11:00:00Z", "2024-03-13T11:00:00Z")
        .detects("/facts/0/fields/due", "2024-04-01", "2024-04-01");
  }

  @Test
  void aClassThatCountsInSecondsKeepsThem() {
    new Project(dir, "package p; declare T @role(event) @timestamp(ts * 1000L) ts : long end\n")
        .withStream("T", "p.T", Kind.EVENTS, "ts")
        .rule("m", "r", "when $a : T() $b : T(this after[2s,2s] $a) then")
        .events("T.csv", "ts", "1709290800", "2024-03-01T11:00:02Z", "1709290804000")
        .verified()
        .detects("/facts/1/fields/ts", "1709290802", "1709290804")
        .detects("/time", "1709290802000", "1709290804000");
  }

  @Test
  void epochSecondsReachEveryFieldThatHoldsATime() {
    String types =
        """
        package p;
        declare E @role(event) @timestamp(ts) at : long ts : long end
        declare Small at : int end
        declare Day at : long day : java.util.Date end
        declare Zone at : long until : java.time.Instant born : java.time.LocalDate end
        """;
    new Project(dir, types)
        .withStream("{'name': 'E', 'type': 'p.E', 'kind': 'events', 'time': 'at'}")
        .withStream("{'name': 'Small', 'type': 'p.Small', 'kind': 'events', 'time': 'at'}")
        .withStream(
            "{'name': 'Day', 'type': 'p.Day', 'kind': 'latest', 'time': 'at', 'key': ['day']}")
        .withStream("{'name': 'Zone', 'type': 'p.Zone', 'kind': 'reference'}")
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
        .says("1 rejected", "all.jsonl:2")
        .detects("/facts/0/fields", json("{'at':1709290802000,'ts':1709290799000}"))
        .detects("/facts/1/fields/at", "1709290801")
        .detects("/facts/2/fields/until", "2024-04-01T00:00:00Z")
        .detects("/facts/2/fields/born", "2024-03-01");
  }

  @Test
  void aBeanKeepsItsOwnInitialValuesAndTakesItsTime() {
    of("Probe", "seen")
        .events("Probe.jsonl", json("{'@time': 1000, 'xPos': 4}"))
        .run("local")
        .exits(0)
        .detects("/facts/0/fields", json("{'seen':'1970-01-01T00:00:01Z','xPos':4,'retries':3}"));
  }

  @Test
  void anAnnotatedClassNamesItsTimeField() {
    of("Swipe", null)
        .events("Swipe.csv", "at,gate", "1970-01-02,4")
        .verified()
        .detects("/time", "86400000")
        .detects("/facts/0/fields/at", "86400000");
  }

  @Test
  void aDeclaredInitialValueMayBeLeftOut() {
    new Project(dir, "package p; declare T URL : String flagged : boolean = false end\n")
        .withStream("T", "p.T")
        .rule("m", "r", "when T() then")
        .events("T.jsonl", json("{'@time': 1, 'URL': 'x'}"))
        .run("local")
        .detects("/facts/0/fields", json("{'URL':'x','flagged':false}"));
  }

  @Test
  void anEventWithoutATimeTakesItsSourcesStamp() {
    of("Tick", null)
        .events(
            "Tick.jsonl",
            json("{'n': 1}"),
            json("{'n': 2, '@time': 50}"),
            json("{'@clock': 70}"),
            json("{'n': 3}"))
        .run("local")
        .says("2 events have no time")
        .detects("/time", "50", "50", "70")
        .detects("/facts/0/fields/n", "1", "2", "3");
  }
}
