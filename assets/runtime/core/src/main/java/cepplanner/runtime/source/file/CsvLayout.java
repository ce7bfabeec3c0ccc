package cepplanner.runtime.source.file;

import static cepplanner.runtime.formats.ReservedKeys.DELETE;
import static cepplanner.runtime.formats.ReservedKeys.STREAM;
import static cepplanner.runtime.formats.ReservedKeys.TIME;
import static org.apache.commons.collections4.ListUtils.emptyIfNull;
import static org.apache.commons.collections4.ListUtils.union;

import cepplanner.runtime.binding.FieldPath;
import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.formats.CsvHeader;
import cepplanner.runtime.formats.DateParser;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest.Columns;
import cepplanner.runtime.source.RecordReader.Broken;
import cepplanner.runtime.source.RecordReader.Entry;
import cepplanner.runtime.source.RecordReader.Fields;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Which cells of a CSV row make which records: one record a row, or one a cell in a wide file. */
final class CsvLayout {
  private static final List<String> TIME_TITLES =
      List.of(TIME, "time", "timestamp", "datetime", "ts", "date");

  /** A stream's fields by column. In a wide file there is a record only if `value` is filled. */
  private record Mapping(StreamType stream, int value, Map<String, Integer> columns) {}

  private final Columns named;
  private final int streamColumn;

  /** Where a logger writes the day beside the time of day. */
  private final int dateColumn;

  private final List<Mapping> mappings = new ArrayList<>();
  private final Map<String, Mapping> byStream = new HashMap<>();

  /** `fileStream` is the stream that the file is named after, or null. */
  CsvLayout(CsvHeader header, StreamType fileStream, StreamTypes types) {
    streamColumn = header.find(STREAM);
    named = types.columns();
    dateColumn = TimeColumns.date(header, named);
    if (streamColumn >= 0) {
      types.all().forEach(type -> byStream.put(type.name(), perRow(header, type)));
    } else if (fileStream != null) {
      Mapping mapping = perRow(header, fileStream);
      if (!mapping.columns().isEmpty()) {
        mappings.add(mapping);
      }
    } else {
      types.all().forEach(type -> addWide(header, type));
      mappings.sort(Comparator.comparingInt(Mapping::value));
    }
  }

  /** Whether the row was a header at all, and not a title above it. */
  boolean fits() {
    return streamColumn >= 0 || !mappings.isEmpty();
  }

  /** By stream, the unit in the title of its time column, where there is one. */
  Map<String, Notation.Unit> timeUnits(CsvHeader header) {
    Map<String, Notation.Unit> units = new HashMap<>();
    for (Mapping each : streamColumn < 0 ? mappings : byStream.values()) {
      Integer column =
          each.columns().getOrDefault(TIME, each.columns().get(timeKey(each.stream())));
      if (column != null) {
        units.put(each.stream().name(), Notation.Unit.inTitle(header.title(column)));
      }
    }
    return units;
  }

  private Mapping perRow(CsvHeader header, StreamType type) {
    Map<String, Integer> columns = fieldColumns(header, type);
    Set<String> paths = type.fieldPaths().keySet();
    if (paths.contains("value") && !columns.containsKey("value")) {
      put(columns, "value", ownColumn(header, type));
    }
    // The keys of a map are no fields of a class.
    for (int column : header.unused()) {
      String title = header.title(column);
      if (title.contains(".") && paths.contains(title.substring(0, title.lastIndexOf('.')))) {
        put(columns, title, header.find(title));
      }
    }
    if (!type.isReference() && !type.arrives() && !columns.containsKey(timeKey(type))) {
      boolean guess = timeKey(type) != null || !columns.isEmpty();
      put(columns, TIME, guess ? timeColumn(header, type) : -1);
    } else {
      put(columns, TIME, statedTimeColumn(header));
    }
    if (type.shape().isOpen() && !columns.isEmpty()) {
      Set<Integer> taken = new HashSet<>();
      columns.forEach((path, column) -> taken.add(path.equals(TIME) ? -1 : column));
      header.takeOthers(taken).forEach(column -> columns.putIfAbsent(header.title(column), column));
    }
    return new Mapping(type, -1, columns);
  }

  private void addWide(CsvHeader header, StreamType type) {
    int value = ownColumn(header, type);
    int time = value < 0 ? -1 : timeColumn(header, type);
    if (time >= 0) {
      Map<String, Integer> columns = fieldColumns(header, type);
      columns.put(TIME, time);
      columns.put(valueField(type, columns, value), value);
      mappings.add(new Mapping(type, value, columns));
    }
  }

