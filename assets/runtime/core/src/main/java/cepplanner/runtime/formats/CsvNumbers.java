package cepplanner.runtime.formats;

import cepplanner.runtime.formats.Notation.Mark;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;

/** How one CSV file writes numbers. Where 1,234 could mean two things, the run stops. */
public final class CsvNumbers {
  /** No field holds more digits, and they would take long to read. */
  private static final int LONGEST = 200;

  private static final Pattern EITHER = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern WITH_POINT = withMarks("\\.", ",");
  private static final Pattern WITH_COMMA = withMarks(",", "\\.");

  private final Mark stated;
  private final boolean pointSeen;
  private final boolean commaSeen;

  /** Learns the mark from the file's first cells. A stated one holds unless they show the other. */
  public CsvNumbers(Mark stated, char delimiter, List<String> sample) {
    boolean point = sample.stream().anyMatch(cell -> only(WITH_POINT, WITH_COMMA, signed(cell)));
    boolean comma = sample.stream().anyMatch(cell -> only(WITH_COMMA, WITH_POINT, signed(cell)));
    this.stated = stated == null || point == comma ? stated : point ? Mark.POINT : Mark.COMMA;
    pointSeen = !comma && (point || delimiter != ';') || (point && delimiter == ',');
    commaSeen = comma && !point;
  }

  private static Pattern withMarks(String decimal, String thousands) {
    String whole = "(\\d*|[1-9]\\d{0,2}([" + thousands + "'\u2019\\h]\\d{3})+)";
    return Pattern.compile("[+-]?(?=.?\\d)" + whole + "(" + decimal + "\\d*)?([eE][+-]?\\d{1,4})?");
  }

  private static String signed(String cell) {
    return cell.replace('\u2212', '-');
  }

  private static boolean only(Pattern one, Pattern other, String cell) {
    return cell.length() <= LONGEST
        && one.matcher(cell).matches()
        && !other.matcher(cell).matches();
  }

  /** The cell's number, or null if it holds none. */
  BigDecimal parse(String text) {
    if (text.length() > LONGEST) {
      return null;
    }
    String cell = signed(text);
    Mark mark = stated;
    if (mark == null && EITHER.matcher(cell).matches()) {
      boolean comma = cell.contains(",");
      if (!(comma ? commaSeen : pointSeen)) {
        throw AmbiguousValue.number(text);
      }
      mark = comma ? Mark.COMMA : Mark.POINT;
    }
    if (mark != Mark.COMMA && WITH_POINT.matcher(cell).matches()) {
      return decimal(cell, '.');
    }
    return mark != Mark.POINT && WITH_COMMA.matcher(cell).matches() ? decimal(cell, ',') : null;
  }

  private static BigDecimal decimal(String cell, char mark) {
    StringBuilder plain = new StringBuilder();
    for (char c : cell.toCharArray()) {
      if (c == mark) {
        plain.append('.');
      } else if (Character.isLetterOrDigit(c) || c == '-') {
        plain.append(c);
      }
    }
    try {
      return new BigDecimal(plain.toString());
    } catch (NumberFormatException noDigits) {
      return null;
    }
  }
}
