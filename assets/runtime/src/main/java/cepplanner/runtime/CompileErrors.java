package cepplanner.runtime;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns what Drools rejects into messages that point into the user's files. */
final class CompileErrors {
  private record Located(String path, int line, String text) {}

  private final List<RuleBase.Text> files;
  private final Set<Located> errors = new LinkedHashSet<>();

  CompileErrors(List<RuleBase.Text> files) {
    this.files = files;
  }

  void add(String path, int line, String text) {
    String file = path == null && files.size() == 1 ? files.get(0).path() : path;
    // Drools follows every syntax error with this one, which adds nothing.
    if (errors.isEmpty() || !text.contains("Parser returned a null Package")) {
      errors.add(new Located(file == null ? "" : file, line, text.strip()));
    }
  }

  void failIfAny() {
    if (!errors.isEmpty()) {
      throw failure();
    }
  }

  /** Some mistakes make Drools throw where it should report. */
  RunFailure crashed(Throwable thrown) {
    add(null, 0, thrown.getMessage() == null ? thrown.toString() : thrown.getMessage());
    return failure();
  }

  private RunFailure failure() {
    return new RunFailure(
        errors.stream()
            .sorted(Comparator.comparing(Located::path).thenComparingInt(Located::line))
            .map(CompileErrors::message)
            .collect(Collectors.joining("\n")));
  }

  private static String message(Located error) {
    String where = error.line() > 0 ? error.path() + ":" + error.line() : error.path();
    String what = "Drools rejects this: " + error.text().replace("\n", "\n    ");
    return RunFailure.message("error", "drl", what, error.path().isEmpty() ? null : where, null);
  }
}
