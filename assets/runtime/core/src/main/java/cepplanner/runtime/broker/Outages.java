package cepplanner.runtime.broker;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * When a broker has not answered this process. It outlives a reader, which an outage may well
 * restart. Its times are those of {@link #now}.
 */
public final class Outages {
  /** By then producers have given up, with Kafka's defaults. */
  private static final long LONGEST_MILLIS = 120_000;

  /** Producers double the pause between their tries, up to about this. */
  private static final long LONGEST_RETRY_MILLIS = 30_000;

  private static final Map<String, Outages> BY_SERVERS = new ConcurrentHashMap<>();

  /**
   * One of them.
   *
   * @param millis by how much it may have held a record up
   * @param calmFrom when producers have had the time to resend what it held up
   */
  public record Outage(long millis, long calmFrom) {
    public static final Outage NONE = new Outage(0, Long.MIN_VALUE);
  }

  private Outage last = Outage.NONE;
  private boolean hasTimedOut;

  public static Outages of(String servers) {
    return BY_SERVERS.computeIfAbsent(String.valueOf(servers), key -> new Outages());
  }

  /** The wall clock can be set, and a step of it must not pass for a quiet time. */
  public static long now() {
    return System.nanoTime() / 1_000_000;
  }

  /** Any request has waited in vain. */
  public synchronized void timedOut() {
    hasTimedOut = true;
  }

  /**
   * A reader has an answer. Gives the last outage.
   *
   * @param gap since its last, or null if this is its first
   * @param slow a longer gap shows an outage
   */
  public synchronized Outage answered(long now, Long gap, long slow) {
    long millis = gap != null ? gap : hasTimedOut ? LONGEST_MILLIS : 0;
    hasTimedOut = false;
    if (millis > slow) {
      long earlier = now - millis < last.calmFrom() ? last.millis() : 0;
      last =
          new Outage(
              Math.min(LONGEST_MILLIS, millis + earlier),
              Math.max(last.calmFrom(), now + Math.min(millis, LONGEST_RETRY_MILLIS)));
    }
    return last;
  }
}
