package cepplanner.runtime.source.file;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.CsvHeader;
import cepplanner.runtime.formats.CsvNumbers;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.formats.LineReader;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.source.RecordReader.Broken;
import cepplanner.runtime.source.RecordReader.Entry;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads a CSV file, finding its delimiter and its header below any title lines. */
final class CsvReader {
  private static final String DELIMITERS = ",;\t|";
  private static final int TITLE_LINES = 30;

  private record Start(
      int skipped, char delimiter, List<String> titles, CsvHeader header, CsvLayout layout) {}

  final Dialect dialect;

  private final Start start;
  private final LineReader text;

  private final CSVFormat format;
  private final CSVParser parser;
  private final Iterator<CSVRecord> rows;
  private final Deque<Entry> ready = new ArrayDeque<>();

  /**
   * The line on which the row that is being read starts, and how much the parser has taken of it.
   */
  private long line;

  private long taken;

  /** Gives the parser a line at a time, so that a quote that is never closed cannot fill memory. */
  private final class Rows extends Reader {
    private Reader rest = new StringReader("");

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      int count = rest.read(buffer, offset, length);
      String next = count < 0 ? text.next() : null;
      if (next == null) {
        return count;
      }
      if (taken > LineReader.LONGEST) {
        throw strayQuote(null);
      }
      taken += next.length() + 1;
      rest = new StringReader(next + "\n");
      return rest.read(buffer, offset, length);
    }

