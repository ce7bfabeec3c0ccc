package cepplanner.runtime.verify;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.DateParser;
import cepplanner.runtime.formats.JsonLinesFile;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.session.Outputs;
import cepplanner.runtime.task.ResultFiles;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** What the user's present application produced, to hold a run's results against as multisets. */
public final class Expectation {
  private static final List<String> OF_OUTPUTS = List.of("rule", "time", "output");

  /** In place of the rule of a line that names none. */
  public static final String NO_RULE = "";

  /** Results that are not exactly alike are compared in pairs, but only so many pairs. */
  private static final long MOST_PAIRS = 20_000_000;

  /** A result as its values by dotted path: a text, a truth value or a BigDecimal each. */
  private record Result(
      String place, String rule, JsonNode json, SortedMap<String, Object> values) {}

  private final IgnoredFields ignored;
  private final ZoneId zone;
  private final Map<String, JsonNode> lines = new LinkedHashMap<>();
  private final boolean ofDetections;

  /** Those of our own keys that the file has. */
  private final Set<String> keys = new TreeSet<>();

  private long pairs;

  public Expectation(Path file, IgnoredFields ignored, Manifest manifest) {
    this.ignored = ignored;
    zone = manifest.zone().id();
    JsonLinesFile.forEach(file, (line, json) -> lines.put(file + ":" + line, json));
    ofDetections =
        !Outputs.exist(manifest)
            || (!lines.isEmpty()
                && lines.values().stream().allMatch(each -> each.has("rule") && each.has("facts")));
    lines.forEach(
        (place, json) -> {
          if (ofDetections && !json.path("rule").isTextual()) {
            throw new RunFailure(
                "expect",
                "the project has no outputs, so each line must be a detection, with \"rule\"",
                place,
                "to compare results, list their types under \"outputs\" in data.json, or \"drain\" their list");
          }
          for (String key : ofDetections ? List.of("rule", "time", "facts") : OF_OUTPUTS) {
            if (json.has(ofDetections ? key : "@" + key)) {
              keys.add(key);
            }
          }
        });
  }

  /** Such as "12 outputs". */
  public String summary() {
    return lines.size() + (ofDetections ? " detections" : " outputs");
  }

  /** By rule, how the results of the run in this folder differ from these. */
  public SortedMap<String, List<String>> differencesFrom(Path folder) {
    List<Result> expected = new ArrayList<>();
    lines.forEach((place, json) -> expected.add(theirs(place, json)));
    List<Result> produced = new ArrayList<>();
    Path file = folder.resolve(ofDetections ? ResultFiles.DETECTIONS : ResultFiles.OUTPUTS);
    JsonLinesFile.forEach(file, (line, json) -> produced.add(ours(json)));
    Unpaired<Result> rest =
        new Unpaired<>(produced, expected)
            .pair(Result::values, (ours, theirs) -> true)
            // Once the pairs are spent, a result has a key of its own, and so no candidates.
            .pair(
                each -> pairs < MOST_PAIRS ? "" : each,
                (ours, theirs) -> pairs++ < MOST_PAIRS && differing(theirs, ours).isEmpty());
    return differences(new ArrayList<>(rest.right()), rest.left());
  }

  private Result theirs(String place, JsonNode json) {
    String rule = json.path(ofDetections ? "rule" : "@rule").asText(NO_RULE);
    JsonNode fields = json.isObject() ? json : Json.MAPPER.createObjectNode().set("@value", json);
    return result(place, rule, ofDetections ? json.<ObjectNode>deepCopy().retain(keys) : fields);
  }

  private Result ours(JsonNode line) {
    ObjectNode json = Json.MAPPER.createObjectNode();
    keys.forEach(key -> json.set(ofDetections ? key : "@" + key, line.get(key)));
    if (line.get("value") instanceof ObjectNode fields) {
      json.setAll(fields);
    } else if (!ofDetections) {
      json.set("@value", line.get("value"));
    }
    return result("at time " + line.get("time"), line.path("rule").asText(), json);
  }