  /** `value`, or else the one field that no other column fills. */
  private static String valueField(StreamType type, Map<String, Integer> columns, int value) {
    List<String> open =
        type.fieldPaths().keySet().stream()
            .filter(path -> !path.equals(timeKey(type)))
            .filter(path -> columns.getOrDefault(path, value) == value)
            .toList();
    return open.size() == 1 ? open.get(0) : "value";
  }

  private static int ownColumn(CsvHeader header, StreamType type) {
    String column = Objects.requireNonNullElse(type.stream().column(), type.name());
    return header.findFirst(List.of(column, type.name()));
  }

  private int timeColumn(CsvHeader header, StreamType type) {
    int stated = header.findFirst(emptyIfNull(named.time()));
    int own = stated < 0 ? ownTimeColumn(header, type) : stated;
    return own >= 0 ? own : header.findFirst(union(TIME_TITLES, emptyIfNull(named.date())));
  }

  private int statedTimeColumn(CsvHeader header) {
    return header.findFirst(union(List.of(TIME), emptyIfNull(named.time())));
  }

  /** That of the stream's time field, or -1. */
  static int ownTimeColumn(CsvHeader header, StreamType type) {
    return timeKey(type) == null ? -1 : column(header, type, timeKey(type));
  }

  /** `cells` has the first value of each column. */
  void checkTimes(CsvHeader header, List<String> cells, String place) {
    Mapping first = streamColumn < 0 ? mappings.get(0) : byStream.get(cells.get(streamColumn));
    if (first != null && !first.stream().isReference() && !first.stream().arrives()) {
      FieldPath field = first.stream().timePath();
      Map<String, Integer> columns = first.columns();
      int time = columns.getOrDefault(TIME, columns.getOrDefault(timeKey(first.stream()), -1));
      boolean isOwn = field == null || !field.isInClass() || columns.containsKey(field.key());
      new TimeColumns(header, cells, time).check(named, isOwn, place);
    }
  }

  private static Map<String, Integer> fieldColumns(CsvHeader header, StreamType type) {
    List<String> paths = new ArrayList<>(type.fieldPaths().keySet());
    paths.add(timeKey(type));
    type.keyOf(type.shape()).forEach(path -> paths.add(path.key()));
    paths.add(DELETE);
    Map<String, Integer> columns = new LinkedHashMap<>();
    paths.stream().filter(Objects::nonNull).forEach(p -> put(columns, p, column(header, type, p)));
    return columns;
  }

  private static int column(CsvHeader header, StreamType type, String path) {
    return header.findBest(type.fieldPaths().getOrDefault(path, List.of(path)));
  }

  /** Null if the stream has no time field. */
  private static String timeKey(StreamType type) {
    return type.timePath() == null ? null : type.timePath().key();
  }

  private static void put(Map<String, Integer> columns, String path, int column) {
    if (column >= 0) {
      columns.put(path, column);
    }
  }

  List<Entry> entries(long line, String text, List<String> cells) {
    if (streamColumn >= 0) {
      Mapping mapping = byStream.get(cells.get(streamColumn));
      return List.of(
          mapping == null
              ? Broken.unknownStream(line, text, cells.get(streamColumn))
              : fields(line, text, cells, mapping));
    }
    List<Entry> entries = new ArrayList<>();
    for (Mapping mapping : mappings) {
      if (mapping.value() < 0 || !cells.get(mapping.value()).isEmpty()) {
        entries.add(fields(line, text, cells, mapping));
      }
    }
    return entries;
  }

  private Entry fields(long line, String text, List<String> cells, Mapping mapping) {
    ObjectNode fields = Json.MAPPER.createObjectNode();
    for (Map.Entry<String, Integer> column : mapping.columns().entrySet()) {
      String path = column.getKey();
      String cell = cells.get(column.getValue());
      boolean time = path.equals(TIME) || path.equals(timeKey(mapping.stream()));
      if (time && dateColumn >= 0 && DateParser.timeOfDay(cell) != null) {
        cell = cells.get(dateColumn) + " " + cell;
      }
      if (!cell.isEmpty()) {
        fields.put(path, cell);
      }
    }
    return new Fields(line, text, mapping.stream(), fields, null);
  }

  /** The fields of a file's one stream that have no column, and so are always null. */
  List<String> unfilled() {
    if (mappings.size() != 1 || mappings.get(0).value() >= 0) {
      return List.of();
    }
    Mapping only = mappings.get(0);
    return only.stream().fieldPaths().keySet().stream()
        .filter(path -> !path.contains(".") && !path.equals(timeKey(only.stream())))
        .filter(
            path ->
                only.columns().keySet().stream().noneMatch(c -> (c + ".").startsWith(path + ".")))
        .toList();
  }
}