    @Override
    public void close() {}
  }

  /** `stream` is that of the file, or null. */
  CsvReader(
      LineReader text,
      StreamType stream,
      StreamTypes types,
      Notation stated,
      Consumer<String> notes)
      throws IOException {

    this.text = text;
    List<String> head = text.head();
    try {
      start = findHeader(head, stream, types);
    } catch (RunFailure e) {
      // A title that was not decoded matches no field.
      text.checkHead();
      throw e;
    }
    format = format(start.delimiter());
    List<String> firstCells = new ArrayList<>();
    List<String> firstValues = new ArrayList<>(Collections.nCopies(start.header().size(), ""));
    for (String row : head.subList(start.skipped() + 1, head.size())) {
      List<String> cells = split(row, start.delimiter());
      firstCells.addAll(cells);
      for (int at = 0; at < Math.min(cells.size(), firstValues.size()); at++) {
        firstValues.set(at, firstValues.get(at).isEmpty() ? cells.get(at) : firstValues.get(at));
      }
    }
    start
        .layout()
        .checkTimes(start.header(), firstValues, text.name() + ":" + (start.skipped() + 1));
    CsvNumbers numbers = new CsvNumbers(stated.decimalMark(), start.delimiter(), firstCells);
    dialect = Dialect.ofFile(stated, text, numbers, start.layout().timeUnits(start.header()));
    note(notes);
    for (int i = 0; i < start.skipped(); i++) {
      text.next();
    }
    parser = format.parse(new Rows());
    rows = parser.iterator();
    rows.next();
  }

  /** Each of the first lines under each delimiter. */
  static List<List<String>> possibleHeaders(LineReader text) {
    return text.head().stream()
        .limit(TITLE_LINES)
        .flatMap(line -> DELIMITERS.chars().mapToObj(delimiter -> split(line, (char) delimiter)))
        .toList();
  }

  private void note(Consumer<String> notes) {
    if (start.skipped() > 0) {
      notes.accept(text.name() + ": the header is on line " + (start.skipped() + 1));
    }
    List<String> unfilled = start.layout().unfilled();
    if (!unfilled.isEmpty()) {
      notes.accept(text.name() + ": no column holds " + String.join(", ", unfilled));
    }
    String unused =
        start.header().unused().stream()
            .map(column -> Json.quote(start.header().title(column)))
            .collect(Collectors.joining(", "));
    if (!unused.isEmpty()) {
      notes.accept(text.name() + ": no stream reads the columns " + Json.shorten(unused, 400));
    }
  }

  /** The line and delimiter under which the most titles mean something. */
  private Start findHeader(List<String> lines, StreamType stream, StreamTypes types) {
    Start best = null;
    long mostKnown = 0;
    for (int skipped = 0; skipped < Math.min(lines.size(), TITLE_LINES); skipped++) {
      // A title may span lines inside its quotes.
      int end = Math.min(lines.size(), skipped + TITLE_LINES);
      String rest = String.join("\n", lines.subList(skipped, end));
      for (char delimiter : DELIMITERS.toCharArray()) {
        List<String> titles = split(rest, delimiter);
        CsvHeader header = new CsvHeader(titles, text.name() + ":" + (skipped + 1));
        CsvLayout layout;
        try {
          layout = new CsvLayout(header, stream, types);
        } catch (RunFailure twoColumns) {
          if (best == null) {
            throw twoColumns;
          }
          continue;
        }
        long known = titles.stream().filter(t -> !t.isEmpty()).count() - header.unused().size();
        if (layout.fits() && known > mostKnown) {
          mostKnown = known;
          best = new Start(skipped, delimiter, titles, header, layout);
        }
      }
      // One known word may be the title of the sheet; two are a header.
      if (mostKnown > 1) {
        break;
      }
    }
    if (best == null) {
      throw noHeader(stream, types);
    }
    return best;
  }

  private RunFailure noHeader(StreamType stream, StreamTypes types) {
    String place = text.name() + ":1";
    if (stream != null) {
      String what = "no header names a field of the stream " + Json.quote(stream.name());
      String titles = String.join(",", stream.fieldPaths().keySet());
      return new RunFailure(
          "events", what, place, "start the file with a row of titles: " + titles);
    }
    String streams =
        types.all().stream().map(t -> Json.quote(t.name())).collect(Collectors.joining(", "));
    return new RunFailure(
        "events",
        "no header has both a time column and a column for a stream",
        place,
        "title one column \"time\" and the others as streams, or name the file <stream>.csv;"
            + " the streams are "
            + Json.shorten(streams, 400));
  }

  private static CSVFormat format(char delimiter) {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(delimiter)
        .setIgnoreSurroundingSpaces(true)
        .get();
  }

  /** The cells of the first row of a text; none if it is no CSV with this delimiter. */
  private static List<String> split(String text, char delimiter) {
    try (CSVParser parser = format(delimiter).parse(new StringReader(text))) {
      return parser.stream().findFirst().map(CsvReader::cellsOf).orElse(List.of());
    } catch (IOException | UncheckedIOException otherDelimiter) {
      return List.of();
    }
  }

  private static List<String> cellsOf(CSVRecord row) {
    return row.stream().map(CsvReader::trimmed).toList();
  }

  private static String trimmed(String cell) {
    int from = 0;
    int to = cell.length();
    while (from < to && isPadding(cell.charAt(from))) {
      from++;
    }
    while (from < to && isPadding(cell.charAt(to - 1))) {
      to--;
    }
    return cell.substring(from, to);
  }

  /** Spreadsheets pad with no-break spaces too. */
  private static boolean isPadding(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\uFEFF';
  }

  /** Null at the end. */
  Entry next() {
    while (ready.isEmpty()) {
      taken = 0;
      line = start.skipped() + parser.getCurrentLineNumber() + 1;
      try {
        if (!rows.hasNext()) {
          return null;
        }
        read(rows.next());
      } catch (UncheckedIOException e) {
        throw strayQuote(e);
      }
    }
    return ready.poll();
  }

  /** After one, nobody can tell where the next record starts. */
  private RunFailure strayQuote(Throwable cause) {
    return new RunFailure(
        "events",
        "a quoted cell does not end where it should",
        text.name() + ":" + line,
        "close the quote before the next delimiter, and write a quote inside a cell twice",
        cause);
  }

  private void read(CSVRecord row) {
    List<String> cells = cellsOf(row);
    int filled = cells.size();
    while (filled > 0 && cells.get(filled - 1).isEmpty()) {
      filled--;
    }
    if (filled == 0 || cells.equals(start.titles())) {
      return;
    }
    String written = format.format((Object[]) row.values());
    int width = start.header().size();
    if (written.contains(Encodings.MISFIT)) {
      ready.add(Broken.undecodable(line, written));
    } else if (cells.size() < width || filled > width) {
      String reason = "the row has " + cells.size() + " cells, and the header " + width;
      ready.add(new Broken(line, written, reason));
    } else {
      ready.addAll(start.layout().entries(line, written, cells));
    }
  }
}
