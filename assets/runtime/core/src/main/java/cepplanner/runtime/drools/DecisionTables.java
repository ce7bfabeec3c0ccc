package cepplanner.runtime.drools;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.drools.drl.extensions.DecisionTableFactory;
import org.kie.internal.builder.DecisionTableConfiguration;
import org.kie.internal.builder.DecisionTableInputType;
import org.kie.internal.builder.KnowledgeBuilderFactory;
import org.kie.internal.io.ResourceFactory;

/** Holds the DRL that the planner has made of a spreadsheet against what Drools makes of it. */
public final class DecisionTables {
  /** `line` is of the planner's DRL. A word is empty where its text has ended. */
  public record Difference(int line, String planned, String drools) {}

  private record Word(String text, int line) {}

  private static final Pattern WORD =
      Pattern.compile(
          "(//.*+|/\\*(?s:.*?)\\*/)|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]++|\\\\.)*+'|[\\w$.]++|\\n|\\S");

  /** Drools writes them in the order of a hash table, and the planner in that of their names. */
  private static final Pattern ATTRIBUTES =
      Pattern.compile(
          "(?m)(?:^\\t(?:salience|duration|timer|enabled|calendars|no-loop|lock-on-active|auto-focus"
              + "|(?:activation|agenda|ruleflow)-group|date-effective|date-expires) .*\\n)++");

  private DecisionTables() {}

  /** Null if both have the same words. Drools throws on a sheet that it cannot read. */
  public static Difference compare(String planned, byte[] sheet, boolean isCsv) {
    DecisionTableConfiguration settings = KnowledgeBuilderFactory.newDecisionTableConfiguration();
    settings.setInputType(isCsv ? DecisionTableInputType.CSV : DecisionTableInputType.XLS);
    String made =
        DecisionTableFactory.loadFromResource(
            ResourceFactory.newByteArrayResource(sheet), settings);
    List<Word> ours = words(planned);
    List<Word> theirs =
        words(
            ATTRIBUTES
                .matcher(made.replace("\r\n", "\n"))
                .replaceAll(lines -> Matcher.quoteReplacement(sorted(lines.group()))));
    for (int at = 0; at < ours.size(); at++) {
      if (!ours.get(at).text().equals(theirs.get(at).text())) {
        return new Difference(ours.get(at).line(), ours.get(at).text(), theirs.get(at).text());
      }
    }
    return null;
  }

  private static String sorted(String lines) {
    return lines.lines().sorted().collect(Collectors.joining("\n", "", "\n"));
  }

  /** Without comments, and with an empty one at the end. */
  private static List<Word> words(String drl) {
    List<Word> words = new ArrayList<>();
    int line = 1;
    for (Matcher word = WORD.matcher(drl); word.find(); ) {
      if (word.group(1) == null && !word.group().equals("\n")) {
        words.add(new Word(word.group(), line));
      }
      line += (int) word.group().chars().filter(each -> each == '\n').count();
    }
    words.add(new Word("", line - 1));
    return words;
  }
}
