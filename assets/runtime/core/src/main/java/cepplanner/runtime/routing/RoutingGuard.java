package cepplanner.runtime.routing;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.binding.Subtypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import cepplanner.runtime.manifest.RuleBaseMetadata.RuleInputs;
import cepplanner.runtime.transport.Message.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Holds the plan against the real classes of a stream's facts: every rule that can match one must
 * be sent it. The build asks for the classes that it can find, and a reader for those that it
 * meets.
 */
public final class RoutingGuard {
  private record Supply(StreamType stream, Class<?> built) {}

  private final Bundle bundle;
  private final StreamTypes types;
  private final Set<Supply> met = new HashSet<>();

  public RoutingGuard(Bundle bundle, StreamTypes types) {
    this.bundle = bundle;
    this.types = types;
  }

  public void check(Event event) {
    StreamType stream = types.get(event.stream());
    if (event.deletes() || event.fact().getClass() == stream.type()) {
      return;
    }
    Supply supply = new Supply(stream, event.fact().getClass());
    if (met.add(supply)) {
      Map<Input, List<Supply>> supplies = new HashMap<>();
      Input.matching(stream.stream().entryPoint(), supply.built())
          .forEach(input -> supplies.put(input, List.of(supply)));
      supplies.keySet().removeAll(stream.inputs());
      List<String> errors =
          bundle.ruleBases().stream()
              .filter(ruleBase -> ruleBase.base.gets(stream.name()))
              .flatMap(ruleBase -> errors(ruleBase, supplies).stream())
              .toList();
      if (!errors.isEmpty()) {
        throw new RunFailure(String.join("\n", errors));
      }
    }
  }

  /** For the build; the streams are those of this base. */
  public Set<String> errors(RuleBase ruleBase) {
    Subtypes subtypes = new Subtypes(ruleBase, types);
    Map<Input, List<Supply>> supplies = new HashMap<>();
    for (StreamType stream : types.all()) {
      subtypes
          .inputs(stream)
          .forEach(
              (input, built) ->
                  supplies
                      .computeIfAbsent(input, key -> new ArrayList<>())
                      .add(new Supply(stream, built)));
    }
    return errors(ruleBase, supplies);
  }

  private Set<String> errors(RuleBase ruleBase, Map<Input, List<Supply>> supplies) {
    Map<String, RuleInputs> inputsOfRules = new HashMap<>();
    ruleBase
        .metadata()
        .rules()
        .forEach(each -> inputsOfRules.put(ruleBase.rule(each.rule()).name(), each));
    Routing routing = bundle.manifest().routing();
    Set<String> errors = new LinkedHashSet<>();
    for (PlannedSession session : ruleBase.sessions()) {
      Set<String> known = new HashSet<>(session.streams());
      for (String name : session.rules().stream().filter(inputsOfRules::containsKey).toList()) {
        for (Input input : inputsOfRules.get(name).reads()) {
          for (Supply supply : supplies.getOrDefault(input, List.of())) {
            String stream = supply.stream().name();
            if (known.add(stream) || routing.overlooks(name, stream, input.type())) {
              errors.add(
                  missingStream(ruleBase.rule(inputsOfRules.get(name).rule()), input, supply));
            }
          }
        }
      }
    }
    return errors;
  }

  private static String missingStream(Manifest.Rule rule, Input input, Supply supply) {
    String stream = Json.quote(supply.stream().name());
    String read = Json.quote(input.type().replace('$', '.'));
    String built = Json.quote(supply.built().getName().replace('$', '.'));
    String what =
        "rule %s reads %s and so can match the stream %s, which the plan does not send to it"
            .formatted(Json.quote(rule.name()), input.type().replace('$', '.'), stream);
    String remedy;
    if (supply.built() == supply.stream().type()) {
      remedy = "add \"extends\": [%s] to the stream %s".formatted(read, stream);
    } else {
      remedy = "add %s to the \"subtypes\" of the stream %s".formatted(built, stream);
      if (!read.equals(built)) {
        remedy += ", and \"types\": {%s: {\"extends\": [%s]}},".formatted(built, read);
      }
    }
    String help =
        read.equals(Json.quote(supply.stream().stream().type()))
            ? "write the bundle again"
            : remedy + " in data.json, and write the bundle again";
    return RunFailure.message("error", "missing-stream", what, rule.place(), help);
  }
}
