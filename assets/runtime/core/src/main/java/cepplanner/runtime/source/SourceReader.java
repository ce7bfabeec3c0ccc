package cepplanner.runtime.source;

import cepplanner.runtime.binding.RecordBinding;
import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.binding.UnfilledFields;
import cepplanner.runtime.config.ArrivalTimes;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.AmbiguousValue;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Rejected;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Watermark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** One pass over one source: checks its records, reorders them within the lateness, stamps them. */
public final class SourceReader implements AutoCloseable {
  /** The stamp of a source that has given no time yet, in a run whose start is not known yet. */
  public static final long NO_TIME = Long.MIN_VALUE + 1;

  private static final long NO_LINE = -1;

  /** Reference facts may stand anywhere in a file but are loaded first, which takes two passes. */
  public enum Pass {
    REFERENCE,
    EVENTS
  }

  /** What all sources of a reader share. */
  public record Context(
      StreamTypes types,
      RunConfig settings,
      TaskMetrics counts,
      Consumer<Rejected> rejections,
      Consumer<String> notes) {
    public static Context of(Job job, TaskMetrics counts, Consumer<Rejected> rejections) {
      StreamTypes types = new StreamTypes(job.bundle());
      return new Context(types, job.settings(), counts, rejections, note -> {});
    }

    /** For a look at records that will be read again. */
    Context muted() {
      return new Context(types, settings, new TaskMetrics(), rejected -> {}, notes);
    }

    Consumer<String> assuming(String source) {
      return what -> counts.assumed.add(source + ": " + what);
    }
  }

  /** A checked record, or without a stream a heartbeat, that waits for earlier ones. */
  private record Held(
      long time, long arrival, long line, String stream, String key, byte[] json, Object fact) {}

  private final String name;
  private final Pass pass;
  private final Context context;
  private final RecordReader records;
  private final Dialect dialect;
  private final TimeParser times;
  private final UnfilledFields unfilled;
  private final PriorityQueue<Held> held =
      new PriorityQueue<>(Comparator.comparingLong(Held::time).thenComparingLong(Held::arrival));
  private long stamp;
  private long newest;
  private long releasedUpTo = Long.MIN_VALUE;
  private long arrivals;
  private long position;

  /** Whether an entry so far has had a time. */
  private boolean timed;

  /** Whether it has records that the reference pass of an earlier run did not see. */
  private boolean afterReferences;

  private Held last;

  public SourceReader(String name, RecordReader records, Pass pass, long start, Context context) {
    this.name = name;
    this.records = records;
    this.pass = pass;
    this.context = context;
    stamp = start;
    newest = start;
    dialect = records.dialect(context.settings().notation());
    unfilled = new UnfilledFields(name, dialect.isFile(), context.counts().warnings::add);
    times =
        new TimeParser(
            start,
            dialect.zone(),
            this::newest,
            context.settings().lateness(),
            context.assuming(name));
  }

  public static SourceReader of(EventFile file, Pass pass, long start, Context context) {
    try {
      RecordReader records =
          file.open(
              context.types(), context.settings(), context.notes(), context.assuming(file.name()));
      return new SourceReader(file.name(), records, pass, start, context);
    } catch (IOException e) {
      throw RunFailure.io("read", file.path(), e);
    }
  }

  /** With `unread`, the last message counts as still to come. */
  SourceOffset cursor(boolean unread) {
    List<Held> waiting = new ArrayList<>(held);
    if (unread) {
      waiting.add(last);
    }
    return new SourceOffset(
        ((RecordReader.Resumable) records).place(),
        stamp,
        newest,
        releasedUpTo,
        arrivals,
        position - (unread && last.stream() != null ? 1 : 0),
        timed,
        releasedUpTo == Long.MAX_VALUE,
        times.latest,
        times.passedMidnight,
        waiting.stream()
            .map(
                each ->
                    new SourceOffset.Held(
                        each.time(),
                        each.arrival(),
                        each.line(),
                        each.stream(),
                        each.key(),
                        each.json()))
            .toList());
  }

