package cepplanner.runtime.source.file;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.LineReader;
import cepplanner.runtime.source.RecordReader;
import cepplanner.runtime.store.SourceOffset;
import java.util.function.Supplier;

/** A file's records with a count, so that a later run can pass over those that have been read. */
final class FileRecordReader implements RecordReader {
  private final LineReader text;
  private final Supplier<Entry> entries;
  private final Dialect dialect;

  /** Only a run with state needs the count and the checksum. */
  private final boolean counts;

  private long count;
  private long check;

  FileRecordReader(LineReader text, Supplier<Entry> entries, Dialect dialect, boolean counts) {
    this.text = text;
    this.entries = entries;
    this.dialect = dialect;
    this.counts = counts;
  }

  @Override
  public Entry next() {
    Entry entry = entries.get();
    if (entry != null && counts) {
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
  public void seek(SourceOffset.Place place) {
    boolean more = true;
    // Stored state may have counted a line that is not text among its rejected records.
    text.setLenient(true);
    while (more && count < place.offset()) {
      more = next() != null;
    }
    text.setLenient(false);
    if (count != place.offset() || check != place.check()) {
      throw new RunFailure(
          "state",
          "this file does not begin with the %s records that an earlier run has read from it"
              .formatted(place.offset()),
          text.name(),
          "name the --encoding that it was read in; and a file may only grow, so give new events"
              + " a new name, or use an empty --state folder");
    }
  }

  @Override
  public Dialect dialect() {
    return dialect;
  }

  @Override
  public void close() {
    text.close();
  }
}
