package cepplanner.runtime.binding;

import static cepplanner.runtime.formats.TimeParser.NO_TIME;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.binding.RandomClass.Build;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.harness.Sources;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.manifest.Manifest.Kind;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.fasterxml.jackson.module.paramnames.ParameterNamesModule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;

/**
 * `verify` reads both of its runs alike, so only Jackson itself can show that objects and times are
 * right. The system property `seed` chooses other classes.
 */
class PlainJacksonTest extends Fixture {
  private static final int CLASSES = 224;
  private static final int RECORDS = 8;
  private static final long START = 1_742_292_000_250L;

  private static final String IMPORTS =
      """
      package made;
      import com.fasterxml.jackson.annotation.*;
      import com.fasterxml.jackson.annotation.JsonTypeInfo.*;
      import com.fasterxml.jackson.core.JsonParser;
      import com.fasterxml.jackson.databind.*;
      import com.fasterxml.jackson.databind.annotation.*;
      import java.io.IOException;
      import java.math.*;
      import java.time.*;
      import java.util.*;
      import org.kie.api.definition.type.Role;
      import org.kie.api.definition.type.Timestamp;
      """;

  private final ObjectMapper plain =
      new ObjectMapper()
          .registerModules(new JavaTimeModule(), new Jdk8Module(), new ParameterNamesModule())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private final FactJson facts = FactJson.plain();
  private final List<String> faults = new ArrayList<>();
  private int compared;

  @Test
  void objectsAndTimesAreThoseOfPlainJackson() throws Exception {
    Random random = new Random(Long.getLong("seed", 1));
    List<RandomClass> classes =
        IntStream.range(0, CLASSES).mapToObj(number -> new RandomClass(number, random)).toList();
    Project project = new Project(dir, "package p;\n").rule("m", "r", "when then");
    for (RandomClass each : classes) {
      // The planner names this field where it sees none.
      String time = each.build.name().endsWith("SUBTYPE") ? "time" : "eventTime";
      project.withStream(each.name, "made.All." + each.name, Kind.EVENTS, time);
    }
    // The runtime looks for a user's classes on its own class path.
    Path target = Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
    try {
      compile(classes, target);
      StreamTypes types = project.types();
      for (RandomClass each : classes) {
        compare(each, types, false);
        if (each.build != Build.WRAPPED_SUBTYPE) {
          compare(each, types, true);
        }
      }
    } finally {
      PathUtils.deleteDirectory(target.resolve("made"));
    }
    assertEquals(
        "",
        faults.stream().limit(8).collect(Collectors.joining("\n\n")),
        faults.size() + " differ");
    assertTrue(compared > CLASSES * RECORDS * 3 / 2, "Jackson built only " + compared);
  }

  private void compile(List<RandomClass> classes, Path target) throws IOException {
    String all = classes.stream().map(RandomClass::source).collect(Collectors.joining("\n"));
    Path source = dir.resolve("All.java");
    Files.writeString(source, IMPORTS + RandomClass.SHARED + "public class All {\n" + all + "}");
    String[] arguments = {
      "-parameters", "-encoding", "UTF-8", "-proc:none", "-d", target.toString(), source.toString()
    };
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments));
  }

  private void compare(RandomClass made, StreamTypes types, boolean asCsv) throws Exception {
    var records =
        IntStream.range(0, RECORDS).mapToObj(i -> made.record(START + i * 61_000L, asCsv)).toList();
    List<String> lines = new ArrayList<>();
    if (asCsv) {
      lines.add(row(records.get(0).keySet()));
    }
    records.forEach(record -> lines.add(asCsv ? row(record.values()) : made.line(record)));
    StreamType stream = types.get(made.name);
    Map<Long, String> ours = read(stream, types, asCsv ? ".csv" : ".jsonl", lines);
    for (int i = 0; i < RECORDS; i++) {
      Object object;
      try {
        object = plain.readValue(made.line(records.get(i)), stream.type());
      } catch (JsonProcessingException refused) {
        continue;
      }
      compared++;
      String expected = object.getClass().getMethod("millis").invoke(object) + " " + show(object);
      int line = i + (asCsv ? 2 : 1);
      String found = ours.get((long) line);
      if (!expected.equals(found)) {
        faults.add(String.join("\n", made.source(), lines.get(line - 1), expected, found));
        return;
      }
    }
  }

  private static String row(Collection<String> values) {
    return values.stream()
        .map(json -> '"' + json.replaceAll("^\"|\"$", "").replace("\"", "\"\"") + '"')
        .collect(Collectors.joining(","));
  }

  /** By line, the time and the object that a task gets, or why it gets none. */
  private Map<Long, String> read(
      StreamType stream, StreamTypes types, String ending, List<String> lines) throws Exception {
    Path file = Files.write(dir.resolve(stream.name() + ending), lines);
    Map<Long, String> found = new HashMap<>();
    var context = Sources.context(types, bad -> found.put(bad.line(), bad.reason()));
    EventFile events = new EventFile(stream.name() + ending, file.toString());
    try (SourceReader source =
        new SourceReader(
            events.name(), events.open(context, note -> {}), Pass.EVENTS, NO_TIME, context)) {
      for (Stamped next : Sources.drain(source)) {
        Event event = (Event) next;
        found.put(event.line(), event.stamp() + " " + show(stream.newFact(event.fields())));
      }
    }
    return found;
  }

  private String show(Object fact) {
    return fact.getClass().getName() + facts.text(fact);
  }
}
