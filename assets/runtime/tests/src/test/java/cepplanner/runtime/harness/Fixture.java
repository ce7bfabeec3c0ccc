package cepplanner.runtime.harness;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.errors.RunFailure;
import java.nio.file.Path;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** What the tests of a {@link Project} start from: a folder, events, and checks of messages. */
public abstract class Fixture {
  @TempDir protected Path dir;

  /** A project with the streams A, B and C, and no rules yet. */
  protected Project abc() {
    return abc("");
  }

  protected Project abc(String moreDrl) {
    return Project.abc(dir, moreDrl);
  }

  protected static String event(String stream, long ts, int v) {
    return "{\"@stream\": \"%s\", \"ts\": %d, \"v\": %d}".formatted(stream, ts, v);
  }

  /** The message of the failure that the action must end in. */
  public static String failureOf(Executable action) {
    return assertThrows(RunFailure.class, action).getMessage();
  }

  public static void assertHas(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), "no `" + part + "` in:\n" + text);
    }
  }
}
