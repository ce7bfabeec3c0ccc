package cepplanner.runtime.deploy;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.RunOptions;
import cepplanner.runtime.config.Endpoint;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.deploy.ClusterRequirements.Machine;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.ReaderGroup;
import cepplanner.runtime.kafka.Kafka;
import cepplanner.runtime.kafka.TopicAdmin;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.store.RunMetadata;
import cepplanner.runtime.store.Storage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The checked settings of a live run. Making one touches no network. */
public final class Deployment {
  private static final String COUNT = "[1-9]\\d{0,5}";
  private static final String WHOLE = "a whole number from 1 to 999999";

  /** How long a record may take to reach its partition, with its producer's retries. */
  private static final long DELAY_MILLIS = 5000;

  private final CommandContext context;
  private final Bundle bundle;
  private final SettingsFile settings;
  private final List<Machine> machines;
  private final Machine home;

  /** The machine of each reader in turn; empty if they run beside the sink. */
  private final List<Machine> readerMachines;

  private final Topics topics;
  private final Map<String, String> kafka;
  private final String out;
  private final StateSetting state;
  private final long idle;
  private final long ahead;
  private final Notation notation;
  private final Long start;
  private final long lateness;
  private final long maxFirings;
  private final int readers;
  private final TransportConfig transport;
  private final long snapshotMillis;
  private final String givenToken;
  private final String token;
  private final Endpoint endpoint;

  public Deployment(CommandContext context, SettingsFile settings) {
    this.context = context;
    this.settings = settings;
    bundle = context.openBundle();
    ClusterRequirements required = ClusterRequirements.of(bundle.files());
    List<String> reading = isStated("home") ? List.of() : required.readers();
    String planned = isStated("home") ? null : required.home();
    machines =
        required.machines().stream()
            .filter(
                each ->
                    !each.bolts().isEmpty()
                        || reading.contains(each.name())
                        || each.name().equals(planned))
            .map(this::withHeap)
            .toList();
    String first =
        machines.stream().filter(each -> !each.bolts().isEmpty()).findFirst().orElseThrow().name();
    home =
        named(settings.text("home", Objects.requireNonNullElse(planned, first)))
            .orElseThrow(() -> settings.wrong("home", "name a machine of the plan that has rules"));
    readerMachines = reading.stream().map(name -> named(name).orElseThrow()).toList();
    topics = new Topics(required.streams(), settings);
    // Asked for by name, so that a slip in it gets its nearest.
    settings.text("kafka.bootstrap.servers", null);
    kafka = settings.group("kafka");
    kafka.putIfAbsent("group.id", settings.text("name", "cep"));
    if (!kafka.getOrDefault("acks", "all").matches("(?i)all|-1")) {
      throw settings.wrong(
          "kafka.acks", "leave it out: with less than `all`, Kafka can lose detections");
    }
    out = settings.matching("out", "/[^\\x00]*", "an absolute path", null);
    state = StateSetting.of(settings, topics);
    snapshotMillis = duration("snapshot-every", RunConfig.SNAPSHOT_MILLIS);
    idle = settings.durationOrNever("idle", DELAY_MILLIS);
    ahead = duration("ahead", 300_000);
    Notation.Order order = choice("date-order", Notation.Order.class);
    Notation.Unit unit = choice("time-unit", Notation.Unit.class);
    String encoding = settings.value("encoding", new Encodings.Name(), null);
    notation = new Notation(null, order, unit, null, encoding).in(bundle.manifest().zone().id());
    start = settings.value("start", text -> TimeParser.start(text, notation), null);
    lateness =
        duration("lateness", Objects.requireNonNullElse(required.latenessMs(), DELAY_MILLIS));
    maxFirings = settings.value("max-firings", new RunOptions.Positive(), RunConfig.MAX_FIRINGS);
    readers = count("readers", Math.max(1, readerMachines.size()));
    int batch = count("batch", TransportConfig.BATCH);
    transport = TransportConfig.of(batch, duration("batch-delay", TransportConfig.DELAY_MILLIS));
    givenToken =
        settings.matching("status.token", "[\\w.~-]{16,}", "16 or more letters or digits", null);
    token = givenToken == null ? Endpoint.newToken() : givenToken;
    String address = settings.text("status", Endpoint.DEFAULT);
    endpoint = address.equals("off") ? null : Endpoint.of(address, token);
    warnIfIdle("snapshot-every", state.isNone(), "`state` is none");
    warnIfIdle("state.topic", state.topic() == null, "`state` is not kafka");
    warnIfIdle("status.token", endpoint == null, "`status` is off");
  }

