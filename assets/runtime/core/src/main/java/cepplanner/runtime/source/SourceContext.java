package cepplanner.runtime.source;

import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.transport.Message.Late;
import cepplanner.runtime.transport.Message.Rejected;
import java.time.InstantSource;
import java.util.function.Consumer;

/** What all sources of a reader task share. */
public record SourceContext(
    StreamTypes types,
    RunConfig config,
    TaskMetrics metrics,
    Consumer<Rejected> rejections,
    InstantSource clock,
    Consumer<Late> late) {

  /** For a run that only counts its late events. */
  public SourceContext(
      StreamTypes types,
      RunConfig config,
      TaskMetrics metrics,
      Consumer<Rejected> rejections,
      InstantSource clock) {
    this(types, config, metrics, rejections, clock, event -> {});
  }

  public SourceContext reporting(Consumer<Late> events) {
    return new SourceContext(types, config, metrics, rejections, clock, events);
  }

  /** For a look at records that will be read again, and counted or rejected then. */
  public static SourceContext muted(StreamTypes types, RunConfig config, InstantSource clock) {
    return new SourceContext(types, config, new TaskMetrics(), rejected -> {}, clock);
  }

  /** Takes what had to be assumed about a source. */
  public Consumer<String> assuming(String source) {
    return what -> metrics.assumed.add(source + ": " + what);
  }
}
