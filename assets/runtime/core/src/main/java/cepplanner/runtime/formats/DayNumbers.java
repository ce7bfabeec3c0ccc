package cepplanner.runtime.formats;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Times as a spreadsheet holds them: local days since the end of 1899, such as 45376.375. */
final class DayNumbers {
  private static final double YEAR_1970 = 25_569;
  private static final double YEAR_2000 = 36_526;
  private static final double YEAR_2100 = 73_051;
  private static final double YEAR_2200 = 109_575;

  private DayNumbers() {}

  private static double seconds(BigDecimal days) {
    return (days.doubleValue() - YEAR_1970) * 86_400;
  }

  /** Null if it is out of range. */
  static LocalDateTime read(BigDecimal days) {
    if (days.doubleValue() < YEAR_1970 || days.doubleValue() >= YEAR_2200) {
      return null;
    }
    // Fewer digits cannot hold milliseconds.
    long millis =
        days.scale() < 8 ? Math.round(seconds(days)) * 1000 : Math.round(seconds(days) * 1000);
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC);
  }

  /** Whether a file's first time is one. It is an {@link AmbiguousValue} if it only may be. */
  static boolean areShownBy(BigDecimal first) {
    double size = first.doubleValue();
    if (size < YEAR_2000 || size >= YEAR_2100 || TimeParser.isWhole(first)) {
      return false;
    }
    // Only a whole second comes so near to one.
    if (first.scale() < 7 || Math.abs(seconds(first) - Math.rint(seconds(first))) > 0.005) {
      throw AmbiguousValue.days(Double.toString(size));
    }
    return true;
  }
}
