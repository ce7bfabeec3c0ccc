package cepplanner.runtime;

/** A value with two readings. It stops a run on files; on a topic, its record is rejected. */
final class Ambiguous extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String code;
  private final String setting;
  private final String one;
  private final String other;

  private Ambiguous(String code, String what, String setting, Enum<?> one, Enum<?> other) {
    super(what, null, false, false);
    this.code = code;
    this.setting = setting;
    this.one = Notation.word(one);
    this.other = Notation.word(other);
  }

  static Ambiguous number(String cell) {
    String what = "in " + Json.quote(cell) + " the mark may set off decimals or thousands";
    return new Ambiguous(
        "ambiguous-number", what, "decimal-mark", Notation.Mark.POINT, Notation.Mark.COMMA);
  }

  static Ambiguous date(String day) {
    return new Ambiguous(
        "ambiguous-date",
        "in dates such as " + Json.quote(day) + " the day or the month may come first",
        "date-order",
        Notation.Order.DAY_FIRST,
        Notation.Order.MONTH_FIRST);
  }

  static Ambiguous time(String number) {
    String what = "the time " + number + " has decimals, and nothing says what it counts";
    return new Ambiguous("ambiguous-time", what, "time-unit", Notation.Unit.S, Notation.Unit.MS);
  }

  RunFailure at(String place) {
    String help = "say which with --%s %s or --%1$s %s".formatted(setting, one, other);
    return new RunFailure(code, getMessage(), place, help);
  }

  String reason() {
    return "%s; set `%s` to %s or %s".formatted(getMessage(), setting, one, other);
  }
}