  private void warnIfIdle(String key, boolean idle, String why) {
    if (idle && isStated(key)) {
      context.err.println("warning: the setting `" + key + "` has no effect, since " + why);
    }
  }

  private long duration(String key, long otherwise) {
    return settings.value(key, new RunOptions.Duration(), otherwise);
  }

  private <T extends Enum<T>> T choice(String key, Class<T> type) {
    return settings.value(key, text -> Notation.choice(type, text), null);
  }

  private int count(String key, int otherwise) {
    return Integer.parseInt(settings.matching(key, COUNT, WHOLE, String.valueOf(otherwise)));
  }

  private Optional<Machine> named(String name) {
    return machines.stream().filter(machine -> machine.name().equals(name)).findAny();
  }

  private Machine withHeap(Machine machine) {
    if (machine.bolts().isEmpty()) {
      return machine;
    }
    int heap = count("heap." + machine.name(), machine.heapMb());
    return new Machine(machine.name(), machine.hostTag(), machine.file(), heap, machine.bolts());
  }

  public List<Machine> machines() {
    return machines;
  }

  /** The machine on which the task with this id is planned. */
  public Machine machineOf(String task) {
    int reader = ReaderGroup.indexOf(task);
    if (reader >= 0 && !readerMachines.isEmpty()) {
      return readerMachines.get(reader % readerMachines.size());
    }
    return machines.stream().filter(each -> each.bolts().contains(task)).findAny().orElse(home);
  }

  /** How many of a job's readers are planned on a machine. */
  public int readersOn(Machine machine, Job job) {
    return job.readerGroups().stream()
        .filter(group -> machineOf(group.id()).equals(machine))
        .mapToInt(ReaderGroup::count)
        .sum();
  }

  /** Fails if a setting is missing that only deploying needs. */
  public void requireAll() {
    if (kafka.getOrDefault("bootstrap.servers", "").isEmpty()) {
      throw settings.missing("kafka.bootstrap.servers", "the brokers, as HOST:PORT");
    }
    if (out == null) {
      throw settings.missing("out", "the folder, on the cluster, for the run's files");
    }
  }

  /** Fails with all the rights in Kafka that a run needs and does not have. */
  public void requireRights() {
    try (TopicAdmin admin = new TopicAdmin(new Kafka(kafka))) {
      admin.requireRights(topics.read(), topics.written(), state.topic());
    }
  }

  void requireTopics() {
    topics.resolve(new Kafka(kafka));
  }

  public boolean keepsStateInKafka() {
    return state.topic() != null;
  }

  /** Null if there is none, or no broker is named to ask. */
  public StoredState state() {
    boolean canAsk = state.topic() == null || kafka.containsKey("bootstrap.servers");
    Storage storage = canAsk ? state.find(new Kafka(kafka)) : null;
    return storage == null ? null : new StoredState(storage);
  }

  /** Null with state=none. */
  Storage makeStorage() {
    return state.make(new Kafka(kafka));
  }

  /** Fails unless the state, which may be null, holds a deployed run. */
  public void requireRun(StoredState stored) {
    if (stored == null || stored.run == null || stored.run.spans() == null) {
      throw settings.wrong("state", "a handover needs the running plan's state, and none is there");
    }
  }

