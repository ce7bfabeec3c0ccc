package cepplanner.runtime.source;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.source.ReorderBuffer.Waiting;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.store.SourceOffset.Held;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Late;
import cepplanner.runtime.transport.Message.Stamped;
import cepplanner.runtime.transport.Message.Watermark;
import java.util.stream.Stream;

/** One pass over one source: stamps its checked and reordered records, and tells its offset. */
public final class SourceReader implements AutoCloseable {
  private final String name;
  private final RecordReader records;
  private final Pass pass;
  private final SourceContext context;
  private final ReorderBuffer buffer;
  private final RecordChecker checker;
  private long stamp;
  private long position;
  private Held last;

  /** `start` is {@link TimeParser#NO_TIME} in a run whose start is not known yet. */
  public SourceReader(
      String name, RecordReader records, Pass pass, long start, SourceContext context) {
    this.name = name;
    this.records = records;
    this.pass = pass;
    this.context = context;
    stamp = start;
    buffer = new ReorderBuffer(start, pass == Pass.EVENTS ? context.config().lateness() : 0);
    checker = new RecordChecker(name, records, pass, context, buffer);
  }

  /** The next event or watermark; null at the end, or while a topic has no more. */
  public Stamped next() {
    Waiting next;
    while ((next = buffer.poll()) == null) {
      if (buffer.ended() || !checker.checkNext()) {
        return null;
      }
    }
    last = next.record();
    stamp = Math.max(stamp, last.time());
    if (pass == Pass.EVENTS && last.line() != ReorderBuffer.NO_LINE) {
      context.metrics().saw(stamp);
    }
    if (last.stream() == null) {
      return new Watermark(stamp);
    }
    TaskMetrics.increment(context.metrics().events, last.stream());
    boolean late = pass == Pass.EVENTS && last.time() < stamp;
    if (late) {
      TaskMetrics.increment(context.metrics().late, last.stream());
      context
          .late()
          .accept(new Late(name, last.line(), last.stream(), last.time(), stamp - last.time()));
    }
    return new Event(
        pass == Pass.EVENTS ? stamp : Event.REFERENCE,
        name,
        position++,
        last.line(),
        last.stream(),
        last.key(),
        late,
        last.json(),
        next.fact(),
        null);
  }

  /** With `unread`, the last message counts as still to come. */
  public SourceOffset offset(boolean unread) {
    return new SourceOffset(
        records.place(),
        stamp,
        buffer.newest,
        buffer.releasedUpTo,
        buffer.arrivals,
        position - (unread && last.stream() != null ? 1 : 0),
        checker.timed,
        buffer.ended(),
        checker.times.latest(),
        checker.times.passedMidnight(),
        Stream.concat(buffer.held(), Stream.ofNullable(unread ? last : null)).toList());
  }

  /** Call it before the first message. A file may be new, or have grown since it ended. */
  public void resume(Input.Start start) {
    TimeParser times = checker.times;
    SourceOffset offset = start.offsets().get(name);
    if (offset != null) {
      records.seek(offset.place());
      stamp = offset.stamp();
      position = offset.position();
      checker.timed = offset.timed();
      times.resume(offset.latest(), offset.passedMidnight());
      buffer.restore(offset, this::rebuild);
    }
    if (start.resumes() && (offset == null || offset.ended())) {
      stamp = Math.max(stamp, start.stamp());
      buffer.newest = Math.max(buffer.newest, stamp);
      times.resume(Math.max(times.latest(), stamp), times.passedMidnight());
      checker.afterReferences = true;
      checker.timed = true;
    }
  }

  /** After a handover, its stream may be gone. Then only its time is left. */
  private Waiting rebuild(Held held) {
    StreamType stream = context.types().get(held.stream());
    if (stream == null) {
      return new Waiting(
          new Held(held.time(), held.arrival(), held.line(), null, null, null), null);
    }
    try {
      return new Waiting(held, held.json().length == 0 ? null : stream.newFact(held.json()));
    } catch (BadRecord e) {
      String what = "a waiting record no longer fits its class: " + e.getMessage();
      throw new RunFailure("state", what, name + ":" + held.line(), null, e);
    }
  }

  public String name() {
    return name;
  }

  /** The largest time so far. */
  public long newest() {
    return buffer.newest;
  }

  /** Moves time on for a source that is quiet. Unlike "@clock", that measures no rates. */
  public void moveTo(long time) {
    buffer.addWatermark(time, ReorderBuffer.NO_LINE);
  }

  @Override
  public void close() {
    records.close();
  }
}
