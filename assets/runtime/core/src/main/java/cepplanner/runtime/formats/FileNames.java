package cepplanner.runtime.formats;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of files that have been rotated and packed, such as `access.log.2.gz`. */
public final class FileNames {
  /** The current name, and a number or a date. */
  private static final Pattern ROTATED = Pattern.compile("(?s)(.*\\..*[^\\d._-])[._-]([\\d._-]*+)");

  /** Unlike the name of a partition, which has its number after a hyphen. */
  private static final Pattern COUNTED = Pattern.compile("(?s).*\\.\\d{1,4}");

  private static final int DATE_DIGITS = 8;
  private static final Map<String, String> SORTED = new ConcurrentHashMap<>();

  private FileNames() {}

  public static boolean endsIn(String name, String ending) {
    return name.toLowerCase(Locale.ROOT).endsWith(ending);
  }

  private static String unpacked(String name) {
    return endsIn(name, ".gz") ? name.substring(0, name.length() - ".gz".length()) : name;
  }

  /** The name that a file had while it was written. */
  public static String current(String name) {
    Matcher rotated = ROTATED.matcher(unpacked(name));
    return rotated.matches() ? rotated.group(1) : unpacked(name);
  }

  /** By name, but that of the files that one was rotated into, the oldest comes first. */
  public static int compare(String one, String other) {
    return one.equals(other) ? 0 : sortKey(one).compareTo(sortKey(other));
  }

  private static String sortKey(String name) {
    String known = SORTED.get(name);
    if (known != null) {
      return known;
    }
    return SORTED.computeIfAbsent(
        name,
        own -> {
          Matcher rotated = ROTATED.matcher(unpacked(own));
          String suffix = rotated.matches() ? rotated.group(2) : "";
          if (suffix.matches("\\d{1,4}") && COUNTED.matcher(unpacked(own)).matches()) {
            return rotated.group(1) + "\0" + (99_999 - Integer.parseInt(suffix)) + own;
          }
          boolean isDated = suffix.length() >= DATE_DIGITS;
          return isDated ? rotated.group(1) + "\0" + own : own + "\1";
        });
  }
}
