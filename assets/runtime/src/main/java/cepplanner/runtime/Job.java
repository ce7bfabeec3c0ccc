package cepplanner.runtime;

import cepplanner.runtime.status.Board;
import cepplanner.runtime.status.Outline;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceMap;

/** All that the parts of one run must agree on. An engine hands a copy to each of them. */
public final class Job implements Serializable {
  private static final long serialVersionUID = 1;

  private record Shared(Bundle bundle, Board board) {}

  /** Lets the copies of a job in one JVM share compiled rules, for as long as one of them lives. */
  private static final Map<String, Shared> SHARED =
      Collections.synchronizedMap(
          new ReferenceMap<>(ReferenceStrength.HARD, ReferenceStrength.WEAK));

  private final String id = UUID.randomUUID().toString();
  private final String resources;
  private final Class<? extends ServiceProvider> services;
  private final EventFile[] files;
  private final Settings settings;
  private final long start;
  private final String out;
  private transient Shared shared;

  Job(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      List<EventFile> files,
      Settings settings,
      Path out,
      Consumer<String> notes) {
    this.resources = bundle.folder() == null ? null : bundle.folder().toString();
    this.services = services;
    this.files = files.toArray(EventFile[]::new);
    this.settings = settings;
    this.out = out.toAbsolutePath().toString();
    long first = Feed.firstTime(bundle, files, settings, notes);
    start = settings.start() == null ? first : settings.start();
    shared = share(bundle);
    SHARED.put(id, shared);
  }

  /** A name that no other run has. */
  public String id() {
    return id;
  }

  /** How many readers share the sources. */
  public int readers() {
    return Math.min(settings.readers(), files.length);
  }

  /** How its messages travel. */
  public Flow flow() {
    return settings.flow();
  }

  Bundle bundle() {
    return shared().bundle();
  }

  /** What the sink has gathered, if it runs in this JVM. */
  Board board() {
    return shared().board();
  }

  private synchronized Shared shared() {
    if (shared == null) {
      shared =
          SHARED.computeIfAbsent(
              id, key -> share(new Bundle(resources == null ? null : Path.of(resources))));
    }
    return shared;
  }

  private Shared share(Bundle bundle) {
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
                .map(
                    each -> new Outline.Stream(each.name(), each.kind() != Manifest.Kind.REFERENCE))
                .toList(),
            manifest.rules().stream().map(Manifest.Rule::name).toList(),
            List.copyOf(machines.values()),
            bundle.optional("plan.json"));
    return new Shared(bundle, new Board(outline, System::currentTimeMillis));
  }

  /** Opens the share of the sources that is one reader's. */
  Input open(int reader, Source.Context context) {
    List<EventFile> own =
        IntStream.range(0, files.length)
            .filter(index -> index % readers() == reader)
            .mapToObj(index -> files[index])
            .toList();
    Input feed = new Feed(own, start, context);
    return flow().speed() == 0 ? feed : new Paced(feed, start, flow().speed());
  }

  Class<? extends ServiceProvider> services() {
    return services;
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
