package cepplanner.runtime;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns what Drools rejects into messages that point into the user's files. */
final class CompileErrors {
  private record Located(String path, int line, String text) {}

  /** The piece of the user's text that a message of MVEL or of the Java compiler quotes. */
  private static final Pattern QUOTED =
      Pattern.compile(
          "(?:Near : \\{\\.\\.\\. (?=(.+?) \\.\\.\\.\\.})|The method (?=(\\w+))|^(?=(\\S+) cannot be))");

  /** Errors that a syntax error or a broken function brings along. */
  private static final Pattern FOLLOWING =
      Pattern.compile("Parser returned a null Package|Error importing :|The import \\S+ cannot be");

  /** What speaks of generated code. */
  private static final Pattern GENERATED =
      Pattern.compile(" for the type Rule_\\S+|\\s*\\[Line: \\d+, Column: \\d+]");

  private final List<RuleBase.Text> files;
  private final Set<Located> errors = new LinkedHashSet<>();

  CompileErrors(List<RuleBase.Text> files) {
    this.files = files;
  }

  void add(String path, int line, String text) {
    String file = path == null && files.size() == 1 ? files.get(0).path() : path;
    String plain = GENERATED.matcher(text).replaceAll("").strip();
    errors.add(new Located(Objects.requireNonNullElse(file, ""), line, plain));
  }

  /** Adds an error that Drools places only in a range of lines, at the text that it quotes. */
  void addWithin(String path, int first, int last, String text) {
    Matcher quoted = QUOTED.matcher(text);
    int line = first;
    if (quoted.find()) {
      for (int group = 1; group <= quoted.groupCount(); group++) {
        line = quoted.group(group) == null ? line : lineOf(path, quoted.group(group), first);
      }
    }
    add(path, line <= last ? line : first, text);
  }

  /** The first line from `from` on where this piece of a file starts; `from` if there is none. */
  int lineOf(String path, String piece, int from) {
    String start = piece.strip().lines().findFirst().orElse("");
    for (RuleBase.Text file : files) {
      List<String> lines = file.path().equals(path) ? file.drl().lines().toList() : List.of();
      for (int line = Math.max(from, 1); line <= lines.size(); line++) {
        if (lines.get(line - 1).contains(start)) {
          return line;
        }
      }
    }
    return from;
  }

  void failIfAny() {
    if (!errors.isEmpty()) {
      throw failure();
    }
  }

  /** Some mistakes make Drools throw where it should report. */
  RunFailure crashed(Throwable thrown) {
    add(null, 0, Objects.requireNonNullElse(thrown.getMessage(), thrown.toString()));
    return failure();
  }

  private RunFailure failure() {
    List<Located> causes =
        errors.stream().filter(e -> !FOLLOWING.matcher(e.text()).find()).toList();
    return new RunFailure(
        (causes.isEmpty() ? errors : causes)
            .stream()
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
