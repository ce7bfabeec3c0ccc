package cepplanner.runtime.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.cli.Launcher;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.Kind;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.manifest.Manifest.RuleFile;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.manifest.Zone;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.task.ResultFiles;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Writes what the planner would for a few rules, and runs the command line on it. */
public final class Project {
  /** Three event types, each on one line, so that the first rule is on line 5. */
  public static final String ABC =
      """
      package p;
      declare A @role(event) @timestamp(ts) ts : long v : int end
      declare B @role(event) @timestamp(ts) ts : long v : int end
      declare C @role(event) @timestamp(ts) ts : long v : int end
      """;

  private record Placed(String session, Manifest.Rule rule, String drl) {}

  public record Result(int exit, String out, String err, Path dir) {
    public Result exits(int expected) {
      assertEquals(expected, exit, out + err);
      return this;
    }

    public Result says(String... parts) {
      Fixture.assertHas(out + err, parts);
      return this;
    }

    /** Checks one value of each detection, in their order. */
    public Result detects(String pointer, String... values) {
      assertEquals(List.of(values), detected(pointer));
      return this;
    }

    public List<JsonNode> lines(String file) {
      return Uncheck.get(() -> Files.readAllLines(dir.resolve(file))).stream()
          .map(line -> Uncheck.get(() -> Json.MAPPER.readTree(line)))
          .toList();
    }

    /** One value of each detection, by JSON pointer. */
    public List<String> detected(String pointer) {
      return lines(ResultFiles.DETECTIONS).stream()
          .map(line -> line.at(pointer))
          .map(value -> value.isTextual() ? value.asText() : value.toString())
          .toList();
    }

    /** Each output as its rule and value, in a fixed order. */
    public List<String> outputs() {
      return lines(ResultFiles.OUTPUTS).stream()
          .map(line -> line.get("rule").asText() + " " + line.get("value"))
          .map(output -> output.replace("\"", ""))
          .sorted()
          .toList();
    }

    public List<String> rejected() {
      return lines(ResultFiles.REJECTED).stream()
          .map(line -> line.get("line") + " " + line.get("reason").asText())
          .toList();
    }

    public JsonNode stats() {
      return Uncheck.get(() -> Json.MAPPER.readTree(dir.resolve(ResultFiles.STATS).toFile()));
    }

    /** The files of one half of a `verify`. */
    public Result half(String name) {
      return new Result(exit, out, err, dir.resolve(name));
    }
  }

  public Class<? extends ServiceProvider> services = CaseRunner.Defaults.class;
  public Engine engine = new DirectEngine();
  public Routing routing;
  public Zone zone;

  /** Null for a new folder for each run. */
  public Path out;

  public final List<String> replayed = new ArrayList<>();

  private final Path dir;
  private final String head;
  private final List<Manifest.Stream> streams = new ArrayList<>();
  private final List<Placed> rules = new ArrayList<>();
  public Manifest.Columns columns;
  public List<String> derived;
  private final List<RuleFile> shared = new ArrayList<>();
  private final Map<String, List<String>> edges = new LinkedHashMap<>();
  private final Map<String, String> tasks = new LinkedHashMap<>();
  private final List<Manifest.Base> bases = new ArrayList<>();
  private final Map<Manifest.Hook, String> hooks = new LinkedHashMap<>();
  private final List<Manifest.Global> globals = new ArrayList<>();
  private final List<String> channels = new ArrayList<>();
  private final Map<String, Manifest.History> histories = new LinkedHashMap<>();
  private Bundle bundle;
  private int runs;

  public Project(Path dir, String head) {
    this.dir = dir;
    this.head = head;
    Uncheck.run(() -> Files.createDirectories(dir.resolve("cep")));
    Uncheck.run(() -> Files.createDirectories(events()));
  }

  public static Project abc(Path dir, String more) {
    return new Project(dir, ABC + more)
        .withStream("A", "p.A")
        .withStream("B", "p.B")
        .withStream("C", "p.C");
  }