  /**
   * Asks the broker for the topics, and fixes where in them the run starts.
   *
   * @param before the run that it resumes, or null
   */
  Job job(RunMetadata before) {
    List<Span> spans = topics.resolve(new Kafka(kafka));
    if (before == null || before.spans() == null) {
      checkRetention(spans);
      return job(spans, endpoint, null, readers, !readerMachines.isEmpty());
    }
    List<Span> kept = Topics.withIds(before.spans(), spans);
    return job(kept, endpoint, before, before.readers(), before.spread());
  }

  private void checkRetention(List<Span> loaded) {
    try (TopicAdmin admin = new TopicAdmin(new Kafka(kafka))) {
      Topics.checkRetention(loaded, admin, context.err::println);
    }
  }

  /** How the settings differ from a stored run in what only a handover changes. */
  List<String> changes(RunMetadata before) {
    List<String> changes = new ArrayList<>();
    if (!topics.read().equals(topicsOf(before))) {
      changes.add("the topics have changed");
    }
    long partitions = topics.resolve(new Kafka(kafka)).stream().filter(Span::events).count();
    boolean spread = !readerMachines.isEmpty();
    if ((isStated("readers") || spread) && Math.min(readers, partitions) != before.readers()) {
      changes.add("`readers` has changed");
    } else if (spread && !before.spread()) {
      changes.add("the plan now places the readers");
    }
    return changes;
  }

  private static Set<String> topicsOf(RunMetadata run) {
    return run.spans().stream().map(span -> span.partition().topic()).collect(Collectors.toSet());
  }

  private boolean isStated(String key) {
    return settings.text(key, null) != null;
  }

  /**
   * The job that takes over from a run. The status link of one that is running stays valid, unless
   * the settings differ.
   */
  public Job successor(RunMetadata before, boolean isRunning) {
    boolean same = isRunning && endpoint != null && givenToken == null && before.endpoint() != null;
    Endpoint served =
        same
            ? new Endpoint(endpoint.host(), endpoint.port(), before.endpoint().tokenHash())
            : endpoint;
    List<Span> spans = topics.resolve(new Kafka(kafka), before.spans());
    Set<String> known = topicsOf(before);
    checkRetention(
        spans.stream().filter(span -> !known.contains(span.partition().topic())).toList());
    return job(spans, served, before, readers, !readerMachines.isEmpty());
  }

  /** `before` is the run that it goes on from, or null. */
  private Job job(
      List<Span> spans, Endpoint served, RunMetadata before, int readers, boolean spread) {
    Broker broker = new Kafka(kafka);
    LiveConfig live =
        new LiveConfig(
            broker,
            spans,
            idle,
            ahead,
            topics.of("detections"),
            topics.of("outputs"),
            served,
            spread);
    RunConfig config =
        new RunConfig(
            before == null ? start : Long.valueOf(before.start()),
            before == null || isStated("lateness") ? lateness : before.lateness(),
            notation,
            maxFirings,
            readers,
            false,
            Set.of(),
            transport,
            false,
            null,
            state.isNone() ? null : snapshotMillis);
    return Job.onTopics(
        bundle, context.services, live, config, Path.of(out), context::note, context.clock);
  }

  /** Says where the results are, once it is known that the sink runs on `host`. */
  public void describe(String host) {
    context.out.println("files: " + out + " on " + host);
    if (endpoint != null) {
      // A token that the operator keeps may outlive this run, and this output may be logged.
      context.out.println(
          "status: " + endpoint.link(host, givenToken == null ? token : "YOUR_TOKEN"));
      if (endpoint.isLoopback()) {
        context.err.printf(
            "note: that is the loopback of %s; from elsewhere, first run: ssh -N -L %s:%s:%s %s%n",
            host, endpoint.port(), endpoint.host(), endpoint.port(), host);
      }
    }
  }
}
