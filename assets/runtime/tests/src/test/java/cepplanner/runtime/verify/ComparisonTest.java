package cepplanner.runtime.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What `verify` counts as a difference. */
class ComparisonTest {
  @TempDir Path dir;

  /** Each word is `id:fact`. */
  private Path file(String machine, String detections) throws IOException {
    List<String> lines = new ArrayList<>();
    for (String each : detections.split(" ")) {
      String[] parts = each.split(":");
      lines.add(
          "{\"id\":\"%s\",\"rule\":\"r\",\"time\":1,\"machine\":\"%s\",\"facts\":[%s]}"
              .formatted(parts[0], machine, parts[1]));
    }
    return Files.write(dir.resolve(machine), lines);
  }

  @ParameterizedTest
  @CsvSource({
    "a:1 b:2, b:2 a:1, 0",
    "a:0.30000000000000004 b:4.0E-16, a:0.3 b:-4.0E-16, 0",
    "a:1 b:2, a:2 b:1, 0",
    "a:0.3, a:0.30001, 1",
    "a:1000000000000001, a:1000000000000002, 1",
    "a:1, b:2, 2",
    "a:1, a:1 a:1, 1",
    "a:1 b:1, a:1, 1",
    "a:1, b:1, 1"
  })
  void detectionsAreComparedAsMultisets(String one, String other, long differences)
      throws IOException {
    Comparison comparison = new Comparison(new IgnoredFields(List.of()));
    comparison.add(file("single", one), file("m1", other));
    assertEquals(differences, comparison.differences());
  }
}
