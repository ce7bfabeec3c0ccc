package cepplanner.runtime.maven;

import cepplanner.runtime.binding.Decoder;
import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.binding.TopicDeserializer;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.BundleFiles;
import cepplanner.runtime.bundle.KmoduleClasses;
import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.cli.Launcher;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import cepplanner.runtime.manifest.Zone;
import cepplanner.runtime.routing.Router;
import cepplanner.runtime.routing.RoutingGuard;
import cepplanner.runtime.session.Globals;
import cepplanner.runtime.session.Hooks;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.commons.collections4.SetUtils;

/**
 * The build step: compiles all rules, holds the plan against the real classes, stores the metadata.
 */
public final class BuildCheck {
  private BuildCheck() {}

  /** Takes the folder that holds manifest.json, and writes the rule base metadata beside it. */
  public static void main(String[] args) {
    try {
      run(Path.of(args[0]));
    } catch (RunFailure e) {
      Launcher.standardError().println(e.getMessage());
      // This runs inside Maven, which an exit would end before it says that the build failed, and
      // which would print a cause once more.
      throw new RunFailure("The rules do not build: see the errors above.");
    }
  }

  public static void run(Path folder) {
    Path metadata = folder.resolve(BundleFiles.METADATA);
    try {
      Files.deleteIfExists(metadata);
      Bundle bundle = new Bundle(folder);
      Zone.makeDefault(bundle.manifest().zone().id());
      TableCheck tables = new TableCheck(bundle.manifest(), new BundleFiles(folder));
      tables.run();
      try {
        bundle.compileWhole();
      } catch (RunFailure e) {
        throw new RunFailure(tables.withCells(e.getMessage()), e);
      }
      checkPlan(bundle);
      for (PlannedSession session : bundle.manifest().sessions()) {
        compile(bundle, session);
      }
      Map<String, RuleBaseMetadata> all = new TreeMap<>();
      bundle.ruleBases().forEach(each -> all.put(each.base.name(), each.metadata()));
      Files.write(metadata, Json.bytes(all));
    } catch (IOException e) {
      throw RunFailure.io("write", metadata, e);
    }
  }

  private static void compile(Bundle bundle, PlannedSession session) {
    try {
      bundle.ruleBase(session.base()).part(session, Set.of());
    } catch (RunFailure e) {
      String what = "the rules compile together, but not those of session " + session.id();
      String help = "the lines above count in that session's files; tie the rules in cluster.json";
      throw new RunFailure(
          e.getMessage() + "\n" + RunFailure.message("error", "plan", what, null, help), e);
    }
  }

  public static void checkPlan(Bundle bundle) {
    bundle.compileWhole();
    Manifest manifest = bundle.manifest();
    StreamTypes read = new StreamTypes(bundle);
    for (RuleBase ruleBase : bundle.ruleBases()) {
      StreamTypes types = StreamTypes.of(manifest, ruleBase.base, ruleBase.whole());
      new KmoduleClasses(ruleBase.base.kmodule()).check();
      checkSessions(bundle, ruleBase, types);
      checkSettings(manifest, ruleBase, types, read);
    }
    // It refuses a key that the real class lacks.
    new Router(manifest, read);
    manifest.hooks().forEach(Hooks::find);
    manifest.streams().stream().filter(each -> each.decoder() != null).forEach(Decoder::find);
    manifest.streams().stream()
        .filter(each -> each.deserializer() != null)
        .forEach(TopicDeserializer::find);
  }

  private static void checkSettings(
      Manifest manifest, RuleBase ruleBase, StreamTypes own, StreamTypes read) {
    for (Manifest.Global global : manifest.globals()) {
      Type declared = ruleBase.whole().globals().get(global.name());
      if (declared != null) {
        Globals.bind(global, declared, ruleBase.whole(), manifest.zone());
      }
    }
    // A record is checked once, against the first base's class.
    for (StreamType type : own.all()) {
      StreamType first = read.get(type.name());
      if (type.type() != first.type() && !fields(type).equals(fields(first))) {
        throw new RunFailure(
            "type",
            "two rule bases get the stream %s, but declare %s with different fields"
                .formatted(Json.quote(type.name()), type.stream().type()),
            "data.json",
            "declare it alike, or give each base a stream of its own in its \"streams\"");
      }
    }
  }

  private static Set<String> fields(StreamType stream) {
    return FactJson.fieldsOf(stream.type()).stream()
        .map(field -> field.getType().getName() + " " + field.getName())
        .collect(Collectors.toSet());
  }

  /** Fails unless every rule runs in a session that gets all the streams that it can match. */
  private static void checkSessions(Bundle bundle, RuleBase ruleBase, StreamTypes types) {
    Set<String> found =
        ruleBase.inputs().keySet().stream().map(Manifest.Rule::name).collect(Collectors.toSet());
    Set<String> placed = new LinkedHashSet<>();
    ruleBase.sessions().forEach(session -> placed.addAll(session.rules()));
    Set<String> errors = new RoutingGuard(bundle, types).errors(ruleBase);
    for (String name : SetUtils.difference(placed, found)) {
      errors.add(planError("Drools found no rule " + Json.quote(name)));
    }
    for (String name : new TreeSet<>(SetUtils.difference(found, placed))) {
      errors.add(planError("no session runs the rule " + Json.quote(name)));
    }
    errors.addAll(missingTies(bundle.manifest(), ruleBase));
    if (!errors.isEmpty()) {
      throw new RunFailure(String.join("\n", errors));
    }
  }

  /** Where a rule inserts a class that, by its real supertypes, a rule of another handler reads. */
  private static Set<String> missingTies(Manifest manifest, RuleBase ruleBase) {
    Map<String, Manifest.Rule> rules = new HashMap<>();
    manifest.rules().forEach(rule -> rules.put(rule.name(), rule));
    var readers = ruleBase.readers();
    Set<String> errors = new TreeSet<>();
    for (Manifest.Insert insert : manifest.inserts()) {
      Manifest.Rule writer = rules.get(insert.rule());
      Class<?> type = ruleBase.whole().findClass(insert.type()).orElse(null);
      if (type == null || !writer.base().equals(ruleBase.base.name())) {
        continue;
      }
      for (Input input : Input.matching(insert.entryPoint(), type)) {
        readers.get(input).stream()
            .filter(reader -> !reader.handler().equals(writer.handler()))
            .findFirst()
            .ifPresent(reader -> errors.add(missingTie(writer, insert.type(), reader, input)));
      }
    }
    return errors;
  }

  private static String missingTie(
      Manifest.Rule writer, String type, Manifest.Rule reader, Input input) {
    String read = input.type().replace('$', '.');
    String what =
        "rule %s inserts %s, which rule %s of another handler reads as %s"
            .formatted(Json.quote(writer.name()), type, Json.quote(reader.name()), read);
    String help =
        "add \"types\": {%s: {\"extends\": [%s]}} to data.json, and write the bundle again"
            .formatted(Json.quote(type), Json.quote(read));
    return RunFailure.message("error", "missing-tie", what, writer.place(), help);
  }

  private static String planError(String what) {
    return RunFailure.message("error", "plan", what, "cep/manifest.json", "write the bundle again");
  }
}
