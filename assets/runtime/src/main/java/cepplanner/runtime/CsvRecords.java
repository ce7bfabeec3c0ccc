package cepplanner.runtime;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads a CSV file, finding its delimiter and its header below any title lines. */
final class CsvRecords implements Records {
  private static final String DELIMITERS = ",;\t|";
  private static final int TITLE_LINES = 30;

  private record Start(
      int skipped, char delimiter, List<String> titles, CsvHeader header, CsvLayout layout) {}

  private final EventFile file;
  private final Start start;
  private final CellNumbers numbers;
  private final CSVFormat format;
  private final CSVParser parser;
  private final Iterator<CSVRecord> rows;
  private final Deque<Entry> ready = new ArrayDeque<>();

  CsvRecords(
      EventFile file,
      String sample,
      StreamTypes types,
      CellNumbers.Mark mark,
      Consumer<String> notes)
      throws IOException {
    this.file = file;
    List<String> lines = sample.lines().toList();
    start = findHeader(lines, types);
    format = format(start.delimiter());
    List<String> firstCells = new ArrayList<>();
    for (String line : lines.subList(start.skipped(), Math.min(lines.size(), 500))) {
      firstCells.addAll(split(line, start.delimiter()));
    }
    numbers = new CellNumbers(mark, start.delimiter(), firstCells);
    note(notes);
    BufferedReader text = file.text();
    for (int i = 0; i < start.skipped(); i++) {
      text.readLine();
    }
    parser = format.parse(text);
    rows = parser.iterator();
    rows.next();
  }

  private void note(Consumer<String> notes) {
    if (start.skipped() > 0) {
      notes.accept(file.name() + ": the header is on line " + (start.skipped() + 1));
    }
    List<String> unfilled = start.layout().unfilled();
    if (!unfilled.isEmpty()) {
      notes.accept(file.name() + ": no column holds " + String.join(", ", unfilled));
    }
    String unused =
        start.header().unused().stream()
            .map(column -> Json.quote(start.header().title(column)))
            .collect(Collectors.joining(", "));
    if (!unused.isEmpty()) {
      notes.accept(file.name() + ": no stream reads the columns " + Json.shorten(unused, 400));
    }
  }

  /** The line and delimiter under which the most titles mean something. */
  private Start findHeader(List<String> lines, StreamTypes types) {
    StreamType stream = file.stream(types);
    Start best = null;
    long mostKnown = 0;
    for (int skipped = 0; skipped < Math.min(lines.size(), TITLE_LINES); skipped++) {
      // A title may span lines inside its quotes.
      int end = Math.min(lines.size(), skipped + TITLE_LINES);
      String rest = String.join("\n", lines.subList(skipped, end));
      for (char delimiter : DELIMITERS.toCharArray()) {
        List<String> titles = split(rest, delimiter);
        CsvHeader header = new CsvHeader(titles, file.name() + ":" + (skipped + 1));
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
    String streams =
        types.all().stream().map(t -> Json.quote(t.name())).collect(Collectors.joining(", "));
    return stream != null
        ? new RunFailure(
            "events",
            "no header names a field of the stream " + Json.quote(stream.name()),
            file.name() + ":1",
            "start the file with a row of titles: " + String.join(",", stream.fieldPaths()))
        : new RunFailure(
            "events",
            "no header has both a time column and a column for a stream",
            file.name() + ":1",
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
      return parser.stream().findFirst().map(CsvRecords::cellsOf).orElse(List.of());
    } catch (IOException | UncheckedIOException otherDelimiter) {
      return List.of();
    }
  }

  private static List<String> cellsOf(CSVRecord row) {
    return row.stream().map(cell -> cell.replace('\uFEFF', ' ').strip()).toList();
  }

  @Override
  public Entry next() throws IOException {
    while (ready.isEmpty()) {
      long line = start.skipped() + parser.getCurrentLineNumber() + 1;
      try {
        if (!rows.hasNext()) {
          return null;
        }
        read(line, rows.next());
      } catch (UncheckedIOException e) {
        if (!(e.getCause() instanceof CSVException)) {
          throw e.getCause();
        }
        // After a stray quote, nobody can tell where the next record starts.
        throw new RunFailure(
            "events",
            "a quoted cell does not end where it should",
            file.name() + ":" + line,
            "close the quote before the next delimiter, and write a quote inside a cell twice");
      }
    }
    return ready.poll();
  }

  private void read(long line, CSVRecord row) {
    List<String> cells = cellsOf(row);
    int filled = cells.size();
    while (filled > 0 && cells.get(filled - 1).isEmpty()) {
      filled--;
    }
    if (filled == 0 || cells.equals(start.titles())) {
      return;
    }
    String text = format.format((Object[]) row.values());
    int width = start.header().size();
    if (text.contains(EventFile.UNDECODABLE)) {
      ready.add(Records.undecodable(line, text));
    } else if (cells.size() < width || filled > width) {
      String reason = "the row has " + cells.size() + " cells, and the header " + width;
      ready.add(new Broken(line, text, reason));
    } else {
      ready.addAll(start.layout().entries(line, text, cells));
    }
  }

  @Override
  public CellNumbers cells() {
    return numbers;
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
