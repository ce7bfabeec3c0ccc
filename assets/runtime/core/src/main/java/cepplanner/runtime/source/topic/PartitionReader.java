package cepplanner.runtime.source.topic;

import static cepplanner.runtime.formats.TimeParser.NO_TIME;

import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.RecordReader;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.transport.Message.Stamped;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The records that have been fetched from one partition. */
public final class PartitionReader implements RecordReader {
  private static final long DAY = 86_400_000;
  private static final long YEAR = 365 * DAY;

  /** Clocks that are kept in step may differ by this much. */
  private static final long SKEW_MILLIS = 500;

  private final Span span;
  private final long aheadMillis;
  private final SourceContext context;
  private final Dialect dialect;

  private final TopicParser parser;
  private final Deque<Stored> waiting = new ArrayDeque<>();
  private boolean ended;
  private long newest;
  private boolean leapt;
  private Stored last;

  /** Null for a look at records that moves no clock. */
  final WallClockLog.Source log;

  /** Of the next record, as far as is known; and the first whose recorded move is still to come. */
  private long offset;

  private long unmoved;

  /** Records from this offset on wait until the broker has said of which topic they are. */
  long confirmed = Long.MAX_VALUE;

  /** A hash of the id of the topic that its offsets are of, or 0. */
  long topic;

  /** `newest` is the time that the first record is held against, or {@link TimeParser#NO_TIME}. */
  public PartitionReader(
      LiveConfig live, Span span, SourceContext context, long newest, WallClockLog.Source log) {
    this.log = log;
    offset = span.from();
    unmoved = offset;
    this.span = span;
    this.context = context;
    dialect = Dialect.ofTopic(context.config().notation());
    this.newest = newest;
    aheadMillis = live.aheadMillis();
    Charset charset = Encodings.charset(context.config().notation().encoding());
    parser = new TopicParser(span.partition().topic(), span.streams(), context.types(), charset);
  }

  /** The stamps of some records, found without counting or rejecting any. */
  static List<Long> stamps(
      LiveConfig live, Span span, List<Stored> stored, long start, SourceContext context) {
    var muted = SourceContext.muted(context.types(), context.config(), context.clock());
    PartitionReader records = new PartitionReader(live, span, muted, start, null);
    records.add(stored);
    records.end();
    List<Long> stamps = new ArrayList<>();
    try (SourceReader source = new SourceReader("", records, Pass.EVENTS, start, muted)) {
      for (Stamped next; (next = source.next()) != null; ) {
        if (next.stamp() != NO_TIME) {
          // The end has released those from the future too.
          stamps.add(Math.min(next.stamp(), source.newest()));
        }
      }
    }
    return stamps;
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

  /** Whether a record can be read now. */
  boolean isReady() {
    return !waiting.isEmpty() && waiting.peek().offset() < confirmed;
  }

  void dropUnconfirmed() {
    waiting.removeIf(record -> record.offset() >= confirmed);
  }

  /** The offset after all that it has been given. */
  long fetched() {
    return waiting.isEmpty() ? offset : waiting.getLast().offset() + 1;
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
    long upTo = isReady() ? waiting.peek().offset() : offset;
    if (log != null && upTo >= unmoved) {
      Long time = log.moved(unmoved, upTo);
      unmoved = upTo + 1;
      if (time != null) {
        return new Moved(upTo, "", time);
      }
    }
    if (!isReady()) {
      return null;
    }
    Stored record = waiting.remove();
    last = record;
    offset = record.offset() + 1;
    Entry entry = parser.parse(record);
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

  @Override
  public SourceOffset.Place place() {
    return new SourceOffset.Place(offset, topic, newest, leapt);
  }

  @Override
  public void seek(SourceOffset.Place place) {
    offset = place.offset();
    unmoved = offset;
    newest = place.admitted();
    leapt = place.leapt();
  }

  @Override
  public Dialect dialect() {
    return dialect;
  }

  @Override
  public long extraLateness() {
    return log == null ? 0 : log.extraLateness(last.offset());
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
  public long admit(long time) throws BadRecord {
    long now = context.clock().millis();
    boolean leaps = newest != NO_TIME && time > newest + YEAR;
    if (log != null) {
      long skew = Math.min(SKEW_MILLIS, aheadMillis);
      now = log.wall(last.offset(), now, wall -> leaps || time > wall + skew);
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
    // In a backlog only Kafka's timestamp shows a fast clock. One far off is of something else.
    long sent = last.timestamp();
    long present = sent >= 0 && time - sent <= aheadMillis ? Math.min(sent, now) : now;
    return time > present + SKEW_MILLIS ? present : time;
  }

  @Override
  public void close() {
    waiting.clear();
  }
}
