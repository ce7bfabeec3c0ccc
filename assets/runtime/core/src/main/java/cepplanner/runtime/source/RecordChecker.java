package cepplanner.runtime.source;

import static cepplanner.runtime.formats.ReservedKeys.CLOCK;
import static cepplanner.runtime.formats.ReservedKeys.TIME;

import cepplanner.runtime.binding.FlatRecords;
import cepplanner.runtime.binding.RecordBinding;
import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.UnfilledFields;
import cepplanner.runtime.config.ArrivalTimes;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.AmbiguousValue;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.source.RecordReader.Broken;
import cepplanner.runtime.source.RecordReader.Clock;
import cepplanner.runtime.source.RecordReader.Entry;
import cepplanner.runtime.source.RecordReader.Fields;
import cepplanner.runtime.source.RecordReader.Moved;
import cepplanner.runtime.source.RecordReader.Unparsed;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Rejected;
import java.util.Objects;

/**
 * Holds each record of one source against its class, and buffers it with its time or rejects it.
 */
final class RecordChecker {
  final TimeParser times;

  /** Whether an entry so far has had a time. */
  boolean timed;

  /** Whether it has records that the reference pass of an earlier run did not see. */
  boolean afterReferences;

  private final String name;
  private final RecordReader records;
  private final Pass pass;
  private final SourceContext context;
  private final ReorderBuffer buffer;
  private final UnfilledFields unfilled;

  RecordChecker(
      String name, RecordReader records, Pass pass, SourceContext context, ReorderBuffer buffer) {
    this.name = name;
    this.records = records;
    this.pass = pass;
    this.context = context;
    this.buffer = buffer;
    Dialect dialect = records.dialect();
    unfilled = new UnfilledFields(name, dialect.isFile(), context.metrics().warnings::add);
    long lateness = context.config().lateness();
    times = new TimeParser(dialect.zone(), () -> buffer.newest, lateness, context.assuming(name));
  }

  /** Takes one entry, or the source's end. False if there is nothing to read just now. */
  boolean checkNext() {
    Entry entry = records.next();
    if (entry instanceof Unparsed text) {
      boolean isDone = pass == Pass.EVENTS ? holdsFlat(text) : timed && !afterReferences;
      if (!isDone) {
        check(text.parser().json(text.line(), text.text()));
      }
    } else if (entry != null) {
      check(entry);
    } else if (records.ended()) {
      buffer.end();
      unfilled.report();
    }
    return entry != null || records.ended();
  }

  /** False if the record needs the whole check. */
  private boolean holdsFlat(Unparsed text) {
    StreamType stream = text.parser().implied();
    FlatRecords.Checked record =
        unfilled.isSettled(stream.shape()) && times.takesMillis(records.dialect().of(stream.name()))
            ? stream.flat().check(text.text())
            : null;
    if (record == null) {
      return false;
    }
    try {
      buffer(
          record.time(),
          admit(record.time()),
          text.line(),
          stream,
          "",
          record.json(),
          record.fact());
    } catch (BadRecord e) {
      context
          .rejections()
          .accept(new Rejected(name, text.line(), stream.name(), e.getMessage(), text.text()));
    }
    return true;
  }

  private void check(Entry entry) {
    RecordBinding binding =
        entry instanceof Fields record
            ? new RecordBinding(
                record.stream(), record.fields(), record.raw(), records.dialect(), times)
            : null;
    boolean loadedFirst = isLoadedFirst(entry, binding);
    if (loadedFirst != (pass == Pass.REFERENCE) && !afterReferences) {
      return;
    }
    try {
      if (loadedFirst && afterReferences) {
        reject(
            entry,
            "this reference stream is not \"live\", so it is loaded only when the state is new");
      } else if (entry instanceof Fields record) {
        hold(record, binding);
      } else if (entry instanceof Moved moved) {
        buffer.addWatermark(moved.time(), ReorderBuffer.NO_LINE);
      } else if (entry instanceof Clock clock) {
        long time = times.read(clock.time(), CLOCK, records.dialect(), true).millis();
        long present = admit(time);
        if (present < time) {
          buffer.addEarly(time, clock.line(), null, null, null, null, present);
        } else {
          buffer.addWatermark(time, clock.line());
        }
      } else if (entry instanceof Broken broken) {
        reject(entry, broken.reason());
      } else {
        context.metrics().skipped++;
      }
    } catch (BadRecord e) {
      reject(entry, e.getMessage());
    } catch (AmbiguousValue e) {
      if (records.dialect().isFile()) {
        throw e.at(name + ":" + entry.line());
      }
      reject(entry, e.reason());
    }
  }

  private void reject(Entry entry, String reason) {
    String stream = entry instanceof Fields record ? record.stream().name() : null;
    context.rejections().accept(new Rejected(name, entry.line(), stream, reason, entry.text()));
  }

  /** Reference facts are; those of a live stream only up to the first time in their source. */
  private boolean isLoadedFirst(Entry entry, RecordBinding binding) {
    if (!(entry instanceof Fields record)) {
      timed |= entry instanceof Clock;
      return false;
    }
    StreamType stream = record.stream();
    if (stream.isReference() && !stream.stream().live()) {
      return true;
    }
    timed = timed || stream.arrives() || record.fields().has(TIME) || binding.hasTime();
    return stream.isReference() && Objects.requireNonNullElse(records.precedesRun(), !timed);
  }

  private void hold(Fields record, RecordBinding binding) throws BadRecord {
    StreamType stream = record.stream();
    boolean deletes = binding.open();
    // What is loaded first moves no clock, but must be the fact that it would be later.
    boolean dated = pass == Pass.EVENTS || (stream.stream().live() && binding.hasTime());
    TimeParser.Time read = dated ? binding.takeTime(() -> arrival(stream, record.line())) : null;
    boolean movesClock = read != null && pass == Pass.EVENTS;
    long time = movesClock ? read.millis() : buffer.newest;
    byte[] json = deletes ? Event.DELETION : binding.encode(time);
    Object fact = deletes ? null : binding.fact();
    String key = binding.key();
    long present = movesClock ? admit(time) : time;
    if (!movesClock && pass == Pass.EVENTS && !deletes && !stream.isReference()) {
      context.metrics().untimed++;
    }
    if (!deletes && record.raw() == null) {
      unfilled.note(binding.choice(), stream, fact);
    }
    buffer(time, present, record.line(), stream, key, json, fact);
  }

  private void buffer(
      long time, long present, long line, StreamType stream, String key, byte[] json, Object fact) {
    buffer.extra = records.extraLateness();
    if (present < time) {
      buffer.addEarly(time, line, stream.name(), key, json, fact, present);
    } else {
      buffer.add(time, line, stream.name(), key, json, fact);
    }
  }

  private long admit(long time) throws BadRecord {
    long present = records.admit(time);
    times.accept(time);
    return present;
  }

  /** When a record without a time of its own came, or null. */
  private Long arrival(StreamType stream, long line) throws BadRecord {
    Long arrival = records.arrival();
    ArrivalTimes noted = context.config().arrivals();
    return arrival == null && stream.arrives() && noted != null
        ? Long.valueOf(noted.of(name, line))
        : arrival;
  }
}
