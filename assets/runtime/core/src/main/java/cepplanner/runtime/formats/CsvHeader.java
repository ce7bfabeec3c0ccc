package cepplanner.runtime.formats;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds columns by name: exactly if it can, else apart from case, spacing and a trailing unit. */
public final class CsvHeader {
  private static final Pattern SPACING = Pattern.compile("[\\h\\v_-]");
  private static final Pattern UNIT = Pattern.compile("(\\[[^\\[]*]|\\([^(]*\\))\\h*$");

  private final List<String> titles;
  private final String place;
  private final List<Map<String, List<Integer>>> indexes = new ArrayList<>();
  private final Set<Integer> used = new HashSet<>();

  public CsvHeader(List<String> titles, String place) {
    this.titles = titles;
    this.place = place;
    index(title -> title);
    index(CsvHeader::loose);
    index(title -> loose(withoutUnit(title)));
  }

  private void index(UnaryOperator<String> form) {
    Map<String, List<Integer>> index = new LinkedHashMap<>();
    for (int i = 0; i < titles.size(); i++) {
      index.computeIfAbsent(form.apply(titles.get(i)), key -> new ArrayList<>()).add(i);
    }
    indexes.add(index);
  }

  public static String loose(String name) {
    String composed = Normalizer.normalize(name, Normalizer.Form.NFC);
    return SPACING.matcher(composed).replaceAll("").toLowerCase(Locale.ROOT);
  }

  private static String withoutUnit(String name) {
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
    for (String name : names) {
      int column = find(name);
      if (column >= 0) {
        return column;
      }
    }
    return -1;
  }

  /** Of several names for one thing, one that is written exactly comes first. */
  public int findBest(List<String> names) {
    List<String> exact = names.stream().filter(indexes.get(0)::containsKey).toList();
    return findFirst(exact.isEmpty() ? names : exact);
  }

  /** For a class that takes any key. */
  public List<Integer> takeOthers(Set<Integer> taken) {
    List<Integer> others =
        IntStream.range(0, size())
            .filter(i -> !taken.contains(i) && !title(i).isEmpty() && !title(i).startsWith("@"))
            .boxed()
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
    return IntStream.range(0, size())
        .filter(i -> !used.contains(i) && !title(i).isEmpty())
        .boxed()
        .toList();
  }
}
