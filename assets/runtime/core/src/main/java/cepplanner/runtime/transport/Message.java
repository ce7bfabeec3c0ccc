package cepplanner.runtime.transport;

import cepplanner.runtime.formats.FileNames;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.store.SourceOffset;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** What readers tell rules tasks, and what both tell the sink. */
public sealed interface Message {

  /** A message with a place in the one order of a run. */
  sealed interface Stamped extends Message {
    /** A watermark comes before the events of its stamp, since more of those may follow it. */
    Comparator<Stamped> ORDER =
        (one, other) -> {
          if (one.stamp() != other.stamp()) {
            return Long.compare(one.stamp(), other.stamp());
          }
          if (one instanceof Event own && other instanceof Event next) {
            int sources = FileNames.compare(own.source(), next.source());
            return sources != 0 ? sources : Long.compare(own.position(), next.position());
          }
          return Boolean.compare(one instanceof Event, other instanceof Event);
        };

    long stamp();
  }

  /**
   * A checked record. Source, line and stream identify it under every plan.
   *
   * @param position its place in its source after reordering
   * @param key which fact it replaces or deletes
   * @param fields JSON or a decoder's record, from which each session builds an object of its own
   * @param fact in a reader, what the check has built, to route by; in a rules task, what its
   *     sessions share of its decoding, or null
   * @param sessions in a rules task, the manifest's indexes of its sessions that get it; else null
   */
  record Event(
      long stamp,
      String source,
      long position,
      long line,
      String stream,
      String key,
      boolean late,
      byte[] fields,
      Object fact,
      int[] sessions)
      implements Stamped {
    /** The stamp of reference facts, which puts them before everything else. */
    public static final long REFERENCE = Long.MIN_VALUE;

    /** As `fields`: there is no new fact. */
    public static final byte[] DELETION = {};

    public boolean deletes() {
      return fields.length == 0;
    }

    /** With the object by which it is routed. */
    public Event with(Object built) {
      return new Event(stamp, source, position, line, stream, key, late, fields, built, null);
    }

    public String place() {
      return source + ":" + line;
    }
  }

  /** The sender has nothing more below this stamp. */
  record Watermark(long stamp) implements Stamped {}

  /** A watermark with the reader's offset in each source after so many events. */
  record ReaderOffsets(
      long stamp,
      String reader,
      long events,
      @JsonProperty("cursors") Map<String, SourceOffset> offsets)
      implements Stamped {}

  /** A line of detections.jsonl, or of outputs.jsonl. */
  record Detection(String id, String rule, String machine, byte[] json, boolean output)
      implements Message {}

  /** What a rules task has itself written to topics: some for the status, and how many more. */
  record Published(List<Detection> shown, long moreDetections, long moreOutputs)
      implements Message {}

  /** A line of rejected.jsonl. */
  record Rejected(String source, long line, String stream, String reason, String record)
      implements Message {}

  /** A line of thrown.jsonl. `rule` is null if Drools does not tell whose test it was. */
  record Thrown(String rule, String part, long time, List<String> events, String cause)
      implements Message {}

  /** A line of late.jsonl. */
  record Late(String source, long line, String stream, long time, long lateMs) implements Message {}

  /**
   * A rule wrote a type that a rule of another handler reads; or, with a {@code key}, a fact whose
   * field of that name belongs to another shard.
   */
  record Violation(String writer, String did, String type, String reader, String key)
      implements Message {}

  /** A reader has sent all that it will, or all that it will until the run is resumed. */
  record Stop(boolean ended) implements Message {}

  /** A task's report to the sink. */
  record Progress(TaskMetrics counts) implements Message {}

  /** Something that the operator must know, though the sender goes on. */
  record Warning(String text) implements Message {}
}
