package cepplanner.runtime.formats;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;

/** A value with two readings. It stops a run on files; on a topic, its record is rejected. */
public final class AmbiguousValue extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String code;

  /** The two settings that settle it, each with its value after a space. */
  private final String one;

  private final String other;

  private AmbiguousValue(String code, String what, String one, String other) {
    super(what, null, false, false);
    this.code = code;
    this.one = one;
    this.other = other;
  }

  static AmbiguousValue number(String cell) {
    String what = "in " + Json.quote(cell) + " the mark may set off decimals or thousands";
    return new AmbiguousValue("ambiguous-number", what, "decimal-mark point", "decimal-mark comma");
  }

  static AmbiguousValue date(String day) {
    String what = "in dates such as " + Json.quote(day) + " the day or the month may come first";
    return new AmbiguousValue(
        "ambiguous-date", what, "date-order day-first", "date-order month-first");
  }

  static AmbiguousValue digits(String number) {
    String what = "the time " + number + " may be a date or a count";
    return new AmbiguousValue("ambiguous-digits", what, "date-order year-first", "time-unit ms");
  }

  static AmbiguousValue time(String number) {
    String what = "the time " + number + " has decimals, and nothing says what it counts";
    return new AmbiguousValue("ambiguous-time", what, "time-unit s", "time-unit ms");
  }

  static AmbiguousValue seconds(String number) {
    String what = "the first time, " + number + ", may count milliseconds or epoch seconds";
    return new AmbiguousValue("ambiguous-time", what, "time-unit s", "time-unit ms");
  }

  public RunFailure at(String place) {
    String help = "say which with --" + one + " or --" + other;
    return new RunFailure(code, getMessage(), place, help, this);
  }

  public String reason() {
    return "%s; set %s or %s"
        .formatted(getMessage(), one.replace(' ', '='), other.replace(' ', '='));
  }
}
