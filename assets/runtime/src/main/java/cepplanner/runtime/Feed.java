package cepplanner.runtime;

import cepplanner.runtime.Message.Stamped;
import cepplanner.runtime.state.Cursor;
import cepplanner.runtime.stats.Counts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Several sources as one: their reference facts, then their events in the order of the run. */
final class Feed implements Input {
  private record Head(Stamped message, Source source) {}

  private final List<EventFile> files;
  private final long start;
  private final Start from;
  private final Source.Context context;
  private final List<Source> open = new ArrayList<>();
  private final PriorityQueue<Head> heads =
      new PriorityQueue<>(Comparator.comparing(Head::message, Stamped.ORDER));
  private Source.Pass pass;
  private Source taken;

  Feed(List<EventFile> files, long start, Source.Context context) {
    this(files, start, context, Start.FIRST);
  }

  Feed(List<EventFile> files, long start, Source.Context context, Start from) {
    this.from = from;
    this.files = files;
    this.start = start;
    this.context = context;
  }

  /**
   * The first time in any of the files, or 0. Opening each of them also shows a wrong header before
   * a cluster is started, and, unless the clock's start is given, a first time that is in doubt.
   */
  static long firstTime(
      Bundle bundle, List<EventFile> files, Settings settings, Consumer<String> notes) {
    StreamTypes types = new StreamTypes(bundle);
    var context = new Source.Context(types, settings, new Counts(), rejected -> {}, notes);
    long first = Long.MAX_VALUE;
    long start = Objects.requireNonNullElse(settings.start(), Source.NO_TIME);
    for (EventFile file : files) {
      try (Source source = Source.of(file, Source.Pass.EVENTS, start, context)) {
        Stamped next = source.next();
        while (next != null && next.stamp() == Source.NO_TIME) {
          next = source.next();
        }
        first = next == null ? first : Math.min(first, next.stamp());
      }
    }
    return first == Long.MAX_VALUE ? 0 : first;
  }

  @Override
  public Stamped next() {
    // A source is read on only now, so that a fault in it does not cost the event before.
    if (taken != null) {
      refill(taken);
    }
    if (pass == null
        && !from.resumes()
        && context.types().all().stream().anyMatch(StreamType::isReference)) {
      begin(Source.Pass.REFERENCE);
    }
    if (heads.isEmpty() && pass != Source.Pass.EVENTS) {
      begin(Source.Pass.EVENTS);
    }
    Head head = heads.poll();
    taken = head == null ? null : head.source();
    return head == null ? null : head.message();
  }

  /** A file that is gone keeps its place, in case it comes back. */
  @Override
  public Map<String, Cursor> cursors() {
    if (pass != Source.Pass.EVENTS) {
      return null;
    }
    Map<String, Cursor> cursors = new HashMap<>(from.resumes() ? from.cursors() : Map.of());
    Set<Source> unread = heads.stream().map(Head::source).collect(Collectors.toSet());
    open.forEach(source -> cursors.put(source.name(), source.cursor(unread.contains(source))));
    return cursors;
  }

  @Override
  public boolean ended() {
    return true;
  }

  private void begin(Source.Pass next) {
    close();
    pass = next;
    for (EventFile file : files) {
      Source source = Source.of(file, pass, start, context);
      open.add(source);
      if (pass == Source.Pass.EVENTS) {
        source.resume(from);
      }
      refill(source);
    }
  }

  private void refill(Source source) {
    Stamped message = source.next();
    if (message != null) {
      heads.add(new Head(message, source));
    }
  }

  @Override
  public void close() {
    open.forEach(Source::close);
    open.clear();
  }
}
