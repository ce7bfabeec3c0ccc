package cepplanner.runtime.source;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import cepplanner.runtime.binding.FlatRecord;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.harness.Sources;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.source.file.FileInput;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * The event files that the planner's reader is held to as well. The file of cases has their format.
 */
class SharedCasesTest extends Fixture {
  private static final Path CASES = Path.of("src/test/resources/event-files.jsonc");

  @TestFactory
  List<DynamicTest> eachFileGivesWhatItsGroupExpects() throws IOException {
    JsonNode cases = Json.line(Files.readString(CASES));
    Bundle usual = bundle(cases, null);
    List<DynamicTest> tests = new ArrayList<>();
    for (JsonNode group : cases.get("groups")) {
      group
          .get("cases")
          .forEachEntry(
              (name, one) ->
                  tests.add(
                      dynamicTest(
                          name,
                          () ->
                              check(
                                  one.has("columns") ? bundle(cases, one.get("columns")) : usual,
                                  group,
                                  name,
                                  one))));
    }
    return tests;
  }

  private Bundle bundle(JsonNode cases, JsonNode columns) throws IOException {
    Project project =
        new Project(Files.createTempDirectory(dir, ""), cases.get("types").asText())
            .rule("m", "r", "when Trip() then");
    cases.get("streams").forEach(stream -> project.withStream(stream.toString()));
    project.columns = Json.MAPPER.convertValue(columns, Manifest.Columns.class);
    return new Bundle(project.write());
  }

  private void check(Bundle bundle, JsonNode group, String name, JsonNode one) throws IOException {
    Path file = Files.createTempDirectory(dir, "").resolve("events");
    String text = one.get("text").asText();
    if (one.has("fill")) {
      text = text.replace("#", one.at("/fill/0").asText().repeat(one.at("/fill/1").asInt()));
    }
    try (var plain = Files.newOutputStream(file);
        var out = one.has("gzip") ? new GZIPOutputStream(plain) : plain) {
      out.write(text.getBytes(Charset.forName(one.path("saved_as").asText("UTF-8"))));
    }
    var files =
        List.of(
            new EventFile(one.path("file").asText(group.get("file").asText()), file.toString()));
    Notation stated =
        new Notation(
            choice(one, "decimal_mark", Notation.Mark.class),
            choice(one, "date_order", Notation.Order.class),
            choice(one, "time_unit", Notation.Unit.class),
            one.path("zone").textValue(),
            one.path("encoding").textValue());
    var config = Sources.config(stated, null);
    TaskMetrics counts = new TaskMetrics();
    List<String> said = new ArrayList<>();
    List<Long> rejected = new ArrayList<>();
    List<Event> events = new ArrayList<>();
    var context =
        new SourceContext(
            new StreamTypes(bundle),
            config,
            counts,
            record -> rejected.add(record.line()),
            InstantSource.system());
    String stop = "";
    try (FileInput input =
        new FileInput(files, FileInput.firstTime(bundle, files, config, said::add), context)) {
      for (Stamped next; (next = input.next()) != null; ) {
        if (next instanceof Event event && event.fact() != null) {
          events.add(event);
        }
      }
    } catch (RunFailure e) {
      stop = e.getMessage();
    }
    said.addAll(counts.assumed);
    said.add(stop);
    assertTrue(said.toString().contains(one.path("says").asText()), name + ": " + said);
    if (one.has("stops")) {
      int line = one.get("stops").asInt();
      assertHas(stop, files.get(0).name() + (line == 0 ? "" : ":" + line) + "\n");
      return;
    }
    assertEquals("", stop, name);
    events.sort(Comparator.comparingLong(Event::line).thenComparing(Event::stream));
    List<String> shown = events.stream().map(SharedCasesTest::show).toList();
    assertEquals(group.get("events"), Json.MAPPER.valueToTree(shown), name);
    assertEquals(
        one.has("rejected") ? one.get("rejected").toString() : "[]",
        rejected.toString().replace(" ", ""),
        name);
  }

  private static <T extends Enum<T>> T choice(JsonNode one, String key, Class<T> type) {
    return one.has(key) ? Notation.choice(type, one.get(key).asText()) : null;
  }

  private static String show(Event event) {
    Map<String, String> fields = new TreeMap<>();
    addFields(FactJson.plain().tree(FlatRecord.objectOf(event.fact())), "", fields);
    StringBuilder shown = new StringBuilder(event.stream() + " " + fields.remove("time"));
    fields.forEach((key, value) -> shown.append(" " + key + "=" + value));
    return shown.toString();
  }

  private static void addFields(JsonNode object, String prefix, Map<String, String> fields) {
    for (var field : object.properties()) {
      JsonNode value = field.getValue();
      if (value.isObject()) {
        addFields(value, prefix + field.getKey() + ".", fields);
      } else if (!value.isNull()) {
        fields.put(
            prefix + field.getKey(),
            value.isNumber()
                ? value.decimalValue().stripTrailingZeros().toPlainString()
                : value.asText());
      }
    }
  }
}
