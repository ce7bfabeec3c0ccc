package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import cepplanner.runtime.Pins.Input;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The build step: compiles all rules, holds the plan against the real classes, stores the pins. */
public final class BuildCheck {
  private BuildCheck() {}

  /** Takes the folder that holds manifest.json, and writes pins.json beside it. */
  public static void main(String[] args) {
    try {
      run(Path.of(args[0]));
    } catch (RunFailure e) {
      Launcher.standardError().println(e.getMessage());
      // This runs inside Maven, which an exit would end before it says that the build failed.
      throw new RunFailure("The rules do not build: see the errors above.");
    }
  }

  static void run(Path folder) {
    Path pins = folder.resolve(Bundle.PINS);
    try {
      Files.deleteIfExists(pins);
      Bundle bundle = new Bundle(folder);
      checkPlan(bundle);
      for (PlannedSession session : bundle.manifest().sessions()) {
        compile(bundle, session);
      }
      Files.write(pins, Json.bytes(bundle.pins()));
    } catch (IOException e) {
      throw RunFailure.io("write", pins, e);
    }
  }

  private static void compile(Bundle bundle, PlannedSession session) {
    try {
      bundle.part(session, Set.of());
    } catch (RunFailure e) {
      String what = "the rules compile together, but not those of session " + session.id();
      String help = "the lines above count in that session's files; tie the rules in cluster.json";
      throw new RunFailure(
          e.getMessage() + "\n" + RunFailure.message("error", "plan", what, null, help));
    }
  }

  /** Fails unless every rule runs in a session that gets all the streams that it can match. */
  static void checkPlan(Bundle bundle) {
    StreamTypes types = new StreamTypes(bundle.manifest(), bundle.whole());
    Map<Input, List<StreamType>> matching = new HashMap<>();
    for (StreamType type : types.all()) {
      for (Input input : type.inputs()) {
        matching.computeIfAbsent(input, key -> new ArrayList<>()).add(type);
      }
    }
    Map<String, Pins.RulePin> pins = new HashMap<>();
    bundle.pins().rules().forEach(pin -> pins.put(bundle.rule(pin.rule()).name(), pin));
    Set<String> unplaced = new HashSet<>(pins.keySet());
    Routing routing = bundle.manifest().routing();
    Set<String> errors = new LinkedHashSet<>();
    for (PlannedSession session : bundle.manifest().sessions()) {
      Set<String> known = new HashSet<>(session.streams());
      for (String name : session.rules()) {
        unplaced.remove(name);
        Pins.RulePin pin = pins.get(name);
        if (pin == null) {
          errors.add(planError("Drools found no rule " + Json.quote(name)));
          continue;
        }
        for (Input input : pin.reads()) {
          for (StreamType type : matching.getOrDefault(input, List.of())) {
            if (known.add(type.name()) || routing.overlooks(name, type.name(), input)) {
              errors.add(missingStream(bundle.rule(pin.rule()), input, type));
            }
          }
        }
      }
    }
    for (String name : unplaced.stream().sorted().toList()) {
      errors.add(planError("no session runs the rule " + Json.quote(name)));
    }
    errors.addAll(missingTies(bundle));
    if (!errors.isEmpty()) {
      throw new RunFailure(String.join("\n", errors));
    }
    // It refuses a key that the real class lacks.
    new Router(bundle.manifest(), types);
  }

  /** Where a rule inserts a class that, by its real supertypes, a rule of another handler reads. */
  private static List<String> missingTies(Bundle bundle) {
    Map<String, Manifest.Rule> rules = new HashMap<>();
    bundle.manifest().rules().forEach(rule -> rules.put(rule.name(), rule));
    Map<Input, List<Manifest.Rule>> readers = new HashMap<>();
    for (Pins.RulePin pin : bundle.pins().rules()) {
      for (Input input : pin.reads()) {
        readers.computeIfAbsent(input, key -> new ArrayList<>()).add(bundle.rule(pin.rule()));
      }
    }
    Set<String> errors = new TreeSet<>();
    for (Manifest.Insert insert : bundle.manifest().inserts()) {
      Manifest.Rule writer = rules.get(insert.rule());
      Optional<Class<?>> type = bundle.whole().findClass(insert.type());
      for (Input input : type.map(t -> Input.matching(insert.entryPoint(), t)).orElse(Set.of())) {
        readers.getOrDefault(input, List.of()).stream()
            .filter(reader -> !reader.handler().equals(writer.handler()))
            .findFirst()
            .ifPresent(reader -> errors.add(missingTie(writer, insert.type(), reader, input)));
      }
    }
    return List.copyOf(errors);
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

  private static String missingStream(Manifest.Rule rule, Input input, StreamType type) {
    String stream = Json.quote(type.name());
    String read = input.type().replace('$', '.');
    String what =
        "rule %s reads %s and so can match the stream %s, which the plan does not send to it"
            .formatted(Json.quote(rule.name()), read, stream);
    String help =
        read.equals(type.stream().type())
            ? "write the bundle again"
            : "add \"extends\": [%s] to the stream %s in data.json, and write the bundle again"
                .formatted(Json.quote(read), stream);
    return RunFailure.message("error", "missing-stream", what, rule.place(), help);
  }
}
