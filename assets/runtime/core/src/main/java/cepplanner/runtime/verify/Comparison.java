package cepplanner.runtime.verify;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.session.Outputs;
import cepplanner.runtime.task.ResultFiles;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Compares two detections.jsonl, or two outputs.jsonl, as multisets, apart from the machine. */
public final class Comparison {
  private static final int SHOWN = 10;
  private static final Pattern MACHINE = Pattern.compile(",\"machine\":\"(?:[^\"\\\\]|\\\\.)*+\"");
  private static final Pattern NUMBER = Pattern.compile("-?\\d[\\d.E+-]*+");

  /** The lines of one rule at one time that have no exact counterpart. */
  private record Group(List<JsonNode> reference, List<JsonNode> split) {}

  /** `output` is empty for a detection. */
  private record Moment(long time, String rule, String output) {}

  private final IgnoredFields ignored;
  private final List<String> first = new ArrayList<>();
  private final Set<String> fields = new TreeSet<>();
  private long differences;

  private Comparison(IgnoredFields ignored) {
    this.ignored = ignored;
  }

  /** Of the detections and outputs in two runs' folders. */
  public static Comparison ofRuns(Manifest manifest, Path reference, Path split) {
    return ofRuns(manifest, reference, split, new IgnoredFields(List.of()));
  }

  public static Comparison ofRuns(
      Manifest manifest, Path reference, Path split, IgnoredFields ignored) {
    Comparison comparison =
        of(
            reference.resolve(ResultFiles.DETECTIONS),
            split.resolve(ResultFiles.DETECTIONS),
            ignored);
    if (Outputs.exist(manifest)) {
      comparison.add(reference.resolve(ResultFiles.OUTPUTS), split.resolve(ResultFiles.OUTPUTS));
    }
    return comparison;
  }

  static Comparison of(Path reference, Path split, IgnoredFields ignored) {
    Comparison comparison = new Comparison(ignored);
    comparison.add(reference, split);
    return comparison;
  }

  /** A result that both runs have, but with other values, is one difference. */
  public long differences() {
    return differences;
  }

  /** The earliest of the differences. */
  public List<String> first() {
    return first;
  }

  /** The fields in which results that both runs have differ. */
  public Set<String> fields() {
    return fields;
  }

  private void add(Path reference, Path split) {
    Map<Moment, Group> groups =
        new TreeMap<>(
            Comparator.comparingLong(Moment::time)
                .thenComparing(Moment::rule)
                .thenComparing(Moment::output));
    try {
      for (Map.Entry<String, Integer> left : unmatched(reference, split).entrySet()) {
        JsonNode line = Json.MAPPER.readTree(left.getKey());
        Moment moment =
            new Moment(
                line.path("time").asLong(),
                line.path("rule").asText(),
                line.path("output").asText());
        Group group =
            groups.computeIfAbsent(moment, key -> new Group(new ArrayList<>(), new ArrayList<>()));
        for (int i = 0; i < Math.abs(left.getValue()); i++) {
          (left.getValue() > 0 ? group.reference() : group.split()).add(line);
        }
      }
    } catch (IOException e) {
      throw RunFailure.io("compare", reference + " and " + split, e);
    }
    groups.forEach(this::compare);
  }

  /** Both files are roughly in time order, so reading them side by side keeps little in memory. */
  private Map<String, Integer> unmatched(Path reference, Path split) throws IOException {
    Map<String, Integer> surplus = new HashMap<>();
    try (BufferedReader one = Files.newBufferedReader(reference);
        BufferedReader other = Files.newBufferedReader(split)) {
      boolean more = true;
      while (more) {
        more = count(one.readLine(), 1, surplus) | count(other.readLine(), -1, surplus);
      }
    }
    return surplus;
  }

  private boolean count(String line, int side, Map<String, Integer> surplus) throws IOException {
    if (line == null) {
      return false;
    }
    String text = MACHINE.matcher(line).replaceFirst("");
    if (!ignored.isEmpty()) {
      JsonNode json = Json.MAPPER.readTree(text);
      ResultFields.strip(json, ignored);
      text = json.toString();
    }
    surplus.merge(text, side, (a, b) -> a + b == 0 ? null : a + b);
    return true;
  }

