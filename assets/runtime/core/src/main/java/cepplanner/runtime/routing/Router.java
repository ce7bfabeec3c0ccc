package cepplanner.runtime.routing;

import cepplanner.runtime.binding.FlatRecord;
import cepplanner.runtime.binding.Getter;
import cepplanner.runtime.binding.KeyReader;
import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.manifest.Routing.Node;
import cepplanner.runtime.manifest.Routing.Route;
import cepplanner.runtime.manifest.Routing.Target;
import cepplanner.runtime.transport.Message.Event;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Says which sessions must get a fact. It asks for each tested field once, so its cost does not
 * grow with the number of rules. In doubt, a fact goes to every session that tests the field.
 */
public final class Router {
  private interface Step {
    int[] sessions(Object fact, long place);
  }

  private final Map<String, Step> steps = new HashMap<>();
  private final Map<String, int[]> everyone = new HashMap<>();

  public Router(Manifest manifest, StreamTypes types) {
    Map<String, IntStream.Builder> readers = new HashMap<>();
    types.all().forEach(type -> readers.put(type.name(), IntStream.builder()));
    List<PlannedSession> sessions = manifest.sessions();
    for (int index = 0; index < sessions.size(); index++) {
      for (String stream : sessions.get(index).streams()) {
        readers.getOrDefault(stream, IntStream.builder()).add(index);
      }
    }
    for (StreamType type : types.all()) {
      Route route = manifest.routing().routes().get(type.name());
      int[] all = readers.get(type.name()).build().toArray();
      everyone.put(type.name(), all);
      steps.put(
          type.name(), route == null ? (fact, place) -> all : new Compiler(type, route).root());
    }
  }

  /**
   * The sessions' indexes in the manifest, ascending. The array may be shared: do not change it.
   *
   * @param event with a fact that no rule has seen; a deletion goes to all who read its stream
   */
  public int[] sessions(Event event) {
    return event.deletes()
        ? everyone.get(event.stream())
        : steps
            .get(event.stream())
            .sessions(event.fact(), 31L * event.source().hashCode() + event.line());
  }

  private static final class Compiler {
    private final StreamType stream;
    private final Route route;
    private final Map<String, Optional<Getter>> getters = new HashMap<>();
    private final Map<List<Integer>, Step> leaves = new HashMap<>();

    Compiler(StreamType stream, Route route) {
      this.stream = stream;
      this.route = route;
    }

    Step root() {
      Step exact = step(route.tree());
      Step any = leaf(route.tree().to());
      Class<?> type = stream.type();
      Map<Class<?>, Step> bySubclass = new HashMap<>();
      Function<Class<?>, Step> choose = subclass -> readsAlike(subclass) ? exact : any;
      return (fact, place) ->
          (fact.getClass() == type || fact instanceof FlatRecord
                  ? exact
                  : bySubclass.computeIfAbsent(fact.getClass(), choose))
              .sessions(fact, place);
    }

    /** A subclass in a jar may compute what the planner took for a plain field. */
    private boolean readsAlike(Class<?> subclass) {
      return getters.values().stream()
          .flatMap(Optional::stream)
          .allMatch(
              own ->
                  Modifier.isAbstract(own.member().getModifiers())
                      || Getter.of(subclass, own.name())
                          .filter(other -> other.member().equals(own.member()))
                          .isPresent());
    }

    private Step step(Node node) {
      Step any = leaf(node.to());
      Getter getter = node.field() == null ? null : getter(node.field()).orElse(null);
      if (getter == null) {
        return any;
      }
      if (node.cuts() == null) {
        Map<String, Step> listed = new HashMap<>();
        node.listed().forEach((text, child) -> listed.put(text, step(child)));
        Step other = step(node.other());
        return (fact, place) -> {
          Object value = getter.readOrNull(fact);
          return (value == null ? any : listed.getOrDefault(Routing.text(value), other))
              .sessions(fact, place);
        };
      }
      double[] cuts = node.cuts().stream().mapToDouble(Double::doubleValue).toArray();
      Step[] parts = node.parts().stream().map(this::step).toArray(Step[]::new);
      return (fact, place) -> {
        double value =
            getter.readOrNull(fact) instanceof Number number ? number.doubleValue() : Double.NaN;
        // Drools compares these two sometimes as `==` does, and sometimes as `equals`.
        if (Double.isNaN(value) || Double.compare(value, -0.0) == 0) {
          return any.sessions(fact, place);
        }
        int cut = Arrays.binarySearch(cuts, value);
        return parts[cut < 0 ? -cut - 1 : cut + 1].sessions(fact, place);
      };
    }

    /** Empty if the real class has no such field as the planner took it to have. */
    private Optional<Getter> getter(String field) {
      String expected = route.fields().get(field);
      return getters.computeIfAbsent(
          field,
          name ->
              Getter.of(stream.type(), name)
                  .filter(real -> expected == null || real.holds(expected)));
    }

    private Step leaf(List<Integer> to) {
      return leaves.computeIfAbsent(
          to, places -> newLeaf(places.stream().map(route.targets()::get).toList()));
    }

    private Step newLeaf(List<Target> targets) {
      int[] whole =
          targets.stream()
              .filter(target -> target.key() == null && !target.spread())
              .flatMap(target -> target.sessions().stream())
              .mapToInt(Integer::intValue)
              .sorted()
              .toArray();
      List<Target> keyed =
          targets.stream().filter(target -> target.key() != null || target.spread()).toList();
      if (keyed.isEmpty()) {
        return (fact, place) -> whole;
      }
      KeyReader[] keys =
          keyed.stream()
              .map(target -> target.spread() ? null : key(target.key()))
              .toArray(KeyReader[]::new);
      return (fact, place) -> {
        int[] sessions = Arrays.copyOf(whole, whole.length + keys.length);
        for (int i = 0; i < keys.length; i++) {
          List<Integer> shards = keyed.get(i).sessions();
          Object key = keys[i] == null ? (Object) place : keys[i].text(fact);
          sessions[whole.length + i] = shards.get(Routing.shardOf(key, shards.size()));
        }
        Arrays.sort(sessions);
        return sessions;
      };
    }

    /** A join between two kinds of field was never taken for one on a key. */
    private KeyReader key(String field) {
      String known = route.fields().get(field);
      if (known != null && getter(field).isEmpty()) {
        String what =
            "the plan shards the stream %s by `%s`, but %s has no such field of the type %s"
                .formatted(Json.quote(stream.name()), field, stream.stream().type(), known);
        String help = "mend the stream's \"fields\" or `shard_by`, or plan with --no-shards";
        throw new RunFailure("key", what, null, help);
      }
      return stream.keyReader(field);
    }
  }
}
