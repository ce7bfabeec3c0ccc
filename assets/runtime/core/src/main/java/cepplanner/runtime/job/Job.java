package cepplanner.runtime.job;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.UserClassLoader;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.drools.ClassNames;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Zone;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.session.RunContext;
import cepplanner.runtime.source.Input;
import cepplanner.runtime.source.PacedInput;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.source.file.FileInput;
import cepplanner.runtime.source.topic.TopicInput;
import cepplanner.runtime.status.JobOutline;
import cepplanner.runtime.status.StatusBoard;
import cepplanner.runtime.store.Generation;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.WallClockLog;
import cepplanner.runtime.transport.Message.Rejected;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceMap;

/** All that the parts of one run must agree on. An engine hands a copy to each of them. */
public final class Job implements RunContext, Serializable {
  private static final long serialVersionUID = 1;

  private record Shared(Bundle bundle, StatusBoard board, CompletableFuture<RunResult> outcome) {}

  /** Lets the copies of a job in one JVM share compiled rules, for as long as one of them lives. */
  private static final Map<String, Shared> SHARED =
      Collections.synchronizedMap(
          new ReferenceMap<>(ReferenceStrength.HARD, ReferenceStrength.WEAK));

  private final String id = UUID.randomUUID().toString();
  private final String resources;
  private final Class<? extends ServiceProvider> services;
  private final EventFile[] files;
  private final LiveConfig live;
  private final RunConfig settings;
  private final String out;

  @SuppressWarnings("serial") // The JDK's clocks are serialisable, though their base class is not.
  private final Clock clock;

  private long start;
  private Generation state;
  private String plan;
  private boolean checkpointed;
  private transient Shared shared;

  /** A run on files. */
  public Job(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      List<EventFile> files,
      RunConfig settings,
      Path out,
      Consumer<String> notes) {
    this(bundle, services, files, settings, out, notes, Clock.systemUTC());
  }

  /** A run on files that reads this wall clock. */
  public Job(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      List<EventFile> files,
      RunConfig settings,
      Path out,
      Consumer<String> notes,
      Clock clock) {
    this(bundle, services, files, null, settings, out, clock);
    begin(bundle, FileInput.firstTime(bundle, files, settings, notes));
  }

  /** A run on topics. */
  public Job(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      LiveConfig live,
      RunConfig settings,
      Path out,
      Consumer<String> notes,
      Clock clock) {
    this(bundle, services, List.of(), live, settings, out, clock);
    Long first =
        settings.start() != null
            ? settings.start()
            : TopicInput.firstTime(
                live, SourceContext.muted(new StreamTypes(bundle), settings, clock()));
    if (first == null) {
      notes.accept(
          "the clock starts now, so older events will be late; to replay those, set `start`");
    }
    // Records that are on their way now must not be late.
    long margin = Math.max(live.idleMillis(), 0) + settings.lateness();
    begin(bundle, first == null ? clock.millis() - margin : first);
  }

  private Job(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      List<EventFile> files,
      LiveConfig live,
      RunConfig settings,
      Path out,
      Clock clock) {
    this.clock = clock;
    this.resources = bundle.files().folder() == null ? null : bundle.files().folder().toString();
    this.services = services;
    this.files = files.toArray(EventFile[]::new);
    this.live = live;
    this.settings = settings;
    this.out = out.toAbsolutePath().toString();
  }

  private void begin(Bundle bundle, long first) {
    start = settings.start() == null ? first : settings.start();
    shared = shared(bundle);
    SHARED.put(id, shared);
  }

  /** Call it before the job is handed to an engine. */
  public void keepIn(Generation folder, RunMetadata run) {
    state = folder;
    plan = run.plan();
  }

  /** For an engine whose workers run one job each. Call it there, before a part is made. */
  public void setZoneOfJvm() {
    Zone.makeDefault(settings.notation().zoneId());
  }

  /** For an engine that keeps the parts' state itself, and restarts them all together. */
  public void leaveStateToEngine() {
    checkpointed = true;
  }

  public boolean isCheckpointed() {
    return checkpointed;
  }

  /** The time between snapshots, or null in a run without state. */
  public Long snapshotMillis() {
    return settings.snapshotMillis();
  }

