package cepplanner.runtime.source;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.LineReader;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.store.SourceOffset;
import java.io.IOException;

/** A file's records with a count, so that a later run can pass over those that have been read. */
final class SeekableRecords implements RecordReader.Resumable {
  private final String name;
  private final RecordReader records;
  private final LineReader text;
  private long count;
  private long check;

  SeekableRecords(String name, RecordReader records, LineReader text) {
    this.text = text;
    this.name = name;
    this.records = records;
  }

  @Override
  public Entry next() throws IOException {
    Entry entry = records.next();
    if (entry != null) {
      count++;
      check = 31 * check + entry.text().strip().hashCode();
    }
    return entry;
  }

  @Override
  public SourceOffset.Place place() {
    return new SourceOffset.Place(count, check, 0, false);
  }

  @Override
  public void seek(SourceOffset.Place place) throws IOException {
    boolean more = true;
    // Stored state may have counted a line that is not text among its rejected records.
    text.lenient = true;
    while (more && count < place.offset()) {
      more = next() != null;
    }
    text.lenient = false;
    if (count != place.offset() || check != place.check()) {
      throw new RunFailure(
          "state",
          "this file does not begin with the "
              + place.offset()
              + " records that an earlier run has read from it",
          name,
          "name the --encoding that it was read in; and a file may only grow, so give new events"
              + " a new name, or use an empty --state folder");
    }
  }

  @Override
  public Dialect dialect(Notation stated) {
    return records.dialect(stated);
  }

  @Override
  public void close() throws IOException {
    records.close();
  }
}
