package cepplanner.runtime;

import cepplanner.runtime.state.Disk;
import cepplanner.runtime.state.Generation;
import cepplanner.runtime.state.Generation.Decision;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A bolt's part in a handover, whose steps are files of the new plan. An old bolt pauses and says
 * where it is, goes on up to the agreed stamp, and leaves a snapshot. A new one warms up to that
 * stamp and says so. Both then wait for the decision.
 */
final class Gate {
  /** Holds the wall-clock time at which the old bolts give up waiting. */
  static final String REQUEST = "request.json";

  static final String STAMP = "stamp.json";
  static final String FAILURE = "failure.json";

  /** After a bolt's id. */
  static final String READY = ".ready";

  static final String AT = ".at";
  static final String SNAPSHOT = ".zip";
  static final String WARM = ".warm";

  private final Generation state;
  private final String bolt;
  private Long takesOverAt;
  private Generation successor;
  private long limit = Long.MIN_VALUE;

  /** `takesOverAt` is null unless the plan began by a handover. */
  Gate(Generation state, String bolt, Long takesOverAt) {
    this.state = state;
    this.bolt = bolt;
    this.takesOverAt = state.isCommitted() ? null : takesOverAt;
  }

  /** This file is there while a bolt has failed, and so takes no part. */
  static Path failed(Generation state, String bolt) {
    return state.file("failed").resolve(bolt);
  }

  /** Only stamps below it may be driven. */
  long limit() {
    return limit;
  }

  /** Whether its own plan has yet to take over. */
  boolean isIncoming() {
    return takesOverAt != null;
  }

  /** The plan that wants to take over, or null. */
  Generation successor() {
    return successor;
  }

  /** `stamp` is the last that the bolt has driven or reported. */
  void look(long stamp) {
    if (takesOverAt != null && !state.isCommitted()) {
      limit = takesOverAt;
      return;
    }
    takesOverAt = null;
    successor = state.successors().stream().filter(this::isAsking).findFirst().orElse(null);
    if (successor == null) {
      limit = Long.MAX_VALUE;
      return;
    }
    Long agreed = Disk.read(successor.step(STAMP), Long.class);
    limit = agreed == null ? Long.MIN_VALUE : agreed;
    Path at = successor.step(bolt + AT);
    if (!Files.exists(at)) {
      Disk.post(at, stamp);
    }
  }

  /** The command that asked may have died. */
  private boolean isAsking(Generation next) {
    Long deadline = Disk.read(next.step(REQUEST), Long.class);
    return deadline != null
        && (System.currentTimeMillis() < deadline
            || next.decide(Decision.ABORTED) == Decision.COMMITTED);
  }
}
