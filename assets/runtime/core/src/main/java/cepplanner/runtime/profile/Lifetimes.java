package cepplanner.runtime.profile;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.manifest.RuleBaseMetadata.Expiry;
import cepplanner.runtime.transport.Message.Event;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells whether a sample outlasts its events. Until they expire, they cost about half as much. */
final class Lifetimes {
  /** With a larger share waiting, too few events expire to be measured. */
  static final double MOST_WAITING = 0.9;

  private final Bundle bundle;
  private final Map<StreamType, Long> counts = new HashMap<>();
  private long first;
  private long last;

  Lifetimes(Bundle bundle) {
    this.bundle = bundle;
  }

  void add(Event event, StreamType stream) {
    first = counts.isEmpty() ? event.stamp() : first;
    last = event.stamp();
    counts.merge(stream, 1L, Long::sum);
  }

  private boolean halfExpireIn(int multiple) {
    return waitingAfter(multiple) <= 0.5;
  }

  /**
   * How many times the span so far lets half expire. Failing that, the most, unless even that would
   * only fill the memory with events that hardly begin to expire.
   */
  int enoughSpans(int most) {
    int otherwise = waitingAfter(most) <= MOST_WAITING ? most : 1;
    return IntStream.rangeClosed(1, most).filter(this::halfExpireIn).findFirst().orElse(otherwise);
  }

  /** The share that would be waiting to expire after so many times the span so far. */
  double waitingAfter(int multiple) {
    double span = Math.max(1, last - first) * (double) multiple;
    double waiting = 0;
    double all = 0;
    for (Map.Entry<StreamType, Long> each : counts.entrySet()) {
      waiting += each.getValue() * Math.min(1, millisOf(each.getKey()) / span);
      all += each.getValue();
    }
    return waiting / Math.max(1, all);
  }

  /** The shortest of its lifetimes, or 0 if there is no expiry to wait for. */
  private long millisOf(StreamType stream) {
    Stream<Long> offsets =
        bundle.ruleBases().stream()
            .filter(each -> each.base.gets(stream.name()))
            .flatMap(each -> each.metadata().expiry().stream())
            .filter(each -> each.event() && stream.inputs().contains(each.input()))
            .map(Expiry::offset);
    return Stream.concat(offsets, Stream.ofNullable(stream.stream().retain()))
        .filter(millis -> millis >= 0 && millis != Long.MAX_VALUE)
        .min(Long::compare)
        .orElse(0L);
  }
}
