package cepplanner.runtime.manifest;

import static org.apache.commons.collections4.ListUtils.emptyIfNull;

import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What the planner tells the runtime: cep/manifest.json.
 *
 * @param derived the simple names of the types that rules insert and that are no streams
 */
public record Manifest(
    int format,
    List<Stream> streams,
    List<Base> bases,
    List<Hook> hooks,
    List<Rule> rules,
    List<PlannedSession> sessions,
    List<Global> globals,
    List<String> channels,
    List<Insert> inserts,
    Routing routing,
    Map<String, FieldUsage> reads,
    String encoding,
    Zone zone,
    Columns columns,
    List<String> derived,
    List<Table> tables) {

  public static final int FORMAT = 1;

  /** Drools' name for the entry point of a pattern that names none. */
  private static final String DEFAULT_ENTRY_POINT = "DEFAULT";

  /** The name of the only rule base of a project that names none. */
  public static final String MAIN = "main";

  /** As a stream's time: when each record arrived. */
  public static final String ARRIVAL = "@arrival";

  public Manifest {
    streams = emptyIfNull(streams);
    bases = emptyIfNull(bases);
    hooks = emptyIfNull(hooks);
    rules = emptyIfNull(rules);
    sessions = emptyIfNull(sessions);
    globals = emptyIfNull(globals);
    channels = emptyIfNull(channels);
    inserts = emptyIfNull(inserts);
    reads = reads == null ? Map.of() : reads;
    routing = routing == null ? Routing.NONE : routing;
    zone = zone == null ? Zone.UNNAMED : zone;
    columns = columns == null ? new Columns(null, null) : columns;
    derived = emptyIfNull(derived);
    tables = emptyIfNull(tables);
  }

  /** The streams of each rules task. */
  public Map<String, List<String>> edges() {
    Map<String, List<String>> edges = new LinkedHashMap<>();
    for (PlannedSession session : sessions) {
      edges.computeIfAbsent(session.bolt(), task -> new ArrayList<>()).addAll(session.streams());
    }
    return edges;
  }

  /**
   * Rules that are compiled together, and how their sessions are driven.
   *
   * @param streams those that it may get, or null for all
   * @param focus agenda groups, in the order in which they run
   * @param outputs types, whose names may lack the package
   * @param perKey null unless it has a session for each key
   * @param ordered the handlers whose results depend on the order of their matches
   * @param turns the keys of those that stay within a key
   * @param constants the tests by which rules that read what another handler writes never match it
   */
  public record Base(
      String name,
      List<RuleFile> files,
      List<String> streams,
      boolean perEvent,
      boolean cloud,
      boolean equality,
      List<String> focus,
      List<String> outputs,
      Kmodule kmodule,
      PerKey perKey,
      List<String> ordered,
      List<KeyField> turns,
      List<ConstantTest> constants) {
    public Base {
      ordered = emptyIfNull(ordered);
      turns = emptyIfNull(turns);
      constants = emptyIfNull(constants);
      kmodule = Objects.requireNonNullElse(kmodule, Kmodule.NONE);
      focus = emptyIfNull(focus);
      outputs = emptyIfNull(outputs);
    }

    public boolean gets(String stream) {
      return streams == null || streams.contains(stream);
    }
  }

  /**
   * @param keys by stream; the standing facts of the other streams go to every session
   * @param changesShared whether rules or hooks may change their copies of those
   */
  public record PerKey(Map<String, String> keys, boolean changesShared) {}

  /**
   * Where a handler's facts of a class have their key.
   *
   * @param entryPoint null for any
   * @param field null if each fact is a key of its own
   */
  public record KeyField(String handler, String type, String entryPoint, String field) {}

  /** The rule's patterns on a type match only facts whose field has one of these values. */
  public record ConstantTest(
      String rule, String type, String entryPoint, String field, List<String> values) {}

  /** `every` is in milliseconds, for a tick. */
  public record Hook(
      @JsonProperty("class") String className,
      When at,
      Long every,
      String base,
      String handler,
      List<String> writes) {
    public Hook {
      base = Objects.requireNonNullElse(base, MAIN);
      writes = emptyIfNull(writes);
    }
  }

  public enum When {
    @JsonProperty("start")
    START,
    @JsonProperty("fired")
    FIRED,
    @JsonProperty("tick")
    TICK
  }

  public enum Kind {
    @JsonProperty("events")
    EVENTS,
    @JsonProperty("latest")
    LATEST,
    @JsonProperty("reference")
    REFERENCE
  }

  /**
   * @param retain after how many milliseconds its facts are deleted, or null
   * @param live whether reference facts change during a run
   * @param deserializer null unless one reads its topic
   * @param headers those that its records have on a topic, with their values
   * @param files the names of its event files, where `*` stands for any text
   * @param hashedTime what stands for its time in fingerprints, if that is another; else null
   */
  public record Stream(
      String name,
      String type,
      String entryPoint,
      Kind kind,
      String time,
      List<String> key,
      String column,
      Long retain,
      boolean live,
      String decoder,
      Deserializer deserializer,
      Map<String, String> headers,
      List<String> files,
      String hashedTime) {
    public Stream {
      headers = headers == null ? Map.of() : headers;
      files = emptyIfNull(files);
      entryPoint = entryPoint == null ? DEFAULT_ENTRY_POINT : entryPoint;
      kind = kind == null ? Kind.EVENTS : kind;
      key = emptyIfNull(key);
    }

    /** Whether a record takes the place of the one before it with the same key. */
    public boolean replaces() {
      return kind == Kind.LATEST || (kind == Kind.REFERENCE && !key.isEmpty());
    }
  }

  /** A Kafka `Deserializer`, with what it is configured with. */
  public record Deserializer(
      @JsonProperty("class") String className, Map<String, String> settings) {}

  /** The titles of the columns with the date and the time: null if unnamed, empty for none. */
  public record Columns(List<String> date, List<String> time) {}

  /**
   * A decision table.
   *
   * @param path that of the rule file that it has become
   * @param cells a resource with the cell of each line of that file
   */
  public record Table(String path, String sheet, String cells) {}

  /** A rule may insert this class, if there is one of this name. */
  public record Insert(String rule, String type, String entryPoint) {
    public Insert {
      entryPoint = entryPoint == null ? DEFAULT_ENTRY_POINT : entryPoint;
    }
  }

  public record RuleFile(String resource, String path, String unlessClass) {}

  public record Rule(
      String name,
      @JsonProperty("package") String packageName,
      String drlName,
      String file,
      int line,
      String handler,
      String action,
      String base) {
    public Rule {
      base = Objects.requireNonNullElse(base, MAIN);
    }

    public RuleId id() {
      boolean unnamed = packageName == null || packageName.isEmpty();
      return new RuleId(unnamed ? "defaultpkg" : packageName, drlName);
    }

    public String place() {
      return line == 0 ? file : file + ":" + line;
    }
  }

  /** A rule as Drools names it. */
  public record RuleId(String packageName, String name) {
    public static RuleId of(org.kie.api.definition.rule.Rule rule) {
      return new RuleId(rule.getPackageName(), rule.getName());
    }
  }

  /** A session's state follows from the events of the last `steps` times `millis`. */
  public record History(long steps, long millis) {}

  public record Reason(String rule, String reason) {
    public String text() {
      return "rule " + Json.quote(rule) + " " + reason;
    }
  }

  /**
   * @param history null if its state can depend on events of any age, as `unbounded` explains
   * @param replay whether Drools' snapshot of it would be inexact, though its history is bounded
   * @param unsaved its state that no snapshot holds
   * @param fingerprint of all that the planner knows to decide its state
   */
  public record PlannedSession(
      String id,
      String machine,
      int core,
      String bolt,
      List<String> rules,
      List<String> streams,
      List<RuleFile> files,
      String base,
      List<Integer> hooks,
      History history,
      boolean replay,
      List<Reason> unbounded,
      List<Reason> unsaved,
      String fingerprint) {
    public PlannedSession {
      unbounded = emptyIfNull(unbounded);
      unsaved = emptyIfNull(unsaved);
      base = Objects.requireNonNullElse(base, MAIN);
      hooks = emptyIfNull(hooks);
    }
  }

  /** `drain` marks a list whose items are outputs. */
  public record Global(
      String name,
      boolean used,
      boolean resultUsed,
      boolean changed,
      String role,
      JsonNode value,
      boolean drain) {
    public boolean isOutput() {
      return "output".equals(role);
    }

    public boolean isExternal() {
      return "external".equals(role);
    }
  }
}
