package cepplanner.runtime.job;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.UserClassLoader;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.drools.ClassNames;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.manifest.Zone;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.session.RunContext;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.source.file.FileInput;
import cepplanner.runtime.source.topic.TopicInput;
import cepplanner.runtime.status.JobOutline;
import cepplanner.runtime.status.StatusBoard;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.transport.BatchSender;
import cepplanner.runtime.transport.Message.Rejected;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * All that the tasks of one run must agree on. An engine hands a copy to each of them.
 *
 * @param live null for a run on files
 * @param clock the wall clock, which must be serialisable
 * @param start the first value of the sessions' clocks
 * @param stateStore null in a run without state
 * @param plan the fingerprint that its checkpoints carry
 */
public record Job(
    SharedResources shared,
    Class<? extends ServiceProvider> services,
    List<EventFile> files,
    LiveConfig live,
    RunConfig settings,
    String outFolder,
    Clock clock,
    long start,
    StateStore stateStore,
    String plan)
    implements RunContext, Serializable {

  /** A run on files, by the system's clock. */
  public static Job onFiles(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      List<EventFile> files,
      RunConfig settings,
      Path out,
      Consumer<String> notes) {
    long first = FileInput.firstTime(bundle, files, settings, notes);
    long start = settings.start() == null ? first : settings.start();
    var shared = new SharedResources(bundle);
    String folder = out.toAbsolutePath().toString();
    return new Job(
        shared, services, files, null, settings, folder, Clock.systemUTC(), start, null, null);
  }

  public static Job onTopics(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      LiveConfig live,
      RunConfig settings,
      Path out,
      Consumer<String> notes,
      Clock clock) {
    Long start = settings.start();
    if (start == null) {
      start =
          TopicInput.firstTime(live, SourceContext.muted(new StreamTypes(bundle), settings, clock));
    }
    if (start == null) {
      notes.accept(
          "the clock starts now, so older events will be late; to replay those, set `start`");
      // Records that are on their way now must not be late.
      start = clock.millis() - Math.max(live.idleMillis(), 0) - settings.lateness();
    }
    var shared = new SharedResources(bundle);
    String folder = out.toAbsolutePath().toString();
    return new Job(shared, services, List.of(), live, settings, folder, clock, start, null, null);
  }

  public Job {
    files = List.copyOf(files);
  }

  /** The same run, which keeps its state in this store. */
  public Job with(StateStore store, String plan) {
    return new Job(shared, services, files, live, settings, outFolder, clock, start, store, plan);
  }

  /** For an engine whose workers run one job each. Call it there, before a task is made. */
  public void setZoneOfJvm() {
    Zone.makeDefault(settings.notation().zoneId());
  }

  /** A name that no other run has. */
  public String id() {
    return shared.id;
  }

  /** How many readers share the sources. */
  public int readers() {
    return Math.min(settings.readers(), live == null ? files.size() : live.ofEvents().size());
  }

  public List<ReaderGroup> readerGroups() {
    return live != null && live.spread()
        ? IntStream.range(0, readers()).mapToObj(ReaderGroup::only).toList()
        : List.of(ReaderGroup.all(readers()));
  }

  public TransportConfig transport() {
    return settings.transport();
  }

  /** The sending end of a link between two of its tasks. */
  public BatchSender sender(String name, Consumer<byte[]> transport) {
    return new BatchSender(name, transport().batch(), clock, transport);
  }

  public Bundle bundle() {
    return shared.bundle();
  }

  /** How the run went, once its sink has said so in this JVM. */
  public CompletableFuture<RunResult> result() {
    return shared.result;
  }

  /** What the sink has gathered, if it runs in this JVM. */
  public StatusBoard board() {
    return shared.board(
        () -> new StatusBoard(JobOutline.of(id(), start, bundle(), live != null), clock::millis));
  }

  public SourceContext sourceContext(TaskMetrics metrics, Consumer<Rejected> rejections) {
    return new SourceContext(new StreamTypes(bundle()), settings, metrics, rejections, clock);
  }

  @Override
  public boolean outlivesThrows() {
    return live != null;
  }

  /** Whether a task that has this fault is to be started again, in place of failing. */
  public boolean retries(Throwable fault) {
    return live != null && stateStore != null && RunFailure.mayPass(fault);
  }

  /** Among the classes with which this thread works. */
  @Override
  public Class<? extends ServiceProvider> services() {
    return ClassNames.find(services.getName(), UserClassLoader.current())
        .orElseThrow()
        .asSubclass(ServiceProvider.class);
  }

  public Path out() {
    return Path.of(outFolder);
  }
}
