package cepplanner.runtime.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.Engine;
import cepplanner.runtime.cli.Launcher;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.RunResult;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.Kind;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.manifest.Manifest.RuleFile;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.manifest.Zone;
import cepplanner.runtime.task.ResultFiles;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
      for (String part : parts) {
        assertTrue((out + err).contains(part), "no `" + part + "` in:\n" + out + err);
      }
      return this;
    }

    public List<JsonNode> lines(String file) throws IOException {
      List<JsonNode> lines = new ArrayList<>();
      for (String line : Files.readAllLines(dir.resolve(file))) {
        lines.add(Json.MAPPER.readTree(line));
      }
      return lines;
    }

    /** One value of each detection, by JSON pointer. */
    public List<String> detected(String pointer) throws IOException {
      return lines(ResultFiles.DETECTIONS).stream()
          .map(line -> line.at(pointer))
          .map(value -> value.isTextual() ? value.asText() : value.toString())
          .toList();
    }

    /** Each output as its rule and value, in a fixed order. */
    public List<String> outputs() throws IOException {
      return lines(ResultFiles.OUTPUTS).stream()
          .map(
              line ->
                  line.get("rule").asText() + " " + line.get("value").toString().replace("\"", ""))
          .sorted()
          .toList();
    }

    public List<String> rejected() throws IOException {
      return lines(ResultFiles.REJECTED).stream()
          .map(line -> line.get("line") + " " + line.get("reason").asText())
          .toList();
    }

    public JsonNode stats() throws IOException {
      return Json.MAPPER.readTree(dir.resolve(ResultFiles.STATS).toFile());
    }

    /** The files of one half of a `verify`. */
    public Result half(String name) {
      return new Result(exit, out, err, dir.resolve(name));
    }
  }

  public final List<Manifest.Global> globals = new ArrayList<>();
  public final List<String> channels = new ArrayList<>();
  public Class<? extends ServiceProvider> services = CaseRunner.Defaults.class;
  public Engine engine = new DirectEngine();
  public Routing routing;
  public Zone zone;

  /** Null for a new folder for each run. */
  public Path out;

  /** By session. */
  public final Map<String, Manifest.History> histories = new LinkedHashMap<>();

  public final List<String> replayed = new ArrayList<>();

  private final Path dir;
  private final String head;
  private final List<Manifest.Stream> streams = new ArrayList<>();
  private final List<Placed> rules = new ArrayList<>();
  private final List<RuleFile> shared = new ArrayList<>();
  private final Map<String, List<String>> edges = new LinkedHashMap<>();
  private final Map<String, String> bolts = new LinkedHashMap<>();
  private final List<Manifest.Base> bases = new ArrayList<>();
  private final Map<Manifest.Hook, String> hooks = new LinkedHashMap<>();
  private Bundle bundle;
  private int runs;

  public Project(Path dir, String head) throws IOException {
    this.dir = dir;
    this.head = head;
    Files.createDirectories(dir.resolve("cep"));
    Files.createDirectories(events());
  }

  public static Project abc(Path dir, String more) throws IOException {
    return new Project(dir, ABC + more).stream("A", "p.A").stream("B", "p.B").stream("C", "p.C");
  }

  public static String event(String stream, long ts, int v) {
    return "{\"@stream\": \"%s\", \"ts\": %d, \"v\": %d}".formatted(stream, ts, v);
  }

  public static Manifest.Stream streamOf(
      String name,
      String type,
      String entryPoint,
      Kind kind,
      String time,
      String key,
      String column) {
    return new Manifest.Stream(
        name,
        type,
        entryPoint,
        kind,
        time,
        key == null ? null : List.of(key),
        column,
        null,
        false,
        null);
  }

  public static Manifest.Global globalOf(
      String name, boolean used, boolean resultUsed, boolean changed) {
    return new Manifest.Global(name, used, resultUsed, changed, null, null, false);
  }

  /** A part of the manifest, from JSON with single quotes. */
  public static <T> T parse(Class<T> type, String json) throws IOException {
    return Json.MAPPER.readValue(json.replace('\'', '"'), type);
  }

  public Project stream(String json) throws IOException {
    return stream(parse(Manifest.Stream.class, json));
  }

  public Project global(String json) throws IOException {
    globals.add(parse(Manifest.Global.class, json));
    return this;
  }

  /** A hook in the session of that name. */
  public Project hook(String session, String json) throws IOException {
    hooks.put(parse(Manifest.Hook.class, json), session);
    return this;
  }

  /** The rules that follow are in this base. */
  public Project base(String json) throws IOException {
    bases.add(parse(Manifest.Base.class, json));
    return this;
  }

  private String base() {
    return bases.isEmpty() ? Manifest.MAIN : bases.get(bases.size() - 1).name();
  }

  public Project stream(String name, String type) {
    return stream(Project.streamOf(name, type, null, Kind.EVENTS, null, null, null));
  }

  public Project stream(Manifest.Stream stream) {
    streams.add(stream);
    return this;
  }

  /** A file that the reference and every session load. */
  public Project file(String name, String drl, String unlessClass) throws IOException {
    Files.writeString(dir.resolve("cep").resolve(name), drl);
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
  public Project fileOf(String session, String packageName, String drl, String... names)
      throws IOException {
    String file = packageName + ".drl";
    Files.writeString(dir.resolve("cep").resolve(file), drl);
    for (String name : names) {
      rules.add(
          new Placed(
              session,
              new Manifest.Rule(name, packageName, name, file, 1, session, null, base()),
              ""));
    }
    return this;
  }

  /** Limits what a session is sent, which is otherwise every stream. */
  public Project send(String session, String... names) {
    edges.put(session, List.of(names));
    return this;
  }

  /** Puts sessions in one bolt and machine. Each is otherwise in those of its own name. */
  public Project bolt(String bolt, String... sessions) {
    List.of(sessions).forEach(session -> bolts.put(session, bolt));
    return this;
  }

  public Path events() {
    return dir.resolve("events");
  }

  public Project events(String file, String... lines) throws IOException {
    Files.write(events().resolve(file), List.of(lines));
    return this;
  }

  private String text(Predicate<Placed> kept) {
    return head + String.join("", rules.stream().filter(kept).map(Placed::drl).distinct().toList());
  }

  private List<RuleFile> files(String resource, Predicate<Placed> kept) throws IOException {
    Files.writeString(dir.resolve("cep").resolve(resource), text(kept));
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
  public Path write() throws IOException {
    List<String> all = streams.stream().map(Manifest.Stream::name).toList();
    List<PlannedSession> sessions = new ArrayList<>();
    for (String id : rules.stream().map(Placed::session).distinct().toList()) {
      Predicate<Placed> own = placed -> placed.session().equals(id);
      List<String> names = rules.stream().filter(own).map(placed -> placed.rule().name()).toList();
      String bolt = bolts.getOrDefault(id, id);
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
              bolt,
              0,
              bolt,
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
      json.set(
          "files",
          Json.MAPPER.valueToTree(
              files(
                  base.name() + "-whole.drl", placed -> placed.rule().base().equals(base.name()))));
      whole.add(Json.MAPPER.treeToValue(json, Manifest.Base.class));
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
            zone);
    return Files.write(dir.resolve("cep/manifest.json"), Json.bytes(manifest)).getParent();
  }

  /** The job that `local` would run with these flags, for a test that makes the tasks itself. */
  public Job job(String... flags) throws IOException {
    List<Job> made = new ArrayList<>();
    engine =
        job -> {
          made.add(job);
          return new RunResult();
        };
    run(
            "local",
            Stream.concat(Stream.of("--status", "off"), Stream.of(flags)).toArray(String[]::new))
        .exits(0);
    return made.get(0);
  }

  public Result run(String command, String... flags) throws IOException {
    bundle = bundle == null ? new Bundle(write()) : bundle;
    Path out = this.out != null ? this.out : dir.resolve("out" + runs++);
    List<String> args = new ArrayList<>(List.of(command, "--events", events().toString()));
    args.addAll(List.of("--out", out.toString()));
    args.addAll(List.of(flags));
    StringWriter results = new StringWriter();
    StringWriter messages = new StringWriter();
    int exit =
        new Launcher(
                new CommandContext(
                    () -> bundle, services, new PrintWriter(results), new PrintWriter(messages)),
                engine)
            .execute(args.toArray(String[]::new));
    return new Result(exit, results.toString(), messages.toString(), out);
  }
}
