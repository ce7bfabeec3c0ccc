package cepplanner.runtime.store;

import cepplanner.runtime.store.Generation.Decision;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A bolt's part in a handover, whose steps are files of the new plan. An old bolt pauses and says
 * where it is, goes on up to the agreed stamp, and leaves a snapshot. A new one warms up to that
 * stamp and says so. Both then wait for the decision.
 */
public final class HandoverBarrier {
  /** Holds the wall-clock time at which the old bolts give up waiting. */
  public static final String REQUEST = "request.json";

  public static final String STAMP = "stamp.json";
  public static final String FAILURE = "failure.json";

  /** After a bolt's id. */
  public static final String READY = ".ready";

  public static final String AT = ".at";
  public static final String SNAPSHOT = ".zip";
  public static final String WARM = ".warm";

  private final Generation state;
  private final String bolt;
  private Long takesOverAt;
  private Generation successor;
  private long limit = Long.MIN_VALUE;

  /** `takesOverAt` is null unless the plan began by a handover. */
  public HandoverBarrier(Generation state, String bolt, Long takesOverAt) {
    this.state = state;
    this.bolt = bolt;
    this.takesOverAt = state.isCommitted() ? null : takesOverAt;
  }

  /** This file is there while a bolt has failed, and so takes no part. */
  public static Path failed(Generation state, String bolt) {
    return state.file("failed").resolve(bolt);
  }

  /** Only stamps below it may be driven. */
  public long limit() {
    return limit;
  }

  /** Whether its own plan has yet to take over. */
  public boolean isIncoming() {
    return takesOverAt != null;
  }

  /** The plan that wants to take over, or null. */
  public Generation successor() {
    return successor;
  }

  /** `stamp` is the last that the bolt has driven or reported. */
  public void look(long stamp) {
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
    Long agreed = AtomicFiles.read(successor.step(STAMP), Long.class);
    limit = agreed == null ? Long.MIN_VALUE : agreed;
    Path at = successor.step(bolt + AT);
    if (!Files.exists(at)) {
      AtomicFiles.post(at, stamp);
    }
  }

  /** The command that asked may have died. */
  private boolean isAsking(Generation next) {
    Long deadline = AtomicFiles.read(next.step(REQUEST), Long.class);
    return deadline != null
        && (System.currentTimeMillis() < deadline
            || next.decide(Decision.ABORTED) == Decision.COMMITTED);
  }
}