  /** Call it before the first message. A file may be new, or have grown since it ended. */
  void resume(Input.Start start) {
    SourceOffset cursor = start.cursors().get(name);
    if (cursor != null) {
      seek(cursor);
    }
    if (start.resumes() && (cursor == null || cursor.ended())) {
      stamp = Math.max(stamp, start.stamp());
      newest = Math.max(newest, stamp);
      times.latest = Math.max(times.latest, stamp);
      afterReferences = true;
      timed = true;
    }
  }

  private void seek(SourceOffset cursor) {
    try {
      ((RecordReader.Resumable) records).seek(cursor.place());
    } catch (IOException e) {
      throw RunFailure.io("read", name, e);
    }
    stamp = cursor.stamp();
    newest = cursor.newest();
    releasedUpTo = cursor.ended() ? Long.MIN_VALUE : cursor.releasedUpTo();
    arrivals = cursor.arrivals();
    position = cursor.position();
    timed = cursor.timed();
    times.latest = cursor.latest();
    times.passedMidnight = cursor.passedMidnight();
    cursor.held().forEach(this::holdAgain);
  }

  /** After a handover, its stream may be gone. */
  private void holdAgain(SourceOffset.Held stored) {
    StreamType stream = stored.stream() == null ? null : context.types().get(stored.stream());
    try {
      Object fact =
          stream == null || stored.json().length == 0 ? null : stream.newFact(stored.json());
      held.add(
          new Held(
              stored.time(),
              stored.arrival(),
              stored.line(),
              stream == null ? null : stream.name(),
              stored.key(),
              stored.json(),
              fact));
    } catch (BadRecord e) {
      throw new RunFailure(
          "state",
          "a waiting record no longer fits its class: " + e.getMessage(),
          name + ":" + stored.line(),
          null);
    }
  }

  String name() {
    return name;
  }

  /** The largest time so far. */
  long newest() {
    return newest;
  }

  /** Moves time on for a source that is quiet. Unlike "@clock", that measures no rates. */
  public void moveTo(long time) {
    holdClock(time, NO_LINE);
  }

  private void holdClock(long time, long line) {
    held.add(new Held(time, arrivals++, line, null, null, null, null));
    newest = Math.max(newest, time);
    releasedUpTo = Math.max(releasedUpTo, time);
  }

  /** The next event or heartbeat; null at the end, or while a topic has no more. */
  public Stamped next() {
    while (held.isEmpty() || held.peek().time() > releasedUpTo) {
      if (releasedUpTo == Long.MAX_VALUE || !readEntry()) {
        return null;
      }
    }
    Held next = held.poll();
    last = next;
    stamp = Math.max(stamp, next.time());
    if (pass == Pass.EVENTS && next.line() != NO_LINE) {
      context.counts().saw(stamp);
    }
    if (next.stream() == null) {
      return new Watermark(stamp);
    }
    TaskMetrics.increment(context.counts().events, next.stream());
    boolean late = pass == Pass.EVENTS && next.time() < stamp;
    if (late) {
      TaskMetrics.increment(context.counts().late, next.stream());
    }
    long stamped = pass == Pass.EVENTS ? stamp : Event.REFERENCE;
    return new Event(
        stamped,
        name,
        position++,
        next.line(),
        next.stream(),
        next.key(),
        late,
        next.json(),
        next.fact(),
        null);
  }

  /** False if there is nothing to read just now. */
  private boolean readEntry() {
    RecordReader.Entry entry;
    try {
      entry = records.next();
    } catch (IOException e) {
      throw RunFailure.io("read", name, e);
    }
    if (entry != null) {
      take(entry);
    } else if (records.ended()) {
      releasedUpTo = Long.MAX_VALUE;
      unfilled.report();
    }
    return entry != null || records.ended();
  }

