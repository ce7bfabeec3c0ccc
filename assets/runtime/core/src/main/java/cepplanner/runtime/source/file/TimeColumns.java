package cepplanner.runtime.source.file;

import static org.apache.commons.collections4.ListUtils.emptyIfNull;
import static org.apache.commons.collections4.ListUtils.union;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.CsvHeader;
import cepplanner.runtime.formats.DateParser;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest.Columns;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Sees to it that no date or time of day in a file is passed over.
 *
 * @param cells the first value of each column
 * @param time the column that is read as the time, or -1
 */
record TimeColumns(CsvHeader header, List<String> cells, int time) {
  /** The column with the day for a time of day, or -1. */
  static int date(CsvHeader header, Columns named) {
    return isNone(named.date())
        ? -1
        : header.findFirst(union(emptyIfNull(named.date()), List.of("date")));
  }

  private static boolean isNone(List<String> titles) {
    return titles != null && titles.isEmpty();
  }

  static boolean isOfDay(String cell) {
    return DateParser.timeOfDay(cell) != null;
  }

  private static boolean isDate(String cell) {
    return cell.matches("(?s).*[-/.].*") && DateParser.isDate(cell);
  }

  /** `isOwn` says that no code of the class makes the time. */
  void check(Columns named, boolean isOwn, String place) {
    String cell = time < 0 ? null : cells.get(time);
    boolean mayDate = !isNone(named.date());
    if (cell == null && mayDate) {
      refuse("date", find(TimeColumns::isDate, false), find(TimeColumns::isOfDay, false), place);
    } else if (cell != null && isOfDay(cell) && mayDate && date(header, named) < 0) {
      refuse("date", find(TimeColumns::isDate, isOwn), time, place);
    } else if (cell != null && isDate(cell) && !cell.contains(":") && !isNone(named.time())) {
      refuse("time", time, find(TimeColumns::isOfDay, false), place);
    }
  }

  private int find(Predicate<String> test, boolean isAny) {
    List<Integer> unused = header.unused();
    return IntStream.range(0, cells.size())
        .filter(at -> at != time && (isAny || unused.contains(at)) && test.test(cells.get(at)))
        .findFirst()
        .orElse(-1);
  }

  private String title(int column) {
    return Json.quote(header.title(column));
  }

  private void refuse(String passed, int day, int ofDay, String place) {
    int column = passed.equals("date") ? day : ofDay;
    if (column < 0) {
      return;
    }
    String all =
        IntStream.range(0, cells.size()).mapToObj(this::title).collect(Collectors.joining(", "));
    String keys = "\"date\": " + title(day) + (ofDay < 0 ? "" : ", \"time\": " + title(ofDay));
    throw new RunFailure(
        "time-columns",
        "the column %s holds %ss, which are not read as the events' time; the columns are %s"
            .formatted(title(column), passed, Json.shorten(all, 400)),
        place,
        "add to data.json: \"columns\": {%s}; or, if it is something else, \"columns\": {\"%s\": []}"
            .formatted(keys, passed));
  }
}