  /** A part of the manifest, from JSON with single quotes. */
  public static <T> T parse(Class<T> type, String json) {
    return Uncheck.get(() -> Json.MAPPER.readValue(json.replace('\'', '"'), type));
  }

  /** A stream as the manifest has it, with single quotes. */
  public Project withStream(String json) {
    streams.add(parse(Manifest.Stream.class, json));
    return this;
  }

  public Project withStream(String name, String type) {
    return withStream(name, type, Kind.EVENTS, null);
  }

  public Project withStream(String name, String type, Kind kind, String time) {
    streams.add(
        new Manifest.Stream(
            name, type, null, kind, time, null, null, null, false, null, null, null, null, null));
    return this;
  }

  public Project channel(String name) {
    channels.add(name);
    return this;
  }

  /** The session can be rebuilt from the events of so long a time. */
  public Project history(String session, long millis) {
    histories.put(session, new Manifest.History(1, millis));
    return this;
  }

  public Project global(String json) {
    globals.add(parse(Manifest.Global.class, json));
    return this;
  }

  /** A hook in the session of that name. */
  public Project hook(String session, String json) {
    hooks.put(parse(Manifest.Hook.class, json), session);
    return this;
  }

  /** The rules that follow are in this base. */
  public Project base(String json) {
    bases.add(parse(Manifest.Base.class, json));
    return this;
  }

  private String base() {
    return bases.isEmpty() ? Manifest.MAIN : bases.get(bases.size() - 1).name();
  }

  /** A file that the reference and every session load. */
  public Project file(String name, String drl, String unlessClass) {
    save(name, drl);
    shared.add(new RuleFile(name, name, unlessClass));
    return this;
  }

  /** A rule in the session and handler of that name. */
  public Project rule(String session, String name, String body) {
    return rule(session, session, name, body);
  }

  public Project rule(String session, String handler, String name, String body) {
    int line = (int) text(placed -> true).lines().count() + 1;
    String packageName = head.startsWith("package p;") ? "p" : "defaultpkg";
    var rule =
        new Manifest.Rule(name, packageName, name, "règles.drl", line, handler, null, base());
    rules.add(new Placed(session, rule, "rule " + Json.quote(name) + " " + body + " end\n"));
    return this;
  }

  /** A file in another package, all of whose rules run in one session. */
  public Project fileOf(String session, String packageName, String drl, String... names) {
    String file = packageName + ".drl";
    save(file, drl);
    for (String name : names) {
      var rule = new Manifest.Rule(name, packageName, name, file, 1, session, null, base());
      rules.add(new Placed(session, rule, ""));
    }
    return this;
  }

  /** Limits what a session is sent, which is otherwise every stream. */
  public Project send(String session, String... names) {
    edges.put(session, List.of(names));
    return this;
  }

  /** Puts sessions in one task and machine. Each is otherwise in those of its own name. */
  public Project task(String task, String... sessions) {
    List.of(sessions).forEach(session -> tasks.put(session, task));
    return this;
  }

  public Path events() {
    return dir.resolve("events");
  }

  public Project events(String file, String... lines) {
    Uncheck.run(() -> Files.write(events().resolve(file), List.of(lines)));
    return this;
  }

  public Project events(String file, int count, IntFunction<String> line) {
    return events(file, IntStream.range(0, count).mapToObj(line).toArray(String[]::new));
  }

  private void save(String resource, String text) {
    Uncheck.run(() -> Files.writeString(dir.resolve("cep").resolve(resource), text));
  }

  private String text(Predicate<Placed> kept) {
    return head + String.join("", rules.stream().filter(kept).map(Placed::drl).distinct().toList());
  }

  private List<RuleFile> files(String resource, Predicate<Placed> kept) {
    save(resource, text(kept));
    List<RuleFile> files = new ArrayList<>(List.of(new RuleFile(resource, "règles.drl", null)));
    files.addAll(shared);
    rules.stream()
        .filter(kept.and(placed -> placed.drl().isEmpty()))
        .map(placed -> new RuleFile(placed.rule().file(), placed.rule().file(), null))
        .distinct()
        .forEach(files::add);
    return files;
  }

