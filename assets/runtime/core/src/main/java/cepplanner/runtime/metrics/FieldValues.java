package cepplanner.runtime.metrics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** How the fields of one stream's records are spread, in the terms and limits of `infer`. */
public final class FieldValues {
  private static final int MOST_RECORDS = 200_000;
  private static final int MOST_FIELDS = 100;
  private static final int LONGEST_VALUE = 80;
  private static final int LISTED_TEXTS = 64;
  private static final int LISTED_NUMBERS = 12;
  private static final double FREQUENT = 0.01;
  private static final int STEPS = 50;
  private static final int GROUP_STEPS = 20;
  private static final int FEWEST_IN_GROUP = 30;

  /** A text matters to a number if its groups' medians are this far from the middle, on average. */
  private static final double NOTABLE = 0.15;

  private final String timeField;

  /** By field, a Double, a String or null for each record, as far as the last that had a value. */
  private final Map<String, List<Object>> columns = new TreeMap<>();

  private int records;

  /** The time field, which may be null, is left out. */
  public FieldValues(String timeField) {
    this.timeField = timeField;
  }

  public void add(JsonNode record) {
    if (records < MOST_RECORDS) {
      add("", record);
      records++;
    }
  }

  private void add(String prefix, JsonNode object) {
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      String path = prefix + field.getKey();
      JsonNode value = field.getValue();
      if (value.isObject()) {
        add(path + ".", value);
      } else if (value.isValueNode()
          && !value.isNull()
          && !path.equals(timeField)
          && (columns.size() < MOST_FIELDS || columns.containsKey(path))) {
        List<Object> column = columns.computeIfAbsent(path, key -> new ArrayList<>());
        while (column.size() <= records) {
          column.add(null);
        }
        boolean number = value.isNumber() && Double.isFinite(value.asDouble());
        column.set(records, number ? (Object) (value.asDouble() + 0.0) : value.asText());
      }
    }
  }

  /** Adds `shares`, `distinct`, `quantiles` and `quantiles_by`. */
  public void write(ObjectNode stream) {
    Map<String, Map<String, List<Integer>>> kinds = new TreeMap<>();
    Map<String, double[]> numbers = new TreeMap<>();
    columns.forEach(
        (field, column) -> {
          Map<String, List<Integer>> rows = rowsByValue(column);
          double[] sorted = sorted(column, IntStream.range(0, column.size()));
          boolean listed = rows.size() <= (sorted.length > 0 ? LISTED_NUMBERS : LISTED_TEXTS);
          double least = listed ? 0 : Math.max(FREQUENT, 3.0 / rows.size());
          rows.forEach(
              (value, own) -> {
                double share = (double) own.size() / records;
                if (share >= least && value.length() <= LONGEST_VALUE) {
                  stream.withObjectProperty("shares").withObjectProperty(field).put(value, share);
                }
              });
          if (!listed) {
            stream.withObjectProperty("distinct").put(field, rows.size());
          }
          if (listed && sorted.length == 0) {
            kinds.put(field, rows);
          } else if (!listed && sorted.length > 0) {
            numbers.put(field, sorted);
            quantiles(sorted, STEPS, stream.withObjectProperty("quantiles").putArray(field));
          }
        });
    numbers.forEach((field, all) -> writeGroups(stream, field, all, kinds));
  }

  /** Under the one text that matters most to the number, if any does. */
  private void writeGroups(
      ObjectNode stream,
      String field,
      double[] all,
      Map<String, Map<String, List<Integer>>> kinds) {
    String best = null;
    double most = NOTABLE;
    for (String text : kinds.keySet()) {
      double weight =
          groups(field, kinds.get(text)).values().stream()
              .mapToDouble(own -> own.length * Math.abs(rank(all, own[own.length / 2]) - 0.5))
              .sum();
      if (weight / all.length >= most) {
        best = text;
        most = weight / all.length;
      }
    }
    if (best != null) {
      ObjectNode byValue = stream.withObjectProperty("quantiles_by").withObjectProperty(best);
      groups(field, kinds.get(best))
          .forEach(
              (value, own) ->
                  quantiles(own, GROUP_STEPS, byValue.withObjectProperty(value).putArray(field)));
    }
  }

  private Map<String, double[]> groups(String field, Map<String, List<Integer>> rows) {
    Map<String, double[]> groups = new TreeMap<>();
    rows.forEach(
        (value, own) ->
            groups.put(value, sorted(columns.get(field), own.stream().mapToInt(i -> i))));
    groups.values().removeIf(own -> own.length < FEWEST_IN_GROUP);
    return groups;
  }

  private static Map<String, List<Integer>> rowsByValue(List<Object> column) {
    Map<String, List<Integer>> rows = new TreeMap<>();
    for (int row = 0; row < column.size(); row++) {
      Object value = column.get(row);
      if (value != null) {
        String text =
            value instanceof Double number
                ? BigDecimal.valueOf(number).stripTrailingZeros().toPlainString()
                : value.toString();
        rows.computeIfAbsent(text, key -> new ArrayList<>()).add(row);
      }
    }
    return rows;
  }

  private static double[] sorted(List<Object> column, IntStream rows) {
    return rows.filter(row -> row < column.size() && column.get(row) instanceof Double)
        .mapToDouble(row -> (Double) column.get(row))
        .sorted()
        .toArray();
  }

  /** The share of the numbers below this one, with half of those that equal it. */
  private static double rank(double[] numbers, double value) {
    return Arrays.stream(numbers).map(each -> 1 + Math.signum(value - each)).sum()
        / (2 * numbers.length);
  }

  private static void quantiles(double[] sorted, int steps, ArrayNode values) {
    for (long step = 0; step <= steps; step++) {
      values.add(sorted[(int) Math.min(step * sorted.length / steps, sorted.length - 1)]);
    }
  }
}
