package cepplanner.runtime.formats;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds columns by name: exactly if it can, else apart from case, spacing and a trailing unit. */
public final class CsvHeader {
  private static final Pattern SPACING = Pattern.compile("[\\h\\v_-]");
  private static final Pattern UNIT = Pattern.compile("(\\[[^\\[]*]|\\([^(]*\\))\\h*$");

  private final List<String> titles;
  private final String place;
  private final List<Map<String, List<Integer>>> indexes;
  private final Set<Integer> used = new HashSet<>();

  public CsvHeader(List<String> titles, String place) {
    this.titles = titles;
    this.place = place;
    indexes =
        List.of(index(title -> title), index(CsvHeader::loose), index(t -> loose(withoutUnit(t))));
  }

  private Map<String, List<Integer>> index(UnaryOperator<String> form) {
    return columns().collect(Collectors.groupingBy(column -> form.apply(title(column))));
  }

  private Stream<Integer> columns() {
    return IntStream.range(0, size()).boxed();
  }

  public static String loose(String name) {
    String composed = Normalizer.normalize(name, Normalizer.Form.NFC);
    return SPACING.matcher(composed).replaceAll("").toLowerCase(Locale.ROOT);
  }

  public static String withoutUnit(String name) {
    return UNIT.matcher(name).replaceFirst("");
  }

  /** A unit's letters and digits, which survive when a degree sign is badly encoded. */
  private static String ascii(String name) {
    return loose(name).replaceAll("[^\\p{ASCII}]", "");
  }

  /** The column of that name, or -1. */
  public int find(String name) {
    List<Integer> found = indexes.get(0).get(name);
    for (int i = 1; i < indexes.size() && found == null; i++) {
      found = indexes.get(i).get(loose(name));
    }
    if (found == null) {
      // The name has a unit itself: another unit in the title would mean other numbers.
      found =
          indexes.get(2).getOrDefault(loose(withoutUnit(name)), List.of()).stream()
              .filter(i -> ascii(title(i)).equals(ascii(name)) || !UNIT.matcher(title(i)).find())
              .toList();
    }
    if (found.size() > 1) {
      throw new RunFailure(
          "events",
          "the columns %s and %s could both be %s"
              .formatted(show(found.get(0)), show(found.get(1)), Json.quote(name)),
          place,
          "rename one, or give the stream's whole title as its \"column\" in data.json");
    }
    used.addAll(found);
    return found.isEmpty() ? -1 : found.get(0);
  }

  /** The column of the first of these names that has one, or -1. */
  public int findFirst(List<String> names) {
    return names.stream().mapToInt(this::find).filter(column -> column >= 0).findFirst().orElse(-1);
  }

  /** Of several names for one thing, one that is written exactly comes first. */
  public int findBest(List<String> names) {
    List<String> exact = names.stream().filter(indexes.get(0)::containsKey).toList();
    return findFirst(exact.isEmpty() ? names : exact);
  }

  /** For a class that takes any key. */
  public List<Integer> takeOthers(Set<Integer> taken) {
    List<Integer> others =
        columns()
            .filter(i -> !taken.contains(i) && !title(i).isEmpty() && !title(i).startsWith("@"))
            .toList();
    used.addAll(others);
    return others;
  }

  private String show(int column) {
    return (column + 1) + " " + Json.quote(title(column));
  }

  public String title(int column) {
    return titles.get(column);
  }

  public int size() {
    return titles.size();
  }

  /** The columns with a title that nobody asked for. */
  public List<Integer> unused() {
    return columns().filter(i -> !used.contains(i) && !title(i).isEmpty()).toList();
  }
}
