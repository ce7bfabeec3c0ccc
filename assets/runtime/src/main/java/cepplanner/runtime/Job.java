package cepplanner.runtime;

import cepplanner.runtime.live.Broker;
import cepplanner.runtime.live.Live;
import cepplanner.runtime.state.Generation;
import cepplanner.runtime.state.RunRecord;
import cepplanner.runtime.status.Board;
import cepplanner.runtime.status.Outline;
import java.io.Serializable;
import java.nio.file.Path;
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
public final class Job implements Serializable {
  private static final long serialVersionUID = 1;

  private record Shared(Bundle bundle, Board board, CompletableFuture<Outcome> outcome) {}

  /** Lets the copies of a job in one JVM share compiled rules, for as long as one of them lives. */
  private static final Map<String, Shared> SHARED =
      Collections.synchronizedMap(
          new ReferenceMap<>(ReferenceStrength.HARD, ReferenceStrength.WEAK));

  private final String id = UUID.randomUUID().toString();
  private final String resources;
  private final Class<? extends ServiceProvider> services;
  private final EventFile[] files;
  private final Live live;
  private final Settings settings;
  private final String out;
  private long start;
  private Generation state;
  private String plan;
  private boolean checkpointed;
  private transient Shared shared;

  /** A run on files. */
  Job(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      List<EventFile> files,
      Settings settings,
      Path out,
      Consumer<String> notes) {
    this(bundle, services, files, null, settings, out);
    begin(bundle, Feed.firstTime(bundle, files, settings, notes));
  }

  /** A run on topics. */
  Job(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      Live live,
      Settings settings,
      Path out,
      Consumer<String> notes) {
    this(bundle, services, List.of(), live, settings, out);
    Long first =
        settings.start() != null
            ? settings.start()
            : LiveFeed.firstTime(
                live, new Source.Context(new StreamTypes(bundle), settings, null, null, notes));
    if (first == null) {
      notes.accept(
          "the clock starts now, so older events will be late; to replay those, set `start`");
    }
    // Records that are on their way now must not be late.
    long margin = Math.max(live.idleMillis(), 0) + settings.lateness();
    begin(bundle, first == null ? System.currentTimeMillis() - margin : first);
  }

  private Job(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      List<EventFile> files,
      Live live,
      Settings settings,
      Path out) {
    this.resources = bundle.folder() == null ? null : bundle.folder().toString();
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
  void keepIn(Generation folder, RunRecord run) {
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

  boolean isCheckpointed() {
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
  String plan() {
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
  public Flow flow() {
    return settings.flow();
  }

  Bundle bundle() {
    return shared().bundle();
  }

  /** How the run went, once its sink has said so in this JVM. */
  public CompletableFuture<Outcome> outcome() {
    return shared().outcome();
  }

  /** What the sink has gathered, if it runs in this JVM. */
  Board board() {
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
    Map<String, Outline.Machine> machines = new LinkedHashMap<>();
    for (Manifest.PlannedSession session : manifest.sessions()) {
      Outline.Machine machine =
          machines.computeIfAbsent(
              session.machine(),
              name -> new Outline.Machine(name, new HashSet<>(), new HashSet<>()));
      machine.bolts().add(session.bolt());
      machine.streams().addAll(session.streams());
    }
    Outline outline =
        new Outline(
            id,
            start,
            manifest.streams().stream()
                .map(each -> new Outline.Stream(each.name(), flows(each, machines.values())))
                .toList(),
            manifest.rules().stream().map(Manifest.Rule::name).toList(),
            List.copyOf(machines.values()),
            bundle.optional("plan.json"));
    return new Shared(
        bundle, new Board(outline, System::currentTimeMillis), new CompletableFuture<>());
  }

  /** A topic that no rule needs is not read, so its stream's rate is not known to be zero. */
  private boolean flows(Manifest.Stream stream, Collection<Outline.Machine> machines) {
    return stream.kind() != Manifest.Kind.REFERENCE
        && (live == null
            || machines.stream().anyMatch(each -> each.streams().contains(stream.name())));
  }

  /** Opens the share of the sources that is one reader's. */
  Input open(
      int reader,
      Source.Context context,
      Consumer<String> warnings,
      Input.Start from,
      Supplier<Broker.Reading> broker) {
    bundle().manifest().zone().requireOfJvm();
    if (live != null) {
      return new LiveFeed(this, reader, context, warnings, from, broker.get());
    }
    Input feed = new Feed(share(files(), reader), start, context, from);
    return flow().speed() == 0
        ? feed
        : new Paced(feed, Math.max(start, from.stamp()), flow().speed());
  }

  <T> List<T> share(List<T> sources, int reader) {
    return IntStream.range(0, sources.size())
        .filter(index -> index % readers() == reader)
        .mapToObj(sources::get)
        .toList();
  }

  /** Null for a run on files. */
  public Live live() {
    return live;
  }

  /** Among the classes with which this thread works. */
  Class<? extends ServiceProvider> services() {
    return Bundle.findClass(services.getName(), Bundle.classes())
        .orElseThrow()
        .asSubclass(ServiceProvider.class);
  }

  List<EventFile> files() {
    return List.of(files);
  }

  Settings settings() {
    return settings;
  }

  long start() {
    return start;
  }

  Path out() {
    return Path.of(out);
  }
}
