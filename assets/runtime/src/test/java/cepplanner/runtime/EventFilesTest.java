package cepplanner.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.Manifest.Kind;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Event files as loggers, spreadsheets and people write them. */
class EventFilesTest {
  private static Project project;

  @BeforeAll
  static void twoSignals(@TempDir Path dir) throws IOException {
    project =
        new Project(dir, "package p; declare S time : long value : double end\n")
            .stream(Project.streamOf("Rpm", "p.S", null, Kind.LATEST, "time", null, "Engine RPM"))
                .stream(Project.streamOf("Oil", "p.S", null, Kind.LATEST, "time", null, "Öl [°C]"))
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

  @ParameterizedTest
  @ValueSource(
      strings = {
        "time,Oil,Rpm~1,1.5,~2,2.5,1200",
        "\uFEFFTime,Öl [Â°C],engine_rpm (1/min)\r~1,1.5,\r~2,2.5,1200\r~",
        "time;Oil;Rpm~1;1,5;~2;2,5;1.200,0",
        "sep=;~Trip of Monday~~time;Oil;Rpm~1;1.5;~;;~2;2.5;1.2E+03",
        "time\tOil\tRpm~1\t1.5\t~time\tOil\tRpm~2\t2.5\t1 200",
        "\"time\", \"Oil\", \"Rpm\", note~1, 1.5, ,\"a~b\"~2, \"2.5\", 1200,",
        "@stream,time,value~Oil,1,1.5~Oil,2,2.5~Rpm,2,1200"
      })
  void spellingsOfOneTableAgree(String csv) throws IOException {
    var result = read(csv);
    assertEquals(List.of("1.5", "2.5", "1200.0"), values(result));
    assertEquals(List.of("Oil", "Oil", "Rpm"), result.detected("/facts/0/stream"));
    assertEquals(List.of(), result.rejected());
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "windows-1252"})
  void spreadsheetsEncodingsAreRead(String charset) throws IOException {
    assertEquals(List.of("7.0"), values(readFile("trip.csv", "time,Öl [°C]~1,7", charset)));
  }

  @Test
  void timesOfDayPassMidnight() throws IOException {
    var result = read("time,Rpm~23:59:59.9,1~00:00:00.1,2~23:59:59.95,3~1:00 AM,4");
    assertEquals(
        List.of("86399900", "86400100", "86399950", "90000000"),
        result.detected("/facts/0/fields/time"));
  }

  @Test
  void aDateColumnGivesTimesOfDayTheirDay() throws IOException {
    var result = read("Date,Time,Rpm~1970-01-01,00:00:01,1~1970-01-03,00:00:02,2");
    assertEquals(List.of("1000", "172802000"), result.detected("/time"));
  }

  @Test
  void whatMayBeAMistakeIsSaid() throws IOException {
    read("time,Rpm~1709294401,1").exits(0).says("warning[seconds]");
    read("time,Rpm~5,1~4,1").exits(0).says("warning[late]");
    read("").exits(0).says("warning[no-events]");
    read("time,Rpm,Speed~1,1,1").exits(0).says("no stream reads the columns \"Speed\"");
    readFile("Rpm.csv", "time,valeu~1,1", "UTF-8").exits(1).says("no column holds value");
  }

  @Test
  void aBadCellCostsOnlyItself() throws IOException {
    var result = read("time,Oil,Rpm~~1,n/a,5~2,6~3,7,8");
    assertEquals(List.of("5.0", "7.0", "8.0"), values(result));
    assertEquals(
        List.of(
            "3 `value` is \"n/a\", which is no double", "4 the row has 2 cells, and the header 3"),
        result.rejected());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          time;Rpm~1;5~2;1.234                   | --decimal-mark | trip.csv:3
          time,Rpm~1,"1,234"                     | --decimal-mark | trip.csv:2
          time,Engine RPM [a],Engine RPM [b]~1,2,3 | could both be | trip.csv:1
          time,Öl [°F]~1,2                       | no header      | trip.csv:1
          1,2~3,4                                | no header      | trip.csv:1
          time,Rpm~1,2~3,"4~5,6                  | quoted cell    | trip.csv:3
          """)
  void anAmbiguousFileStopsTheRun(String csv, String what, String where) throws IOException {
    read(csv).exits(1).says(what, where);
  }

  @Test
  void theDecimalMarkCanBeStated() throws IOException {
    assertEquals(List.of("1234.0"), values(read("time;Rpm~1;1.234", "--decimal-mark", "comma")));
    assertEquals(List.of("1.234"), values(read("time;Rpm~1;1.234", "--decimal-mark", "point")));
  }

  @Test
  void jsonThatIsNotInLinesIsExplained() throws IOException {
    readFile("Rpm.jsonl", "[~{\"time\": 1}~]", "UTF-8").exits(1).says("jq -c");
  }

  @Test
  void aWrongCallExitsWithTwo() throws IOException {
    read("time,Rpm", "--start", "soon").exits(2).says("soon");
    read("time,Rpm", "--readers", "0").exits(2).says("above 0");
  }
}
