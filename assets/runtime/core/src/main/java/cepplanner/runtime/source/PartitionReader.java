package cepplanner.runtime.source;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.WallClockLog;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The records that have been fetched from one partition. */
public final class PartitionReader implements RecordReader.Resumable {
  private static final long DAY = 86_400_000;
  private static final long YEAR = 365 * DAY;

  private final LiveConfig.Span span;
  private final long aheadMillis;
  private final StreamTypes types;
  private final StreamType stream;
  private final StreamType decoded;
  private final Deque<Stored> waiting = new ArrayDeque<>();
  private final Charset charset;
  private boolean ended;
  private long newest;
  private boolean leapt;
  private Stored last;

  /** Null for a look at records that moves no clock. */
  private final WallClockLog log;

  /** Of the next record, as far as is known; and the first whose recorded move is still to come. */
  private long offset;

  private long unmoved;

  /**
   * `newest` is the time that the first record is held against, or {@link SourceReader#NO_TIME}.
   */
  public PartitionReader(
      LiveConfig live,
      LiveConfig.Span span,
      SourceReader.Context context,
      long newest,
      WallClockLog log) {
    charset = Encodings.charset(context.settings().notation().encoding());
    this.log = log;
    offset = span.from();
    unmoved = offset;
    this.span = span;
    types = context.types();
    this.newest = newest;
    aheadMillis = live.aheadMillis();
    List<StreamType> carried = span.streams().stream().map(types::get).toList();
    stream = carried.size() == 1 ? carried.get(0) : null;
    decoded =
        carried.stream().filter(each -> each.stream().decoder() != null).findFirst().orElse(null);
  }

  public void add(List<Stored> records) {
    waiting.addAll(records);
  }

  /** Nothing more will be added. */
  void end() {
    ended = true;
  }

  /** There is no record before this offset, as after a transaction. Says whether that is news. */
  boolean skipTo(long end) {
    boolean news = waiting.isEmpty() && end > offset;
    offset = news ? end : offset;
    return news;
  }

  int waiting() {
    return waiting.size();
  }

  @Override
  public boolean ended() {
    return ended;
  }

  @Override
  public Entry next() {
    long upTo = waiting.isEmpty() ? offset : waiting.peek().offset();
    if (log != null && upTo >= unmoved) {
      Long time = log.moved(span.partition().name(), unmoved, upTo);
      unmoved = upTo + 1;
      if (time != null) {
        return new Moved(upTo, "", time);
      }
    }
    Stored record = waiting.poll();
    if (record == null) {
      return null;
    }
    last = record;
    offset = record.offset() + 1;
    Entry entry =
        record.value() == null ? tombstone(record) : entry(record.offset(), record.value());
    if (entry instanceof Fields fields
        && fields.stream().isReference()
        && !fields.stream().stream().live()
        && !precedesRun()) {
      String why =
          "this reference stream is not \"live\", so it is loaded only when a run is deployed";
      return new Broken(record.offset(), entry.text(), why);
    }
    return entry;
  }

  private Entry entry(long offset, byte[] value) {
    if (decoded != null && decoded.decoder().takesBytes()) {
      return decoded.decoder().entry(types, decoded, offset, value);
    }
    String text = Encodings.decode(value, charset);
    if (!Encodings.fits(text, charset)) {
      return RecordReader.undecodable(offset, text);
    }
    return decoded != null
        ? decoded.decoder().entry(types, decoded, offset, text.getBytes(StandardCharsets.UTF_8))
        : JsonLinesReader.entry(types, stream, offset, text, "the topic has several");
  }

  /** On a topic with several streams, the key is a JSON object with "@stream". */
  private Entry tombstone(Stored record) {
    if (record.key() == null) {
      return new Broken(record.offset(), "", "the record has neither a value nor a key");
    }
    String key = Encodings.decode(record.key(), charset);
    if (!Encodings.fits(key, charset)) {
      return RecordReader.undecodable(record.offset(), key);
    }
    Entry entry =
        stream == null
            ? JsonLinesReader.entry(
                types, null, record.offset(), key, "the tombstone's topic has several")
            : new Fields(record.offset(), key, stream, stream.keyFields(key), null);
    if (entry instanceof Fields fields) {
      fields.fields().put(DELETE, true);
    }
    return entry;
  }

  @Override
  public SourceOffset.Place place() {
    return new SourceOffset.Place(offset, 0, newest, leapt);
  }

  @Override
  public void seek(SourceOffset.Place place) {
    offset = place.offset();
    unmoved = offset;
    newest = place.admitted();
    leapt = place.leapt();
  }

  @Override
  public Long arrival() {
    return last.timestamp() < 0 ? null : last.timestamp();
  }

  @Override
  public Boolean precedesRun() {
    return last.offset() < span.end();
  }

  /**
   * One wrong date would make every later event late, and end every window. In old data the wall
   * clock cannot show that, so a leap of a year counts only when the next record makes it too.
   */
  @Override
  public void admit(long time) throws BadRecord {
    long now = System.currentTimeMillis();
    boolean leaps = newest != SourceReader.NO_TIME && time > newest + YEAR;
    if (log != null) {
      now =
          log.wall(span.partition().name(), last.offset(), now, leaps || time > now + aheadMillis);
    }
    if (time > now + aheadMillis) {
      throw new BadRecord(
          "its time "
              + TimeParser.show(time)
              + " is further in the future than the setting `ahead` allows");
    }
    if (!leapt && leaps && time < now - DAY) {
      leapt = true;
      throw new BadRecord(
          "its time " + TimeParser.show(time) + " is over a year after " + TimeParser.show(newest));
    }
    leapt = false;
    newest = Math.max(newest, time);
  }

  @Override
  public void close() {
    waiting.clear();
  }
}
