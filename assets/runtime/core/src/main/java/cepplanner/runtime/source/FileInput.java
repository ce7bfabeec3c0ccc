package cepplanner.runtime.source;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.store.SourceOffset;
import cepplanner.runtime.transport.Message.Stamped;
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
public final class FileInput implements Input {
  private record Head(Stamped message, SourceReader source) {}

  private final List<EventFile> files;
  private final long start;
  private final Start from;
  private final SourceReader.Context context;
  private final List<SourceReader> open = new ArrayList<>();
  private final PriorityQueue<Head> heads =
      new PriorityQueue<>(Comparator.comparing(Head::message, Stamped.ORDER));
  private SourceReader.Pass pass;
  private SourceReader taken;

  public FileInput(List<EventFile> files, long start, SourceReader.Context context) {
    this(files, start, context, Start.FIRST);
  }

  public FileInput(List<EventFile> files, long start, SourceReader.Context context, Start from) {
    this.from = from;
    this.files = files;
    this.start = start;
    this.context = context;
  }

  /**
   * The first time in any of the files, or 0. Opening each of them also shows a wrong header before
   * a cluster is started, and, unless the clock's start is given, a first time that is in doubt.
   */
  public static long firstTime(
      Bundle bundle, List<EventFile> files, RunConfig settings, Consumer<String> notes) {
    StreamTypes types = new StreamTypes(bundle);
    var context =
        new SourceReader.Context(types, settings, new TaskMetrics(), rejected -> {}, notes);
    long first = Long.MAX_VALUE;
    long start = Objects.requireNonNullElse(settings.start(), SourceReader.NO_TIME);
    for (EventFile file : files) {
      try (SourceReader source = SourceReader.of(file, SourceReader.Pass.EVENTS, start, context)) {
        Stamped next = source.next();
        while (next != null && next.stamp() == SourceReader.NO_TIME) {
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
      begin(SourceReader.Pass.REFERENCE);
    }
    if (heads.isEmpty() && pass != SourceReader.Pass.EVENTS) {
      begin(SourceReader.Pass.EVENTS);
    }
    Head head = heads.poll();
    taken = head == null ? null : head.source();
    return head == null ? null : head.message();
  }

  /** A file that is gone keeps its place, in case it comes back. */
  @Override
  public Map<String, SourceOffset> cursors() {
    if (pass != SourceReader.Pass.EVENTS) {
      return null;
    }
    Map<String, SourceOffset> cursors = new HashMap<>(from.resumes() ? from.cursors() : Map.of());
    Set<SourceReader> unread = heads.stream().map(Head::source).collect(Collectors.toSet());
    open.forEach(source -> cursors.put(source.name(), source.cursor(unread.contains(source))));
    return cursors;
  }

  @Override
  public boolean ended() {
    return true;
  }

  private void begin(SourceReader.Pass next) {
    close();
    pass = next;
    for (EventFile file : files) {
      SourceReader source = SourceReader.of(file, pass, start, context);
      open.add(source);
      if (pass == SourceReader.Pass.EVENTS) {
        source.resume(from);
      }
      refill(source);
    }
  }

  private void refill(SourceReader source) {
    Stamped message = source.next();
    if (message != null) {
      heads.add(new Head(message, source));
    }
  }

  @Override
  public void close() {
    open.forEach(SourceReader::close);
    open.clear();
  }
}