  private void take(RecordReader.Entry entry) {
    StreamType stream = entry instanceof RecordReader.Fields record ? record.stream() : null;
    RecordBinding binding =
        entry instanceof RecordReader.Fields record
            ? new RecordBinding(record, dialect, times)
            : null;
    boolean loadedFirst = isLoadedFirst(entry, binding);
    if (loadedFirst != (pass == Pass.REFERENCE) && !afterReferences) {
      return;
    }
    try {
      if (loadedFirst && afterReferences) {
        throw new BadRecord(
            "this reference stream is not \"live\", so it is loaded only when the state is new");
      } else if (entry instanceof RecordReader.Moved moved) {
        moveTo(moved.time());
      } else if (entry instanceof RecordReader.Fields record) {
        hold(record, binding);
      } else if (entry instanceof RecordReader.Clock clock) {
        long time = times.read(clock.time(), RecordReader.CLOCK, dialect, true).millis();
        admit(time);
        holdClock(time, clock.line());
      } else if (entry instanceof RecordReader.Broken broken) {
        throw new BadRecord(broken.reason());
      } else {
        context.counts().skipped++;
      }
    } catch (BadRecord e) {
      reject(entry, stream, e.getMessage());
    } catch (AmbiguousValue e) {
      if (dialect.isFile()) {
        throw e.at(name + ":" + entry.line());
      }
      reject(entry, stream, e.reason());
    }
  }

  private void reject(RecordReader.Entry entry, StreamType stream, String reason) {
    String of = stream == null ? null : stream.name();
    context.rejections().accept(new Rejected(name, entry.line(), of, reason, entry.text()));
  }

  /** Reference facts are; those of a live stream only up to the first time in their source. */
  private boolean isLoadedFirst(RecordReader.Entry entry, RecordBinding binding) {
    if (!(entry instanceof RecordReader.Fields record)) {
      timed |= entry instanceof RecordReader.Clock;
      return false;
    }
    StreamType stream = record.stream();
    if (stream.isReference() && !stream.stream().live()) {
      return true;
    }
    timed =
        timed || stream.arrives() || record.fields().has(RecordReader.TIME) || binding.hasTime();
    return stream.isReference() && Objects.requireNonNullElse(records.precedesRun(), !timed);
  }

  private void hold(RecordReader.Fields record, RecordBinding binding) throws BadRecord {
    StreamType stream = record.stream();
    boolean deletes = binding.open();
    // What is loaded first moves no clock, but must be the fact that it would be later.
    boolean dated = pass == Pass.EVENTS || (stream.stream().live() && binding.hasTime());
    TimeParser.Time read = dated ? binding.takeTime(() -> arrival(stream, record.line())) : null;
    Long given = read == null || pass != Pass.EVENTS ? null : read.millis();
    long time = given == null ? newest : given;
    byte[] json = deletes ? Event.DELETION : binding.encode(time);
    Object fact = deletes ? null : binding.fact();
    String key = binding.key();
    if (given != null) {
      admit(given);
    } else if (pass == Pass.EVENTS && !deletes && !stream.isReference()) {
      context.counts().untimed++;
    }
    if (!deletes && record.raw() == null) {
      unfilled.note(binding.choice(), stream, fact);
    }
    held.add(new Held(time, arrivals++, record.line(), stream.name(), key, json, fact));
    newest = Math.max(newest, time);
    boolean waits = newest != NO_TIME && pass == Pass.EVENTS;
    releasedUpTo = Math.max(releasedUpTo, newest - (waits ? context.settings().lateness() : 0));
  }

  private void admit(long time) throws BadRecord {
    records.admit(time);
    times.accept(time);
  }

  /** When a record without a time of its own came, or null. */
  private Long arrival(StreamType stream, long line) throws BadRecord {
    Long arrival = records.arrival();
    ArrivalTimes noted = context.settings().arrivals();
    return arrival == null && stream.arrives() && noted != null
        ? Long.valueOf(noted.of(name, line))
        : arrival;
  }

  @Override
  public void close() {
    try {
      records.close();
    } catch (IOException e) {
      throw RunFailure.io("close", name, e);
    }
  }
}
