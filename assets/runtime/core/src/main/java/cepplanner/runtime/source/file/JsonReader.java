package cepplanner.runtime.source.file;

import static cepplanner.runtime.formats.ReservedKeys.TIME;
import static org.apache.commons.collections4.ListUtils.emptyIfNull;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.formats.CsvHeader;
import cepplanner.runtime.formats.LineReader;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest.Columns;
import cepplanner.runtime.source.RecordParser;
import cepplanner.runtime.source.RecordReader.Entry;
import cepplanner.runtime.source.RecordReader.Fields;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a file with a JSON object on each line. */
final class JsonReader {
  private static final Pattern COMMENT = Pattern.compile("(?s)\\s*(//.*|/\\*(?>.*?\\*/)\\s*)");

  private final LineReader text;
  private final RecordParser parser;

  /** The keys with the time and with its day; null where the stream's own field is all there is. */
  private String timeKey;

  private String dayKey;

  /** `stream` is that of the file, or null. */
  JsonReader(LineReader text, StreamType stream, StreamTypes types) {
    this.text = text;
    parser = new RecordParser(types, stream, "the file fits no stream by its name or its keys");
    Entry first =
        text.head().stream()
            .filter(line -> !isBlank(line))
            .findFirst()
            .map(line -> parser.json(1, line))
            .orElse(null);
    if (first instanceof Fields record && !record.stream().isReference()) {
      findTime(record, types.columns());
    }
  }

  /** Those of the records in the first lines. */
  static List<String> keys(LineReader text) {
    return text.head().stream().flatMap(JsonReader::keys).distinct().toList();
  }

  private static Stream<String> keys(String line) {
    try {
      return Json.line(line).propertyStream().map(Map.Entry::getKey);
    } catch (JsonProcessingException | NumberFormatException broken) {
      return Stream.empty();
    }
  }

  private static boolean isBlank(String line) {
    return !line.startsWith("{") && (line.isBlank() || COMMENT.matcher(line).matches());
  }

  private void findTime(Fields first, Columns named) {
    List<String> keys = first.fields().propertyStream().map(Map.Entry::getKey).toList();
    List<String> cells = first.fields().valueStream().map(JsonNode::asText).toList();
    if (named.time() == null && cells.stream().noneMatch(TimeColumns::isOfDay)) {
      return;
    }
    CsvHeader header = new CsvHeader(keys, text.name());
    int stated = header.findFirst(emptyIfNull(named.time()));
    int time = stated < 0 ? header.find(TIME) : stated;
    time = time < 0 ? CsvLayout.ownTimeColumn(header, first.stream()) : time;
    if (time >= 0 && TimeColumns.isOfDay(cells.get(time))) {
      new TimeColumns(header, cells, time).check(named, true, text.name());
      int day = TimeColumns.date(header, named);
      dayKey = day < 0 ? null : keys.get(day);
    }
    timeKey = stated >= 0 || dayKey != null ? keys.get(time) : null;
  }

  /** Null at the end. */
  Entry next() {
    String line = text.nextUnless(JsonReader::isBlank);
    if (line == null || timeKey == null) {
      return line == null ? null : parser.lazyJson(text.number(), line);
    }
    Entry entry = parser.json(text.number(), line);
    if (entry instanceof Fields record && record.fields().hasNonNull(timeKey)) {
      ObjectNode fields = record.fields();
      String time = fields.get(timeKey).asText();
      boolean joins = dayKey != null && fields.hasNonNull(dayKey) && TimeColumns.isOfDay(time);
      // A field that can hold a time of day as it is keeps it.
      Class<?> held = record.stream().timePath() == null ? null : record.stream().timePath().type();
      if (joins && held != String.class && held != LocalTime.class && isOwn(record.stream())) {
        fields.remove(timeKey);
      }
      fields.put(TIME, joins ? fields.get(dayKey).asText() + " " + time : time);
    }
    return entry;
  }

  private boolean isOwn(StreamType stream) {
    return stream.timePath() != null
        && CsvHeader.loose(timeKey).equals(CsvHeader.loose(stream.timePath().key()));
  }
}
