package cepplanner.runtime.config;

import cepplanner.runtime.formats.Notation;
import java.io.Serializable;
import java.util.Objects;
import java.util.Set;

/**
 * The choices of a run.
 *
 * @param start the clock's first value, or null for the time of the first event
 * @param lateness milliseconds within which a source's events are put in order
 * @param maxFirings how often one rule may fire for one event or timer
 * @param compareFacts whether matched facts are compared before and after each consequence
 * @param muted whether output globals and channels are never called
 * @param arrivals null unless files hold a stream whose time is its arrival
 * @param snapshotMillis the time between a rules task's checkpoints, or null in a run without state
 */
public record RunConfig(
    Long start,
    long lateness,
    Notation notation,
    long maxFirings,
    int readers,
    boolean compareFacts,
    Set<Safeguard> off,
    TransportConfig transport,
    boolean muted,
    ArrivalTimes arrivals,
    Long snapshotMillis)
    implements Serializable {

  public static final long MAX_FIRINGS = 100_000;
  public static final long SNAPSHOT_MILLIS = 30_000;

  public RunConfig asMuted() {
    return new RunConfig(
        start,
        lateness,
        notation,
        maxFirings,
        readers,
        compareFacts,
        off,
        transport,
        true,
        arrivals,
        snapshotMillis);
  }

  public boolean recovers() {
    return snapshotMillis != null;
  }

  /** How often the tasks of a run look at the state store. */
  public long pollMillis() {
    return Math.min(200, Objects.requireNonNullElse(snapshotMillis, SNAPSHOT_MILLIS) / 4);
  }
}
