package cepplanner.runtime.drools;

import cepplanner.runtime.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A rule, query, function, declaration, global or import, up to the next. It is found in the text,
 * since Drools gives no syntax tree for a file that it rejects.
 *
 * @param line that of `start`
 */
record DrlItem(DrlFile file, String kind, String name, int start, int end, int line) {
  private static final String STRING = "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]++|\\\\.)*+'";

  private static final String COMMENT = "//.*+|/\\*(?s:.*?)\\*/";

  private static final Pattern START =
      Pattern.compile(
          COMMENT
              + "|"
              + STRING
              + "|(?:^|\\bend\\b|[;}])[ \\t]*+"
              + "(?<kind>rule|query|function|declare|global|import)(?![\\w$])\\s*+"
              + "(?:(?<quoted>"
              + STRING
              + ")|(?=(?<words>[\\p{L}_$][^(;@\\n/]{0,200}+)))",
          Pattern.MULTILINE);

  private static final Pattern COMMENTS = Pattern.compile("(" + COMMENT + ")|" + STRING);

  static List<DrlItem> allIn(DrlFile file) {
    List<DrlItem> items = new ArrayList<>();
    Matcher found = START.matcher(file.drl());
    DrlItem last = new DrlItem(file, null, null, 0, 0, 1);
    while (found.find()) {
      if (found.group("kind") != null) {
        int start = found.start("kind");
        items.add(last.upTo(start));
        last = new DrlItem(file, found.group("kind"), name(found), start, 0, last.lineAt(start));
      }
    }
    items.add(last.upTo(file.drl().length()));
    return items.subList(1, items.size());
  }

  private static String name(Matcher found) {
    String quoted = found.group("quoted");
    if (quoted != null) {
      return quoted.substring(1, quoted.length() - 1).replaceAll("\\\\([\"'\\\\])", "$1");
    }
    String[] words = found.group("words").strip().split("\\s+");
    return switch (found.group("kind")) {
      case "function", "global" -> words[words.length - 1];
      case "declare", "import" ->
          words.length > 1 && words[0].matches("enum|window|trait|static|function|accumulate")
              ? words[1]
              : words[0];
      default -> words[0];
    };
  }

  private DrlItem upTo(int offset) {
    return new DrlItem(file, kind, name, start, offset, line);
  }

  /** As a message calls it. */
  String title() {
    return switch (kind) {
      case "rule", "query" -> kind + " " + Json.quote(name);
      case "declare" -> "the declaration of `" + name + "`";
      default -> "the " + kind + " `" + name + "`";
    };
  }

  /** With blanks for its comments. */
  String code() {
    return COMMENTS
        .matcher(file.drl().substring(start, end))
        .replaceAll(
            each ->
                Matcher.quoteReplacement(
                    each.group(1) == null ? each.group() : blank(each.group())));
  }

  /** As long, and with the same lines. */
  static String blank(String text) {
    char[] blanks = text.toCharArray();
    for (int index = 0; index < blanks.length; index++) {
      blanks[index] = blanks[index] == '\n' ? '\n' : ' ';
    }
    return new String(blanks);
  }

  /** Of an offset in the file, from `start` on. */
  int lineAt(int offset) {
    return line + (int) file.drl().substring(start, offset).chars().filter(c -> c == '\n').count();
  }

  /** The first of its lines, from `first` on, that has this piece as whole words; or 0. */
  int lineWith(String piece, int first) {
    String wanted = piece.strip().lines().findFirst().orElse("");
    Pattern whole = Pattern.compile("(?<![\\w$])" + Pattern.quote(wanted) + "(?![\\w$])");
    String[] lines = code().split("\n");
    for (int index = Math.max(0, first - line); index < lines.length; index++) {
      if (!wanted.isEmpty() && whole.matcher(lines[index]).find()) {
        return line + index;
      }
    }
    return 0;
  }
}
