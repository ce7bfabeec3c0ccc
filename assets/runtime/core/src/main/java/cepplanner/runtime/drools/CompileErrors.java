package cepplanner.runtime.drools;

import cepplanner.runtime.errors.RunFailure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns what Drools rejects into messages that name the rule, and its line in the user's file. */
final class CompileErrors {
  /** `path` may be empty, `line` 0 and `item` null. */
  private record Located(String path, int line, DrlItem item, String text) {}

  /** How Drools, MVEL and the Java compiler quote the user's text, the most telling first. */
  private static final List<Pattern> QUOTES =
      Stream.of(
              "Near : \\{\\.\\.\\. (.+?) \\.\\.\\.\\.}",
              "strict-mode: \\S*?([\\w$]+)\\(",
              "(?:resolve class:|The method|The constructor|for field|Unknown window) ([\\w$]+)",
              "^(\\S+) cannot be",
              "input string: \"(.+?)\"",
              "No enum constant \\S+\\.(\\w+)",
              "\\[ ?([^\\[\\]:]+?) ?]",
              "'([^']+)'",
              "(\"[^\"]+\")")
          .map(Pattern::compile)
          .toList();

  private static final Pattern IMPORT =
      Pattern.compile("(?:Only a type can be imported\\.|The import) (\\S+) (?:resolves|cannot)");

  /** The parser says in which rule it was, which need not be where it gave up. */
  private static final Pattern PARSING = Pattern.compile("^\\[ERR .* in rule \"(.*)\"$");

  /** Errors that another one brings along. */
  private static final Pattern FOLLOWING =
      Pattern.compile(
          "Parser returned a null Package|Error importing :|The import \\S+ cannot be"
              + "|mismatched input ''|The type Rule_\\S+ is already"
              + "|^(Unable to build expression for \\S+ : )?Cannot invoke \".* is null");

  /** What speaks of generated code, or of Drools' own objects. */
  private static final Pattern GENERATED =
      Pattern.compile(
          " for the type Rule_\\S+|\\s*\\[Line: \\d+, Column: \\d+]| '\\S+Descr@\\p{XDigit}+'"
              + "|\\s*Exception Details:(?s:.*)");

  /** Each takes several compilations. */
  private static final int MOST_SEARCHES = 3;

  private final List<DrlFile> files;
  private final Set<Located> errors = new LinkedHashSet<>();

  /** Null until there is an error. */
  private List<DrlItem> items;

  CompileErrors(List<DrlFile> files) {
    this.files = files;
  }

  private List<DrlItem> items() {
    if (items == null) {
      items = files.stream().flatMap(file -> DrlItem.allIn(file).stream()).toList();
    }
    return items;
  }

  /** `rule` tells rules on one line apart, and may be null. */
  void add(String path, int line, String rule, String text) {
    errors.add(locate(path, line, rule, text));
  }

  /** Adds an error that Drools places only somewhere from this line on, at the text it quotes. */
  void addFrom(String path, int first, String rule, String text) {
    errors.add(atQuote(locate(path, first, rule, text)));
  }

  private Located locate(String path, int line, String rule, String text) {
    String plain = GENERATED.matcher(text).replaceAll("").strip();
    // Every rule of a package reports a bad import as its own.
    Matcher imported = IMPORT.matcher(plain);
    if (imported.find()) {
      for (DrlItem item : items()) {
        if (item.kind().equals("import")
            && (item.name() + ".").startsWith(imported.group(1) + ".")) {
          return new Located(item.file().path(), item.line(), item, plain);
        }
      }
    }
    Matcher parsing = PARSING.matcher(plain);
    String name = parsing.find() ? parsing.group(1) : rule;
    DrlItem last = null;
    DrlItem named = null;
    for (DrlItem each : items()) {
      if (each.file().path().equals(path) && each.line() <= line) {
        last = each;
        named = each.kind().equals("rule") && each.name().equals(name) ? each : named;
      }
    }
    DrlItem item = named == null ? last : named;
    int inside = item == null || line <= item.lineAt(item.end()) ? line : item.line();
    return new Located(Objects.requireNonNullElse(path, ""), Math.max(inside, 0), item, plain);
  }