  /** Writes the manifest, and gives its folder. */
  public Path write() {
    List<String> all = streams.stream().map(Manifest.Stream::name).toList();
    List<PlannedSession> sessions = new ArrayList<>();
    for (String id : rules.stream().map(Placed::session).distinct().toList()) {
      Predicate<Placed> own = placed -> placed.session().equals(id);
      List<String> names = rules.stream().filter(own).map(placed -> placed.rule().name()).toList();
      String task = tasks.getOrDefault(id, id);
      String base = rules.stream().filter(own).findFirst().orElseThrow().rule().base();
      List<String> hosts = List.copyOf(hooks.values());
      List<Integer> hooked =
          IntStream.range(0, hosts.size())
              .filter(i -> id.startsWith(hosts.get(i)))
              .boxed()
              .toList();
      sessions.add(
          new PlannedSession(
              id,
              task,
              0,
              task,
              names,
              edges.getOrDefault(id, all),
              files(id + ".drl", own),
              base,
              hooked,
              histories.get(id),
              replayed.contains(id),
              null,
              null,
              null));
    }
    List<Manifest.Base> whole = new ArrayList<>();
    for (Manifest.Base base :
        bases.isEmpty() ? List.of(parse(Manifest.Base.class, "{'name': 'main'}")) : bases) {
      ObjectNode json = Json.MAPPER.valueToTree(base);
      var files = files(base.name() + "-whole.drl", each -> each.rule().base().equals(base.name()));
      json.set("files", Json.MAPPER.valueToTree(files));
      whole.add(Json.MAPPER.convertValue(json, Manifest.Base.class));
    }
    List<Manifest.Rule> listed = rules.stream().map(Placed::rule).distinct().toList();
    var manifest =
        new Manifest(
            1,
            streams,
            whole,
            List.copyOf(hooks.keySet()),
            listed,
            sessions,
            globals,
            channels,
            null,
            routing,
            null,
            null,
            zone,
            columns,
            derived,
            null);
    Path file = dir.resolve("cep/manifest.json");
    return Uncheck.get(() -> Files.write(file, Json.bytes(manifest))).getParent();
  }

  public StreamTypes types() {
    return new StreamTypes(new Bundle(write()));
  }

  /** The job on the event files, with settings that no flags give. */
  public Job job(RunConfig config, Path out) {
    Bundle written = new Bundle(write());
    List<EventFile> files = EventFile.find(events(), written.manifest(), note -> {});
    return Job.onFiles(written, services, files, config, out, note -> {});
  }

  /** The job that `local` would run with these flags, for a test that makes the tasks itself. */
  public Job job(String... flags) {
    List<Job> made = new ArrayList<>();
    engine =
        job -> {
          made.add(job);
          return new RunResult();
        };
    local(flags).exits(0);
    return made.get(0);
  }

  /** Runs `local` without a status server. */
  public Result local(String... flags) {
    return run(
        "local",
        Stream.concat(Stream.of("--status", "off"), Stream.of(flags)).toArray(String[]::new));
  }

  /** Runs `verify`, which must pass, and gives the plan's half. */
  public Result verified(String... flags) {
    return run("verify", flags).exits(0).half("local");
  }

  public Result run(String command, String... flags) {
    bundle = bundle == null ? new Bundle(write()) : bundle;
    Path out = this.out != null ? this.out : dir.resolve("out" + runs++);
    List<String> args = new ArrayList<>(List.of(command, "--events", events().toString()));
    args.addAll(List.of("--out", out.toString()));
    args.addAll(List.of(flags));
    StringWriter results = new StringWriter();
    StringWriter messages = new StringWriter();
    var context =
        new CommandContext(
            () -> bundle, services, new PrintWriter(results), new PrintWriter(messages));
    int exit = new Launcher(context, engine).execute(args.toArray(String[]::new));
    return new Result(exit, results.toString(), messages.toString(), out);
  }
}
