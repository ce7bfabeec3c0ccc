package cepplanner.runtime;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/** What the planner tells the runtime: cep/manifest.json. */
record Manifest(
    int format,
    List<Stream> streams,
    List<RuleFile> files,
    List<Rule> rules,
    List<PlannedSession> sessions,
    List<Global> globals,
    List<String> channels,
    List<Insert> inserts,
    Routing routing) {

  static final int FORMAT = 1;

  /** Drools' name for the entry point of a pattern that names none. */
  static final String DEFAULT_ENTRY_POINT = "DEFAULT";

  Manifest {
    streams = orEmpty(streams);
    files = orEmpty(files);
    rules = orEmpty(rules);
    sessions = orEmpty(sessions);
    globals = orEmpty(globals);
    channels = orEmpty(channels);
    inserts = orEmpty(inserts);
    routing = routing == null ? Routing.NONE : routing;
  }

  private static <T> List<T> orEmpty(List<T> list) {
    return list == null ? List.of() : list;
  }

  enum Kind {
    @JsonProperty("events")
    EVENTS,
    @JsonProperty("latest")
    LATEST,
    @JsonProperty("reference")
    REFERENCE
  }

  record Stream(
      String name,
      String type,
      String entryPoint,
      Kind kind,
      String time,
      String key,
      String column) {
    Stream {
      entryPoint = entryPoint == null ? DEFAULT_ENTRY_POINT : entryPoint;
      kind = kind == null ? Kind.EVENTS : kind;
    }
  }

  /** A rule may insert this class, if there is one of this name. */
  record Insert(String rule, String type, String entryPoint) {
    Insert {
      entryPoint = entryPoint == null ? DEFAULT_ENTRY_POINT : entryPoint;
    }
  }

  record RuleFile(String resource, String path, String unlessClass) {}

  record Rule(
      String name,
      @JsonProperty("package") String packageName,
      String drlName,
      String file,
      int line,
      String handler,
      String action) {

    RuleId id() {
      boolean unnamed = packageName == null || packageName.isEmpty();
      return new RuleId(unnamed ? "defaultpkg" : packageName, drlName);
    }

    String place() {
      return file + ":" + line;
    }
  }

  /** A rule as Drools names it. */
  record RuleId(String packageName, String name) {
    static RuleId of(org.kie.api.definition.rule.Rule rule) {
      return new RuleId(rule.getPackageName(), rule.getName());
    }
  }

  record PlannedSession(
      String id,
      String machine,
      int core,
      String bolt,
      List<String> rules,
      List<String> streams,
      List<RuleFile> files) {}

  record Global(String name, boolean used, boolean resultUsed, boolean changed) {}
}
