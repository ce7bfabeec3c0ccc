package cepplanner.runtime.source;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.formats.AmbiguousValue;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.harness.Sources;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.source.topic.PartitionReader;
import cepplanner.runtime.store.SourceOffset;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The flags and messages of a run about its event files. {@code SharedCasesTest} has the formats.
 */
class EventFilesTest extends Fixture {
  private static Project project;

  @BeforeAll
  static void twoSignals(@TempDir Path dir) throws IOException {
    String signal =
        "{'name': '%s', 'type': 'p.S', 'kind': 'latest', 'time': 'time', 'column': '%s'}";
    project =
        new Project(dir, "package p; declare S time : long value : double end\n")
            .withStream(signal.formatted("Rpm", "Engine RPM"))
            .withStream(signal.formatted("Oil", "Öl [°C]"))
            .rule("m", "r", "when S() then");
  }

  /** `~` is a line break. */
  private static Project.Result readFile(String name, String text, String charset, String... flags)
      throws IOException {
    Path file = project.events().resolve(name);
    Files.writeString(file, text.replace("~", "\n"), Charset.forName(charset));
    try {
      return project.run("single", flags);
    } finally {
      Files.delete(file);
    }
  }

  private static Project.Result read(String text, String... flags) throws IOException {
    return readFile("trip.csv", text, "UTF-8", flags);
  }

  private static List<String> values(Project.Result result) throws IOException {
    return result.exits(0).detected("/facts/0/fields/value");
  }

  @Test
  void whatMayBeAMistakeIsSaid() throws IOException {
    read("time,Rpm~0,1~1709294401,1").exits(0).says("warning[assumed-time]", "--time-unit s");
    read("time,Rpm~5,1~4,1").exits(0).says("warning[late]");
    read("").exits(0).says("warning[no-events]");
    read("time,Rpm,Speed~1,1,1").exits(0).says("no stream reads the columns \"Speed\"");
    readFile("Rpm.csv", "time,valeu~1,1", "UTF-8").exits(1).says("no column holds value");
  }

  @Test
  void aTitleInAnotherEncodingIsNoMissingColumn() throws IOException {
    String csv = "time,Öl [°C]~1,7";
    readFile("trip.csv", csv, "windows-1252").exits(1).says("error[encoding]", "trip.csv:1");
    var result = readFile("trip.csv", csv, "windows-1252", "--encoding", "latin1");
    assertEquals(List.of("7.0"), values(result));
  }

  /** The first release stored these checksums: it guessed Windows-1252, and passed over damage. */
  @Test
  void aStoredPlaceIsFoundAgainInWhatIsNotUtf8() throws IOException {
    String guessed = "time,value,note\n1,1,Zë\n2,2,b\n3,3,c\n";
    String damaged = "time,value,note\n1,1,Ã«\n2,2,Ã\n3,3,c\n";
    assertEquals("3,3,c", third(guessed, "windows-1252", 44841556487L));
    assertEquals("3,3,c", third(damaged, null, 1492574452L));
    assertHas(failureOf(() -> third(guessed, null, 44841556487L)), "--encoding");
  }

  private String third(String bytes, String encoding, long check) throws IOException {
    Path path = Files.writeString(dir.resolve("Rpm.csv"), bytes, StandardCharsets.ISO_8859_1);
    var config = Sources.config(new Notation(null, null, null, null, encoding), 1L);
    var types = project.types();
    var file = new EventFile("Rpm.csv", path.toString());
    try (var records =
        file.open(SourceContext.muted(types, config, InstantSource.system()), note -> {})) {
      records.seek(new SourceOffset.Place(2, check, 0, false));
      return records.next().text();
    }
  }

  @Test
  void aRecordOnATopicIsRejectedUntilItsEncodingIsNamed() throws IOException {
    var span =
        new LiveConfig.Span(
            new Broker.Partition("t", 0), List.of("Rpm"), true, true, 0, 0, 0, null);
    var live = new LiveConfig(null, List.of(span), 0, 0, null, null, null, false);
    var types = project.types();
    String json = "{\"time\": 1, \"value\": 1, \"city\": \"Łódź\"}";
    for (String encoding : new String[] {null, "windows-1250"}) {
      var config = Sources.config(new Notation(null, null, null, null, encoding), null);
      var context = SourceContext.muted(types, config, InstantSource.system());
      var records = new PartitionReader(live, span, context, 0, null);
      records.add(List.of(new Broker.Stored(0, 5, null, json.getBytes("windows-1250"), List.of())));
      RecordReader.Entry entry = records.next();
      assertEquals(encoding == null, entry instanceof RecordReader.Broken);
      assertEquals(encoding != null, entry.text().equals(json));
    }
  }

  @Test
  void theFlagsSettleWhatStopsARun() throws IOException {
    String csv = "time;Rpm~03/04/2026;1.234";
    read(csv).exits(1).says("error[ambiguous-date]", "trip.csv:2", "--date-order day-first");
    read(csv, "--date-order", "day-first").exits(1).says("--decimal-mark comma");
    var result = read(csv, "--date-order", "day-first", "--decimal-mark", "comma");
    assertEquals(List.of("1234.0"), values(result));
    result.detects("/time", "1775174400000");
  }

  @Test
  void theStartIsWrittenAsTheEventsAre() throws IOException {
    var result = read("time,Rpm~2.5,1", "--start", "2", "--time-unit", "s").exits(0);
    assertEquals(2000, result.stats().get("start").asLong());
    result.detects("/time", "2500");
  }

  @Test
  void aTopicsAmbiguousDateIsRejectedWithItsSetting() {
    var doubt =
        assertThrows(
            AmbiguousValue.class, () -> Dialect.ofTopic(Notation.UNSTATED).date("25/12/2026"));
    assertTrue(
        doubt.reason().endsWith("set date-order=day-first or date-order=month-first"),
        doubt.reason());
  }

  @Test
  void aPlanThatNoRunLeftIsNotWrittenOver() throws IOException {
    Project own = abc().rule("m", "r", "when A() then").events("e.jsonl", event("A", 1, 1));
    own.out = dir;
    Files.writeString(dir.resolve("plan.json"), "mine");
    own.run("single").exits(1).says("would write over");
    own.run("local").exits(1).says("would write over");
    assertEquals("mine", Files.readString(dir.resolve("plan.json")));
  }

  @Test
  void aWrongCallExitsWithTwo() throws IOException {
    read("time,Rpm", "--start", "soon").exits(2).says("soon");
    read("time,Rpm", "--readers", "0").exits(2).says("above 0");
  }
}
