package cepplanner.runtime.drools;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A piece of a file that makes Drools fail without saying where. It is found by bisection. */
record ErrorBisection(DrlItem item, int start, int end) {
  private static final Pattern ANNOTATION = Pattern.compile("@\\w++\\s*+\\([^()]*+\\)");

  /** What rules need comes before them. */
  private static final List<String> KINDS = List.of("import", "declare", "query", "rule");

  /** `fails` says whether Drools fails in the same way on these files, as it does on `files`. */
  static Optional<ErrorBisection> find(
      List<DrlFile> files, List<DrlItem> items, Predicate<List<DrlFile>> fails) {
    List<ErrorBisection> suspects = new ArrayList<>();
    items.forEach(item -> suspects.addAll(suspectsIn(item)));
    suspects.sort(Comparator.comparingInt(each -> KINDS.indexOf(each.item().kind())));
    int tooFew = -1;
    int enough = suspects.size();
    while (enough - tooFew > 1) {
      int kept = (tooFew + enough) / 2;
      if (fails.test(without(files, suspects.subList(kept, suspects.size())))) {
        enough = kept;
      } else {
        tooFew = kept;
      }
    }
    return enough == 0 ? Optional.empty() : Optional.of(suspects.get(enough - 1));
  }

  /** Types, functions and plain imports stay, since errors for want of them would hide this one. */
  private static List<ErrorBisection> suspectsIn(DrlItem item) {
    String code = item.code();
    if (code.matches("(?s)(rule|query|declare\\s+window\\s|import\\s+acc(umulate)?\\s).*")) {
      return List.of(new ErrorBisection(item, item.start(), item.end()));
    }
    return ANNOTATION
        .matcher(item.kind().equals("declare") ? code : "")
        .results()
        .map(
            each ->
                new ErrorBisection(item, item.start() + each.start(), item.start() + each.end()))
        .toList();
  }

  private static List<DrlFile> without(List<DrlFile> files, List<ErrorBisection> pieces) {
    Map<DrlFile, StringBuilder> texts = new IdentityHashMap<>();
    files.forEach(file -> texts.put(file, new StringBuilder(file.drl())));
    for (ErrorBisection piece : pieces) {
      StringBuilder text = texts.get(piece.item().file());
      String blank = DrlItem.blank(text.substring(piece.start(), piece.end()));
      for (int index = 0; index < blank.length(); index++) {
        text.setCharAt(piece.start() + index, blank.charAt(index));
      }
    }
    return files.stream()
        .map(file -> new DrlFile(file.path(), texts.get(file).toString()))
        .toList();
  }

  int line() {
    return item.lineAt(start);
  }
}
