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
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Compares two detections.jsonl, or two outputs.jsonl, as multisets, apart from the machine. */
public final class Comparison {
  private static final int SHOWN = 10;
  private static final Pattern MACHINE = Pattern.compile(",\"machine\":\"(?:[^\"\\\\]|\\\\.)*+\"");
  private static final Pattern NUMBER = Pattern.compile("-?\\d[\\d.E+-]*+");

  /** `output` is empty for a detection. */
  private record Moment(long time, String rule, String output) {
    static final Comparator<Moment> ORDER =
        Comparator.comparingLong(Moment::time)
            .thenComparing(Moment::rule)
            .thenComparing(Moment::output);

    Moment(JsonNode line) {
      this(line.path("time").asLong(), line.path("rule").asText(), line.path("output").asText());
    }
  }

  private final IgnoredFields ignored;
  private final List<String> first = new ArrayList<>();
  private final Set<String> fields = new TreeSet<>();
  private long differences;

  Comparison(IgnoredFields ignored) {
    this.ignored = ignored;
  }

  /** Of the detections and outputs in two runs' folders. */
  public static Comparison ofRuns(
      Manifest manifest, Path reference, Path split, IgnoredFields ignored) {
    Comparison comparison = new Comparison(ignored);
    comparison.add(
        reference.resolve(ResultFiles.DETECTIONS), split.resolve(ResultFiles.DETECTIONS));
    if (Outputs.exist(manifest)) {
      comparison.add(reference.resolve(ResultFiles.OUTPUTS), split.resolve(ResultFiles.OUTPUTS));
    }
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

  void add(Path reference, Path split) {
    Map<Moment, Unpaired<JsonNode>> groups = new TreeMap<>(Moment.ORDER);
    try {
      for (Map.Entry<String, Integer> surplus : unmatched(reference, split).entrySet()) {
        JsonNode line = Json.MAPPER.readTree(surplus.getKey());
        Unpaired<JsonNode> group =
            groups.computeIfAbsent(
                new Moment(line), key -> new Unpaired<>(new ArrayList<>(), new ArrayList<>()));
        List<JsonNode> side = surplus.getValue() > 0 ? group.left() : group.right();
        side.addAll(Collections.nCopies(Math.abs(surplus.getValue()), line));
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
  private void compare(Moment moment, Unpaired<JsonNode> all) {
    long before = differences;
    Unpaired<JsonNode> rest =
        new Unpaired<>(sorted(all.left()), sorted(all.right()))
            .pair(Comparison::text, (one, other) -> true)
            .pair(line -> NUMBER.matcher(text(line)).replaceAll(""), Comparison::areAlike)
            .pair(
                Comparison::id,
                (one, other) -> {
                  differs(moment, one, other);
                  return true;
                });
    rest.left().forEach(line -> found("only in one engine: " + shown(line)));
    rest.right().forEach(line -> found("only in the plan:   " + shown(line)));
    if (differences == before && !ids(all.left()).equals(ids(all.right()))) {
      String example = shown(all.left().get(0));
      found("the plan gives other ids, " + ids(all.right()).get(0) + " for: " + example);
    }
  }

  private static boolean areAlike(JsonNode one, JsonNode other) {
    return ResultFields.areAlike(ResultFields.of(one), ResultFields.of(other));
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
      String field = each.field().isEmpty() ? "a value" : "`" + each.field() + "`";
      parts.add(
          "%s is %s in one engine and %s in the plan"
              .formatted(field, value(each.reference()), value(each.split())));
    }
    String output = moment.output().isEmpty() ? "" : "output " + moment.output() + " of ";
    String where =
        "rule %s at time %d, id %s: "
            .formatted(Json.quote(moment.rule()), moment.time(), id(reference));
    found(output + where + Json.shorten(String.join("; ", parts), 600));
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
