package cepplanner.runtime.store;

import java.util.List;

/**
 * All that it takes to read on in a source and give the same stamps as before.
 *
 * @param ended whether a file had been read to its end
 * @param latest with `passedMidnight`, which day a time of day falls on
 * @param held the reorder buffer
 */
public record SourceOffset(
    Place place,
    long stamp,
    long newest,
    long releasedUpTo,
    long arrivals,
    long position,
    boolean timed,
    boolean ended,
    long latest,
    boolean passedMidnight,
    List<Held> held) {

  /**
   * @param offset of the next record of a partition; in a file, how many records have been read
   * @param check in a file, a checksum of those; of a partition, a hash of its topic's id, or 0
   * @param admitted with `leapt`, what the next time of a partition is held against
   */
  public record Place(long offset, long check, long admitted, boolean leapt) {}

  /** A checked record, or without a stream a watermark. */
  public record Held(long time, long arrival, long line, String stream, String key, byte[] json) {}

  /** The same times and waiting records, for a topic that has been made again. */
  public SourceOffset inNewTopic(long offset, long firstPosition) {
    Place first = new Place(offset, 0, place.admitted(), false);
    return new SourceOffset(
        first,
        stamp,
        newest,
        releasedUpTo,
        arrivals,
        firstPosition,
        timed,
        ended,
        latest,
        passedMidnight,
        held);
  }

  /** For a source that joins a run at this stamp. */
  public static SourceOffset joining(long offset, long stamp) {
    Place place = new Place(offset, 0, stamp, false);
    return new SourceOffset(
        place, stamp, stamp, Long.MIN_VALUE, 0, 0, true, false, stamp, false, List.of());
  }
}