  private static Located atQuote(Located error) {
    if (error.item() == null) {
      return error;
    }
    int line =
        QUOTES.stream()
            .flatMap(quote -> quote.matcher(error.text()).results())
            .filter(quoted -> !quoted.group(1).equals(error.item().name()))
            .mapToInt(quoted -> error.item().lineWith(quoted.group(1), error.line()))
            .filter(found -> found > 0)
            .findFirst()
            .orElse(error.line());
    return new Located(error.path(), line, error.item(), error.text());
  }

  /** The first line from `from` on where this piece of a file starts; `from` if there is none. */
  int lineOf(String path, String piece, int from) {
    String start = piece.strip().lines().findFirst().orElse("");
    for (DrlFile file : files) {
      List<String> lines = file.path().equals(path) ? file.drl().lines().toList() : List.of();
      for (int line = Math.max(from, 1); line <= lines.size(); line++) {
        if (lines.get(line - 1).contains(start)) {
          return line;
        }
      }
    }
    return from;
  }

  boolean isEmpty() {
    return errors.isEmpty();
  }

  /** Some mistakes make Drools throw where it should report. */
  void addThrown(Throwable thrown) {
    String message = thrown.getMessage();
    // A mere wrapper has its cause's name for a message.
    boolean wraps = message == null || message.equals("" + thrown.getCause());
    Throwable telling = wraps ? RunFailure.rootCause(thrown) : thrown;
    add(null, 0, null, Objects.requireNonNullElse(telling.getMessage(), telling.toString()));
  }

  /** If Drools does not say where an error is, `compile` is tried on parts of the files. */
  RunFailure failure(BiConsumer<List<DrlFile>, CompileErrors> compile) {
    // One bad declaration makes Drools forget all.
    boolean ofTypes =
        errors.stream().anyMatch(e -> e.item() != null && e.item().kind().equals("declare"));
    List<Located> causes =
        errors.stream()
            .filter(e -> !FOLLOWING.matcher(e.text()).find())
            .filter(e -> !(ofTypes && e.text().startsWith("Unable to resolve ObjectType")))
            .toList();
    List<Located> shown = new ArrayList<>();
    int searches = 0;
    for (Located error : causes.isEmpty() ? errors : causes) {
      boolean search = error.line() == 0 && searches++ < MOST_SEARCHES;
      shown.add(search ? searched(error, compile) : error);
    }
    return new RunFailure(
        shown.stream()
            .sorted(Comparator.comparing(Located::path).thenComparingInt(Located::line))
            .map(CompileErrors::message)
            .collect(Collectors.joining("\n")));
  }

  private Located searched(Located error, BiConsumer<List<DrlFile>, CompileErrors> compile) {
    Predicate<List<DrlFile>> failsAlike =
        part -> {
          CompileErrors found = new CompileErrors(part);
          try {
            compile.accept(part, found);
          } catch (RunFailure other) {
            return false;
          }
          return found.errors.stream().anyMatch(other -> other.text().equals(error.text()));
        };
    return ErrorBisection.find(files, items(), failsAlike)
        .map(at -> new Located(at.item().file().path(), at.line(), at.item(), error.text()))
        .map(CompileErrors::atQuote)
        .orElse(error);
  }

  private static String message(Located error) {
    String where = error.line() > 0 ? error.path() + ":" + error.line() : error.path();
    String what =
        "Drools rejects %s: %s"
            .formatted(
                error.item() == null ? "this" : error.item().title(),
                error.text().replace("\n", "\n    "));
    return RunFailure.message("error", "drl", what, error.path().isEmpty() ? null : where, null);
  }
}