  /** Null in a run without state. */
  public Generation state() {
    return state;
  }

  /** The fingerprint that its snapshots carry. */
  public String plan() {
    return plan;
  }

  /** A name that no other run has. */
  public String id() {
    return id;
  }

  /** How many readers share the sources. */
  public int readers() {
    return Math.min(settings.readers(), live == null ? files.length : live.ofEvents().size());
  }

  /** How its messages travel. */
  public TransportConfig flow() {
    return settings.flow();
  }

  public Bundle bundle() {
    return shared().bundle();
  }

  /** How the run went, once its sink has said so in this JVM. */
  public CompletableFuture<RunResult> outcome() {
    return shared().outcome();
  }

  /** What the sink has gathered, if it runs in this JVM. */
  public StatusBoard board() {
    return shared().board();
  }

  private synchronized Shared shared() {
    if (shared == null) {
      shared =
          SHARED.computeIfAbsent(
              id, key -> shared(new Bundle(resources == null ? null : Path.of(resources))));
    }
    return shared;
  }

  private Shared shared(Bundle bundle) {
    Manifest manifest = bundle.manifest();
    Map<String, JobOutline.Machine> machines = new LinkedHashMap<>();
    for (Manifest.PlannedSession session : manifest.sessions()) {
      JobOutline.Machine machine =
          machines.computeIfAbsent(
              session.machine(),
              name -> new JobOutline.Machine(name, new HashSet<>(), new HashSet<>()));
      machine.bolts().add(session.bolt());
      machine.streams().addAll(session.streams());
    }
    JobOutline outline =
        new JobOutline(
            id,
            start,
            manifest.streams().stream()
                .map(each -> new JobOutline.Stream(each.name(), flows(each, machines.values())))
                .toList(),
            manifest.rules().stream().map(Manifest.Rule::name).toList(),
            List.copyOf(machines.values()),
            bundle.files().optional("plan.json"));
    return new Shared(bundle, new StatusBoard(outline, clock::millis), new CompletableFuture<>());
  }

  /** A topic that no rule needs is not read, so its stream's rate is not known to be zero. */
  private boolean flows(Manifest.Stream stream, Collection<JobOutline.Machine> machines) {
    return stream.kind() != Manifest.Kind.REFERENCE
        && (live == null
            || machines.stream().anyMatch(each -> each.streams().contains(stream.name())));
  }

  public SourceContext sourceContext(TaskMetrics metrics, Consumer<Rejected> rejections) {
    return new SourceContext(new StreamTypes(bundle()), settings, metrics, rejections, clock());
  }

  /** Opens the share of the sources that is one reader's. */
  public Input open(
      int reader,
      SourceContext context,
      Consumer<String> warnings,
      Input.Start from,
      Supplier<Broker.Reading> broker) {
    bundle().manifest().zone().requireOfJvm();
    if (live != null) {
      Broker.Reading reading = broker.get();
      Path file =
          state == null
              ? out().resolve("clock-" + reader + ".jsonl")
              : state.file("clock-" + state.number() + "-" + reader + ".jsonl");
      WallClockLog log = new WallClockLog(file, id, state != null);
      return new TopicInput(
          live, spans -> share(spans, reader), start, log, context, warnings, from, reading);
    }
    Input feed = new FileInput(share(files(), reader), start, context, from);
    return flow().speed() == 0
        ? feed
        : new PacedInput(feed, Math.max(start, from.stamp()), flow().speed());
  }

  public <T> List<T> share(List<T> sources, int reader) {
    return IntStream.range(0, sources.size())
        .filter(index -> index % readers() == reader)
        .mapToObj(sources::get)
        .toList();
  }

  /** Null for a run on files. */
  public LiveConfig live() {
    return live;
  }

  /** Among the classes with which this thread works. */
  public Class<? extends ServiceProvider> services() {
    return ClassNames.find(services.getName(), UserClassLoader.current())
        .orElseThrow()
        .asSubclass(ServiceProvider.class);
  }

  public List<EventFile> files() {
    return List.of(files);
  }

  public RunConfig settings() {
    return settings;
  }

  /** The wall clock of all its tasks. */
  public Clock clock() {
    return clock;
  }

  public long start() {
    return start;
  }

  public Path out() {
    return Path.of(out);
  }
}
