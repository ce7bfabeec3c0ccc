package cepplanner.runtime.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.harness.Fixture;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The settings of a live run. tests/cluster puts them to real servers. */
class DeploymentTest extends Fixture {
  private static final String NEEDS =
      """
      {"format": 1, "streams": [{"name": "Payment"}], "readers": ["m3", "m2"], "machines": [
        {"name": "m3", "pin": "cep.m3", "heap_mb": 0, "bolts": []},
        {"name": "m1", "pin": "cep.m1", "heap_mb": 300, "bolts": ["m1"]},
        {"name": "m2", "pin": "cep.m2", "heap_mb": 300, "bolts": ["m2"]}]}
      """;

  private Deployment deployment(byte[] text, Map<String, String> environment) throws IOException {
    Path resources = abc().write();
    Files.writeString(resources.resolve("deploy.json"), NEEDS);
    SettingsFile settings =
        new SettingsFile(Files.write(dir.resolve("my.properties"), text), environment);
    Deployment deployment =
        new Deployment(new CommandContext(() -> new Bundle(resources), null, null, null), settings);
    settings.rejectUnknown();
    deployment.requireAll();
    return deployment;
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void theEnvironmentOverridesAFileHoweverItWasSaved(String charset) throws IOException {
    String text = "\uFEFFhome = m2 \r\nheap.m1=500\r\nheap.m2: 600\r\nout=/var/öl\r\n";
    Deployment deployment =
        deployment(
            text.getBytes(charset),
            Map.of("CEP_HEAP_M2", "700", "CEP_KAFKA_BOOTSTRAP_SERVERS", "k:1"));
    assertEquals(500, deployment.machines().get(0).heapMb());
    assertEquals(700, deployment.machineOf(PlacedTask.SINK).heapMb());
    assertEquals("cep.m2", deployment.machineOf(PlacedTask.SINK).hostTag());
  }

  @ParameterizedTest
  @CsvSource({"'', m1 m1 m3 m2 m3, 3", "home=m2, m2 m2 m2 m2 m2, 2"})
  void readersRunWhereThePlanSaysUnlessHomeIsSet(String line, String expected, int machines)
      throws IOException {
    byte[] text = ("kafka.bootstrap.servers=k:1\nout=/o\n" + line).getBytes(StandardCharsets.UTF_8);
    Deployment deployment = deployment(text, Map.of());
    Stream<String> tasks = Stream.of("sink", "sources", "sources-1", "sources-2", "sources-3");
    assertEquals(
        List.of(expected.split(" ")),
        tasks.map(task -> deployment.machineOf("cep-" + task).name()).toList());
    assertEquals(machines, deployment.machines().size());
  }

  @Test
  void aValueInAnotherEncodingIsRefusedAndACommentIsNot() {
    byte[] text = "# Öl\nout=/var/öl\n".getBytes(StandardCharsets.ISO_8859_1);
    String message = failureOf(() -> deployment(text, Map.of()));
    assertHas(message, "not UTF-8", "my.properties:2");
  }

  @ParameterizedTest
  @CsvSource({
    "CEP_LATENES, did you mean CEP_LATENESS?",
    "CEP_SATE, did you mean CEP_STATE?",
    "cep_out, did you mean CEP_OUT?",
    "CEP_KAFAK_BOOTSTRAP_SERVERS, did you mean CEP_KAFKA_BOOTSTRAP_SERVERS?",
    "CEP_HEAP_M4, did you mean CEP_HEAP_M1?",
    "CEP_ANYTHING_AT_ALL, example.properties"
  })
  void aVariableThatIsNoSettingIsNamedWithItsNearest(String name, String expected)
      throws IOException {
    byte[] text = "kafka.bootstrap.servers=k:1\nout=/o".getBytes(StandardCharsets.UTF_8);
    deployment(text, Map.of("CEP_ENGINE_LOG", "info", "CEP_KAFKA_ACKS", "all", "CEPH", "x"));
    String message = failureOf(() -> deployment(text, Map.of(name, "hunter2")));
    assertHas(message, name, expected);
    assertFalse(message.contains("hunter2"), message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"storm", "flink"})
  void everySettingOfTheExampleIsKnownAndRight(String engine) throws IOException {
    String own = Files.readString(Path.of("../../bundle", engine, "settings.properties"));
    String example =
        Files.readString(Path.of("../../bundle/example.properties"))
            .replace("{{ engine.settings }}", own);
    // These are the engine's to read.
    String all =
        example.replaceAll("(?m)^#(?!nimbus|jobmanager|name|hang|host|storm|flink)(?=\\w)", "");
    assertEquals(
        1024,
        deployment(all.getBytes(StandardCharsets.UTF_8), Map.of())
            .machineOf(PlacedTask.SINK)
            .heapMb());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hunter2              | my.properties:2
          topic.Paymnet=a      | my.properties:2
          topic.Payment=a b    | a topic's name
          detections=Payment   | the run reads that topic
          idle=5 seconds       | `idle` is wrong
          encoding=klingon     | a known encoding
          kafka.acks=1         | can lose detections
          state=shared         | kafka, none or an absolute path
          state.topic=Payment  | another use
          readers=0            | from 1 to
          home=m3              | name a machine
          out=here             | an absolute path
          status=7780          | is no HOST:PORT
          status.token=hunter2 | 16 or more
          from=start           | earliest or latest
          x=\\uhunter2          | backslash
          lateness=1s          | `out` is missing
          """)
  void aMistakeIsLocatedAndNoSecretIsShown(String line, String expected) {
    byte[] text = ("kafka.bootstrap.servers=k:1\n" + line).getBytes(StandardCharsets.UTF_8);
    String message = failureOf(() -> deployment(text, Map.of()));
    assertHas(message, expected);
    assertFalse(message.contains("hunter2"), message);
  }
}
