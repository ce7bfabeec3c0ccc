package cepplanner.runtime.store;

import java.util.List;
import java.util.Map;

/**
 * Where a plan that takes over begins.
 *
 * @param stamp the old plan has reported all before it, and the new one reports all from it on
 * @param cursors by source; one without any is read from the start of the run
 * @param kept for a session that moves whole, the old one
 * @param since for each other session, the first stamp that it replays
 * @param inherited the streams whose standing facts are in the old plan's snapshots
 * @param old the old plan's sessions
 */
public record HandoverPoint(
    long stamp,
    Map<String, SourceOffset> cursors,
    Map<String, RunMetadata.Part> kept,
    Map<String, Long> since,
    List<String> inherited,
    List<RunMetadata.Part> old) {
  public static final String FILE = "seed.json";

  /** Null until the old plan has stopped at the stamp, and for a plan that follows none. */
  public static HandoverPoint of(Generation state) {
    return AtomicFiles.read(state.step(FILE), HandoverPoint.class);
  }
}
