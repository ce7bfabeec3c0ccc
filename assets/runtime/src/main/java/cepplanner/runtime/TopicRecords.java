package cepplanner.runtime;

import cepplanner.runtime.live.Broker.Stored;
import cepplanner.runtime.live.Live;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The records that have been fetched from one partition, each a JSON object. */
final class TopicRecords implements Records {
  private static final long DAY = 86_400_000;
  private static final long YEAR = 365 * DAY;

  private final Live.Span span;
  private final long aheadMillis;
  private final StreamTypes types;
  private final StreamType stream;
  private final Deque<Stored> waiting = new ArrayDeque<>();
  private final CharsetDecoder utf8 = StandardCharsets.UTF_8.newDecoder();
  private boolean ended;
  private long newest;
  private boolean leapt;

  /** `newest` is the time that the first record is held against, or {@link Source#NO_TIME}. */
  TopicRecords(Live live, Live.Span span, StreamTypes types, long newest) {
    this.span = span;
    this.types = types;
    this.newest = newest;
    aheadMillis = live.aheadMillis();
    stream = span.stream() == null ? null : types.get(span.stream());
  }

  void add(List<Stored> records) {
    waiting.addAll(records);
  }

  /** Nothing more will be added. */
  void end() {
    ended = true;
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
    Stored record = waiting.poll();
    if (record == null) {
      return null;
    }
    long offset = record.offset();
    if (record.value() == null) {
      return new Broken(offset, "", "the record has no value");
    }
    String text;
    try {
      text = utf8.decode(ByteBuffer.wrap(record.value())).toString();
    } catch (CharacterCodingException e) {
      return Records.undecodable(offset, new String(record.value(), StandardCharsets.UTF_8));
    }
    Entry entry = JsonLines.entry(types, stream, offset, text, "the topic has several");
    if (entry instanceof Fields fields) {
      if (fields.stream().isReference()) {
        return span.references() && offset < span.end()
            ? entry
            : new Broken(offset, text, "reference facts are loaded only when a run is deployed");
      }
      if (fields.stream().timeField() == null
          && !fields.fields().has(TIME)
          && record.timestamp() >= 0) {
        fields.fields().put(TIME, record.timestamp());
      }
    }
    return entry;
  }

  /**
   * One wrong date would make every later event late, and end every window. In old data the wall
   * clock cannot show that, so a leap of a year counts only when the next record makes it too.
   */
  @Override
  public void admit(long time) throws BadRecord {
    long now = System.currentTimeMillis();
    if (time > now + aheadMillis) {
      throw new BadRecord(
          "its time "
              + Times.show(time)
              + " is further in the future than the setting `ahead` allows");
    }
    if (!leapt && newest != Source.NO_TIME && time > newest + YEAR && time < now - DAY) {
      leapt = true;
      throw new BadRecord(
          "its time " + Times.show(time) + " is over a year after " + Times.show(newest));
    }
    leapt = false;
    newest = Math.max(newest, time);
  }

  @Override
  public CellNumbers cells() {
    return null;
  }

  @Override
  public void close() {
    waiting.clear();
  }
}
