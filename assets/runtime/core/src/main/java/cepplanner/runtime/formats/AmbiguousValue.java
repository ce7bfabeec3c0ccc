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
    boolean isShort = day.matches("\\d\\d-\\d\\d?-\\d\\d");
    String parts = isShort ? "the day, the month or the year" : "the day or the month";
    return new AmbiguousValue(
        "ambiguous-date",
        "in dates such as %s %s may come first".formatted(Json.quote(day), parts),
        "date-order day-first",
        isShort ? "date-order year-first" : "date-order month-first");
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

  static AmbiguousValue days(String number) {
    String what = "the time " + number + " may be a spreadsheet's day number, or count seconds";
    return new AmbiguousValue("ambiguous-days", what, "time-unit days", "time-unit s");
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
