package cepplanner.runtime.routing;

import cepplanner.runtime.binding.FlatRecord;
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
import cepplanner.runtime.transport.Message.Event;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.collections4.ListValuedMap;
import org.apache.commons.collections4.multimap.ArrayListValuedHashMap;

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
    if (event.deletes() || event.fact() instanceof FlatRecord) {
      return;
    }
    StreamType stream = types.get(event.stream());
    if (event.fact().getClass() == stream.type()) {
      return;
    }
    Supply supply = new Supply(stream, event.fact().getClass());
    if (met.add(supply)) {
      ListValuedMap<Input, Supply> supplies = new ArrayListValuedHashMap<>();
      Input.matching(stream.stream().entryPoint(), supply.built())
          .forEach(input -> supplies.put(input, supply));
      stream.inputs().forEach(supplies::remove);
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
    ListValuedMap<Input, Supply> supplies = new ArrayListValuedHashMap<>();
    for (StreamType stream : types.all()) {
      subtypes
          .inputs(stream)
          .forEach((input, built) -> supplies.put(input, new Supply(stream, built)));
    }
    return errors(ruleBase, supplies);
  }

  private Set<String> errors(RuleBase ruleBase, ListValuedMap<Input, Supply> supplies) {
    Map<Manifest.Rule, List<Input>> inputs = ruleBase.inputs();
    Map<String, Manifest.Rule> rules = new HashMap<>();
    inputs.keySet().forEach(rule -> rules.put(rule.name(), rule));
    Routing routing = bundle.manifest().routing();
    Set<String> errors = new LinkedHashSet<>();
    for (PlannedSession session : ruleBase.sessions()) {
      Set<String> known = new HashSet<>(session.streams());
      for (String name : session.rules().stream().filter(rules::containsKey).toList()) {
        for (Input input : inputs.get(rules.get(name))) {
          for (Supply supply : supplies.get(input)) {
            String stream = supply.stream().name();
            if (known.add(stream) || routing.overlooks(name, stream, input.type())) {
              errors.add(missingStream(rules.get(name), input, supply));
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