  private Result result(String place, String rule, JsonNode json) {
    SortedMap<String, Object> values = new TreeMap<>();
    flatten(json, "", "", values);
    return new Result(place, rule, json, values);
  }

  /** A null is as good as no value, and a date as its epoch milliseconds. */
  private void flatten(JsonNode json, String path, String names, Map<String, Object> values) {
    if (ignored.has(names) || (ofDetections && ignored.has(names.replace(".fields.", ".")))) {
      return;
    }
    if (json.isObject()) {
      for (var field : json.properties()) {
        flatten(
            field.getValue(), path + "." + field.getKey(), names + "." + field.getKey(), values);
      }
    } else if (json.isArray()) {
      for (int index = 0; index < json.size(); index++) {
        flatten(json.get(index), path + "." + index, names, values);
      }
    } else if (json.isNumber()) {
      values.put(path, json.decimalValue().stripTrailingZeros());
    } else if (json.isTextual()) {
      String text = json.asText();
      OffsetDateTime date = text.contains(":") ? DateParser.yearFirst(text, zone) : null;
      BigDecimal millis = date == null ? null : BigDecimal.valueOf(date.toInstant().toEpochMilli());
      values.put(path, millis == null ? text : millis.stripTrailingZeros());
    } else if (json.isBoolean()) {
      values.put(path, json.asBoolean());
    }
  }

  /**
   * Pairs each result that is left with the nearest expected one, if they share half their values.
   */
  private SortedMap<String, List<String>> differences(List<Result> missing, List<Result> extra) {
    SortedMap<String, List<String>> byRule = new TreeMap<>();
    for (Result ours : extra) {
      pairs += missing.size();
      Result nearest =
          pairs > 2 * MOST_PAIRS
              ? null
              : missing.stream()
                  .min(Comparator.comparingInt(each -> differing(each, ours).size()))
                  .filter(each -> 2 * differing(each, ours).size() <= ours.values().size())
                  .orElse(null);
      missing.removeIf(each -> each == nearest);
      String unexpected = "not expected, " + ours.place() + ": " + shown(ours);
      add(byRule, ours.rule(), nearest == null ? unexpected : describe(nearest, ours));
    }
    missing.forEach(
        each -> add(byRule, each.rule(), "not produced, " + each.place() + ": " + shown(each)));
    return byRule;
  }

  private static void add(Map<String, List<String>> byRule, String rule, String difference) {
    byRule.computeIfAbsent(rule, key -> new ArrayList<>()).add(difference);
  }

  private static String shown(Result result) {
    return Json.shorten(result.json().toString(), 400);
  }

  private static List<String> differing(Result expected, Result ours) {
    Set<String> paths = new TreeSet<>(expected.values().keySet());
    paths.addAll(ours.values().keySet());
    return paths.stream()
        .filter(path -> !areAlike(expected.values().get(path), ours.values().get(path)))
        .toList();
  }

  /** Whole numbers, such as times and ids, must be equal. */
  private static boolean areAlike(Object a, Object b) {
    return a instanceof BigDecimal x
            && b instanceof BigDecimal y
            && (x.scale() > 0 || y.scale() > 0)
        ? ResultFields.areClose(x.doubleValue(), y.doubleValue())
        : Objects.equals(a, b);
  }

  private static String describe(Result expected, Result ours) {
    List<String> fields = new ArrayList<>();
    for (String path : differing(expected, ours)) {
      String unlike = text(ours.values().get(path)) + ", not " + text(expected.values().get(path));
      fields.add("`" + path.substring(1) + "` is " + unlike);
    }
    return "unlike " + expected.place() + ": " + Json.shorten(String.join("; ", fields), 400);
  }

  private static String text(Object value) {
    if (value instanceof BigDecimal number) {
      return Math.abs(number.scale()) < 30 ? number.toPlainString() : number.toString();
    }
    return value instanceof String text ? Json.quote(text) : Objects.toString(value, "absent");
  }
}
