package cepplanner.runtime.source.file;

import static cepplanner.runtime.formats.CsvHeader.loose;
import static cepplanner.runtime.formats.CsvHeader.withoutUnit;
import static cepplanner.runtime.formats.ReservedKeys.STREAM;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the stream of a file that is not named after one, by its columns. */
final class StreamGuess {
  /**
   * @param matched the fields that have a column, apart from the time
   * @param hint the length of the stream's name, if the file's name has that in it; else 0
   */
  private record Fit(StreamType stream, Set<String> matched, int hint) {}

  private StreamGuess() {}

  /**
   * `rows` are those that may be the header, and `mayBeWide` says whether a column can be a
   * stream's. Several streams are given if they fit alike.
   */
  static List<StreamType> of(
      StreamTypes types, String stem, List<List<String>> rows, boolean mayBeWide) {
    List<StreamType> readable =
        types.all().stream().filter(each -> each.stream().decoder() == null).toList();
    List<StreamType> best = List.of();
    long bestScore = 0;
    for (List<String> row : rows) {
      Set<String> titles =
          row.stream()
              .map(title -> loose(withoutUnit(title).replaceFirst("(?s)\\..*", "")))
              .collect(Collectors.toSet());
      if (titles.contains(STREAM)) {
        return List.of();
      }
      List<Fit> fits = readable.stream().flatMap(each -> fit(each, titles, loose(stem))).toList();
      int most = fits.stream().mapToInt(fit -> fit.matched().size()).max().orElse(0);
      List<Fit> near = fits.stream().filter(fit -> 2 * fit.matched().size() >= most).toList();
      int hint = near.stream().mapToInt(Fit::hint).max().orElse(0);
      long wide = readable.stream().filter(each -> mayBeWide && hasColumn(each, titles)).count();
      long score = most + Integer.signum(hint);
      if (score > Math.max(wide, bestScore)) {
        Stream<Fit> chosen =
            hint > 0
                ? near.stream().filter(fit -> fit.hint() == hint)
                : fits.stream().filter(fit -> fits.stream().noneMatch(more -> covers(more, fit)));
        best = chosen.map(Fit::stream).toList();
        bestScore = score;
      }
    }
    return best;
  }

  private static boolean covers(Fit more, Fit fit) {
    return more.matched().size() > fit.matched().size()
        && more.matched().containsAll(fit.matched());
  }

  private static boolean hasColumn(StreamType stream, Set<String> titles) {
    return Stream.of(stream.stream().column(), stream.name())
        .filter(Objects::nonNull)
        .anyMatch(name -> titles.contains(loose(withoutUnit(name))));
  }

  private static Stream<Fit> fit(StreamType stream, Set<String> titles, String stem) {
    String time = stream.timePath() == null ? null : stream.timePath().key();
    List<List<String>> fields =
        stream.fieldPaths().entrySet().stream()
            .filter(field -> !field.getKey().contains(".") && !field.getKey().equals(time))
            .map(Map.Entry::getValue)
            .toList();
    Set<String> matched =
        fields.stream()
            .flatMap(
                names -> names.stream().map(name -> loose(name)).filter(titles::contains).limit(1))
            .collect(Collectors.toSet());
    int hint = stem.contains(loose(stream.name())) ? loose(stream.name()).length() : 0;
    boolean fits = 2 * matched.size() > fields.size() || (hint > 0 && !matched.isEmpty());
    return fits ? Stream.of(new Fit(stream, matched, hint)) : Stream.empty();
  }
}
