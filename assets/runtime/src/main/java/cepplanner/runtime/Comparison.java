package cepplanner.runtime;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Compares two detections.jsonl, or two outputs.jsonl, as multisets, apart from the machine.
 *
 * @param first the earliest of the differences
 */
record Comparison(long differences, List<String> first) {
  private static final int SHOWN = 10;
  private static final double TOLERANCE = 1e-9;
  private static final Pattern MACHINE = Pattern.compile(",\"machine\":\"(?:[^\"\\\\]|\\\\.)*+\"");

  /** The detections of one rule at one time that have no exact counterpart. */
  private record Group(List<ObjectNode> reference, List<ObjectNode> split) {}

  private record Moment(long time, String rule) {}

  /** Of the detections and outputs in two runs' folders. */
  static Comparison ofRuns(Manifest manifest, Path reference, Path split) {
    Comparison detections =
        of(reference.resolve(Results.DETECTIONS), split.resolve(Results.DETECTIONS));
    if (!Outputs.exist(manifest)) {
      return detections;
    }
    Comparison outputs = of(reference.resolve(Results.OUTPUTS), split.resolve(Results.OUTPUTS));
    return new Comparison(
        detections.differences() + outputs.differences(),
        Stream.concat(detections.first().stream(), outputs.first().stream()).limit(SHOWN).toList());
  }

  static Comparison of(Path reference, Path split) {
    Map<Moment, Group> groups =
        new TreeMap<>(Comparator.comparingLong(Moment::time).thenComparing(Moment::rule));
    try {
      for (Map.Entry<String, Integer> left : unmatched(reference, split).entrySet()) {
        ObjectNode detection = (ObjectNode) Json.MAPPER.readTree(left.getKey());
        Moment moment =
            new Moment(detection.path("time").asLong(), detection.path("rule").asText());
        Group group =
            groups.computeIfAbsent(moment, key -> new Group(new ArrayList<>(), new ArrayList<>()));
        for (int i = 0; i < Math.abs(left.getValue()); i++) {
          (left.getValue() > 0 ? group.reference() : group.split()).add(detection);
        }
      }
    } catch (IOException e) {
      throw RunFailure.io("compare", reference + " and " + split, e);
    }
    long differences = 0;
    List<String> first = new ArrayList<>();
    for (Group group : groups.values()) {
      List<String> found = differences(group);
      differences += found.size();
      found.stream().limit(SHOWN - first.size()).forEach(first::add);
    }
    return new Comparison(differences, first);
  }

  /** Both files are roughly in time order, so reading them side by side keeps little in memory. */
  private static Map<String, Integer> unmatched(Path reference, Path split) throws IOException {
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

  private static boolean count(String line, int side, Map<String, Integer> surplus) {
    if (line != null) {
      surplus.merge(
          MACHINE.matcher(line).replaceFirst(""), side, (a, b) -> a + b == 0 ? null : a + b);
    }
    return line != null;
  }

  /**
   * Ids and facts are matched apart: firings that differ only in derived facts share their ids out
   * in firing order, which for a rule without side effects may vary with the plan.
   */
  private static List<String> differences(Group group) {
    Comparator<ObjectNode> byFacts = Comparator.comparing(each -> content(each).toString());
    group.reference().sort(byFacts);
    group.split().sort(byFacts);
    List<String> differences = new ArrayList<>();
    List<ObjectNode> extra = new ArrayList<>(group.split());
    for (ObjectNode expected : group.reference()) {
      if (!removeAlike(extra, expected)) {
        differences.add("only in one engine: " + Json.shorten(expected.toString(), 600));
      }
    }
    extra.forEach(
        each -> differences.add("only in the plan:   " + Json.shorten(each.toString(), 600)));
    if (differences.isEmpty() && !ids(group.reference()).equals(ids(group.split()))) {
      String example = Json.shorten(group.reference().get(0).toString(), 600);
      differences.add(
          "the plan gives other ids, " + ids(group.split()).get(0) + " for: " + example);
    }
    return differences;
  }

  private static JsonNode content(ObjectNode line) {
    return line.deepCopy().retain("facts", "output", "value");
  }

  private static List<String> ids(List<ObjectNode> detections) {
    return detections.stream().map(each -> each.path("id").asText()).sorted().toList();
  }

  private static boolean removeAlike(List<ObjectNode> candidates, ObjectNode expected) {
    for (Iterator<ObjectNode> each = candidates.iterator(); each.hasNext(); ) {
      if (content(expected).equals(Comparison::compareValues, content(each.next()))) {
        each.remove();
        return true;
      }
    }
    return false;
  }

  private static int compareValues(JsonNode a, JsonNode b) {
    if (a.isFloatingPointNumber() && b.isFloatingPointNumber()) {
      return areClose(a.doubleValue(), b.doubleValue()) ? 0 : 1;
    }
    return a.equals(b) ? 0 : 1;
  }

  static boolean areClose(double a, double b) {
    return Math.abs(a - b) <= TOLERANCE * Math.max(1, Math.max(Math.abs(a), Math.abs(b)));
  }
}