  /**
   * Ids and facts are matched apart: firings that differ only in derived facts share their ids out
   * in firing order, which for a rule without side effects may vary with the plan.
   */
  private void compare(Moment moment, Group all) {
    long before = differences;
    Group left = pair(all, Comparison::text, (one, other) -> true);
    BiPredicate<JsonNode, JsonNode> alike =
        (one, other) -> ResultFields.areAlike(ResultFields.of(one), ResultFields.of(other));
    left = pair(left, line -> NUMBER.matcher(text(line)).replaceAll(""), alike);
    left =
        pair(
            left,
            Comparison::id,
            (one, other) -> {
              differs(moment, one, other);
              return true;
            });
    left.reference().forEach(line -> found("only in one engine: " + shown(line)));
    left.split().forEach(line -> found("only in the plan:   " + shown(line)));
    if (differences == before && !ids(all.reference()).equals(ids(all.split()))) {
      String example = shown(all.reference().get(0));
      found("the plan gives other ids, " + ids(all.split()).get(0) + " for: " + example);
    }
  }

  /** Offers `take` lines of the two runs that have the same key, and gives those left over. */
  private static Group pair(
      Group lines, Function<JsonNode, String> key, BiPredicate<JsonNode, JsonNode> take) {
    Map<String, List<JsonNode>> open = new LinkedHashMap<>();
    for (JsonNode line : sorted(lines.split())) {
      open.computeIfAbsent(key.apply(line), unknown -> new LinkedList<>()).add(line);
    }
    List<JsonNode> missing = new ArrayList<>();
    for (JsonNode line : sorted(lines.reference())) {
      Iterator<JsonNode> candidates = open.getOrDefault(key.apply(line), List.of()).iterator();
      boolean taken = false;
      while (!taken && candidates.hasNext()) {
        taken = take.test(line, candidates.next());
      }
      if (taken) {
        candidates.remove();
      } else {
        missing.add(line);
      }
    }
    return new Group(missing, open.values().stream().flatMap(List::stream).toList());
  }

  /** So that a line's twin is among the first that it is tried with. */
  private static List<JsonNode> sorted(List<JsonNode> lines) {
    return lines.stream()
        .map(line -> Map.entry(text(line), line))
        .sorted(Map.Entry.comparingByKey())
        .map(Map.Entry::getValue)
        .toList();
  }

  private void differs(Moment moment, JsonNode reference, JsonNode split) {
    List<String> parts = new ArrayList<>();
    for (var each : ResultFields.differences(ResultFields.of(reference), ResultFields.of(split))) {
      if (!each.field().isEmpty()) {
        fields.add(each.field());
      }
      parts.add(
          "%s is %s in one engine and %s in the plan"
              .formatted(
                  each.field().isEmpty() ? "a value" : "`" + each.field() + "`",
                  value(each.reference()),
                  value(each.split())));
    }
    found(
        "%srule %s at time %d, id %s: %s"
            .formatted(
                moment.output().isEmpty() ? "" : "output " + moment.output() + " of ",
                Json.quote(moment.rule()),
                moment.time(),
                id(reference),
                Json.shorten(String.join("; ", parts), 600)));
  }

  private void found(String difference) {
    if (differences++ < SHOWN) {
      first.add(difference);
    }
  }

  private static String value(JsonNode value) {
    return value.isMissingNode() ? "absent" : Json.shorten(value.toString(), 120);
  }

  private static String shown(JsonNode line) {
    return Json.shorten(line.toString(), 600);
  }

  private static String text(JsonNode line) {
    return ResultFields.of(line).toString();
  }

  private static String id(JsonNode line) {
    return line.path("id").asText();
  }

  private static List<String> ids(List<JsonNode> lines) {
    return lines.stream().map(Comparison::id).sorted().toList();
  }
}
