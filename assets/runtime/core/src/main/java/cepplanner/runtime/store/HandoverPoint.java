package cepplanner.runtime.store;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;

/**
 * Where a plan that takes over begins. It is stored once the old plan has stopped at the stamp.
 *
 * @param stamp the old plan has reported all before it, and the new one reports all from it on
 * @param offsets by source; one without any is read from the start of the run
 * @param kept for a session that moves whole, the old one
 * @param since for each other session, the first stamp that it replays
 * @param inherited the streams whose standing facts are in the old plan's checkpoints
 * @param old the old plan's sessions
 */
public record HandoverPoint(
    long stamp,
    @JsonProperty("cursors") Map<String, SourceOffset> offsets,
    Map<String, RunMetadata.SessionInfo> kept,
    Map<String, Long> since,
    List<String> inherited,
    List<RunMetadata.SessionInfo> old) {}
