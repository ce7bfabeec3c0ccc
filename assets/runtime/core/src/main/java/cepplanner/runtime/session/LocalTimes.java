package cepplanner.runtime.session;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import org.kie.api.runtime.rule.EntryPoint;
import org.kie.api.runtime.rule.FactHandle;

/**
 * The `@timestamp` of a class that the bundle declares with a `LocalDateTime` as its time. In an
 * hour that occurs twice the field cannot say which pass it is in, but the event's stamp can.
 */
public final class LocalTimes {
  private static final ThreadLocal<long[]> STAMP =
      ThreadLocal.withInitial(() -> new long[] {Long.MIN_VALUE});

  private LocalTimes() {}

  /** Drools takes a fact's timestamp while it is inserted. */
  static FactHandle insert(EntryPoint entry, Object fact, long stamp) {
    long[] current = STAMP.get();
    current[0] = stamp;
    try {
      return entry.insert(fact);
    } finally {
      current[0] = Long.MIN_VALUE;
    }
  }

  /** What a rule inserts is in the first pass. */
  public static long millis(LocalDateTime local, String zone) {
    ZonedDateTime first = local.atZone(ZoneId.of(zone, ZoneId.SHORT_IDS));
    long second = first.withLaterOffsetAtOverlap().toInstant().toEpochMilli();
    return second <= STAMP.get()[0] ? second : first.toInstant().toEpochMilli();
  }
}
