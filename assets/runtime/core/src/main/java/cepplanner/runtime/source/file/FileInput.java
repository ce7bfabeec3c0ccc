package cepplanner.runtime.source.file;

import static cepplanner.runtime.formats.TimeParser.NO_TIME;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.source.Input;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.SourceReader;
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
  private final SourceContext context;
  private final List<SourceReader> open = new ArrayList<>();
  private final PriorityQueue<Head> heads =
      new PriorityQueue<>(Comparator.comparing(Head::message, Stamped.ORDER));
  private Pass pass;
  private SourceReader taken;

  public FileInput(List<EventFile> files, long start, SourceContext context) {
    this(files, start, context, Start.FIRST);
  }

  public FileInput(List<EventFile> files, long start, SourceContext context, Start from) {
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
      Bundle bundle, List<EventFile> files, RunConfig config, Consumer<String> notes) {
    // The times in files are never held against the wall clock.
    var context = SourceContext.muted(new StreamTypes(bundle), config, null);
    long first = Long.MAX_VALUE;
    long start = Objects.requireNonNullElse(config.start(), NO_TIME);
    for (EventFile file : files) {
      try (SourceReader source =
          new SourceReader(file.name(), file.open(context, notes), Pass.EVENTS, start, context)) {
        Stamped next = source.next();
        while (next != null && next.stamp() == NO_TIME) {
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
    Stamped following = taken == null ? null : taken.next();
    if (following != null) {
      if (heads.isEmpty() || Stamped.ORDER.compare(following, heads.peek().message()) < 0) {
        return following;
      }
      heads.add(new Head(following, taken));
    }
    if (pass == null
        && !from.resumes()
        && context.types().all().stream().anyMatch(StreamType::isReference)) {
      begin(Pass.REFERENCE);
    }
    if (heads.isEmpty() && pass != Pass.EVENTS) {
      begin(Pass.EVENTS);
    }
    Head head = heads.poll();
    taken = head == null ? null : head.source();
    return head == null ? null : head.message();
  }

  /** A file that is gone keeps its place, in case it comes back. */
  @Override
  public Map<String, SourceOffset> offsets() {
    if (pass != Pass.EVENTS) {
      return null;
    }
    Map<String, SourceOffset> offsets = new HashMap<>(from.resumes() ? from.offsets() : Map.of());
    Set<SourceReader> unread = heads.stream().map(Head::source).collect(Collectors.toSet());
    open.forEach(source -> offsets.put(source.name(), source.offset(unread.contains(source))));
    return offsets;
  }

  @Override
  public boolean ended() {
    return true;
  }

  private void begin(Pass next) {
    close();
    pass = next;
    for (EventFile file : files) {
      var source =
          new SourceReader(file.name(), file.open(context, note -> {}), pass, start, context);
      open.add(source);
      if (pass == Pass.EVENTS) {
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
