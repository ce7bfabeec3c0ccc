package cepplanner.runtime.harness;

import cepplanner.runtime.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.apache.commons.io.function.IOFunction;

/** How Rust talks to a runner: a line of standard input, then a line of JSON in answer. */
final class Requests {
  /** Standard output as it was at the start. */
  static final PrintStream ANSWERS = System.out;

  private Requests() {}

  static void serve(IOFunction<String, Object> answer) throws IOException {
    // What consequences print must not pass for an answer.
    System.setOut(System.err);
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      if (!line.isBlank()) {
        ANSWERS.write(Json.bytes(answer.apply(line)));
        ANSWERS.println();
        ANSWERS.flush();
      }
    }
  }
}
