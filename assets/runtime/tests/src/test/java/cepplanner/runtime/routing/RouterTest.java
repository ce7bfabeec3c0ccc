package cepplanner.runtime.routing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Model.Card;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.manifest.Routing.Node;
import cepplanner.runtime.manifest.Routing.Route;
import cepplanner.runtime.manifest.Routing.Target;
import cepplanner.runtime.transport.Message;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which of three sessions get a fact. Where a filter cannot tell, all that test the field do. */
class RouterTest extends Fixture {
  private static final List<Integer> ALL = List.of(0, 1, 2);
  private static final List<Target> EACH =
      ALL.stream().map(session -> new Target(List.of(session), null, false)).toList();

  /** Its one value shows under each type, and a getter of the wrong type throws. */
  public static class Reading {
    private Object held;

    public String getText() {
      return (String) held;
    }

    public Double getNumber() {
      return (Double) held;
    }

    public Long getCount() {
      return (Long) held;
    }

    public Card getCard() {
      return (Card) held;
    }
  }

  private static Reading reading(Object value) {
    Reading reading = new Reading();
    reading.held = value;
    return reading;
  }

  private static Node leaf(Integer... to) {
    return new Node(List.of(to), null, null, null, null, null);
  }

  /** "DEBIT" goes to session 0, "7" to 1, and any other text to 2. */
  private static Node byText(String field) {
    return new Node(ALL, field, Map.of("DEBIT", leaf(0), "7", leaf(1)), leaf(2), null, null);
  }

  /** Below 0 goes to session 0, from 0 to 1, and from 10 to 2. */
  private static Node byNumber(String field) {
    return new Node(ALL, field, null, null, List.of(0.0, 10.0), List.of(leaf(0), leaf(1), leaf(2)));
  }

  private Function<Object, List<Integer>> router(
      Map<String, String> fields, List<Target> targets, Node tree) {
    Project project =
        new Project(dir, "package p;\n").withStream("R", Reading.class.getCanonicalName());
    Stream.of("x", "y", "z").forEach(name -> project.rule(name, name, "when Object() then"));
    Route route = new Route(fields, targets, tree, Map.of());
    project.routing = new Routing(Map.of("R", route), Map.of(), List.of(), Set.of());
    Bundle bundle = new Bundle(project.write());
    StreamTypes types = new StreamTypes(bundle);
    Router router = new Router(bundle.manifest(), types);
    return fact -> {
      var event = new Message.Event(0, "e", 0, 1, "R", "", false, new byte[1], fact, null);
      return Arrays.stream(router.sessions(event)).boxed().toList();
    };
  }

  /** For each value, the sessions that get it. */
  private String routed(Map<String, String> fields, Node tree, Object... values) {
    var router = router(fields, EACH, tree);
    return Arrays.stream(values).map(RouterTest::reading).map(router).toList().toString();
  }

  /** The planner's test of its own hash has the same figures. */
  @Test
  void keysFallIntoTheShardsThatThePlannerExpects() {
    assertEquals(
        List.of(783, 446, 906, 120, 906, 906, 783),
        Stream.of("0", "car-17", "42", "Öl 🚗", 42, 42L, null)
            .map(key -> Routing.shardOf(key, 1000))
            .toList());
  }

  @Test
  void textsEnumsAndWholeNumbersAreLookedUp() {
    assertEquals(
        "[[0], [1], [2], [2]]",
        routed(Map.of("text", "String"), byText("text"), "DEBIT", "7", "debit", ""));
    assertEquals(
        "[[0], [2]]", routed(Map.of("card", "Card"), byText("card"), Card.DEBIT, Card.CREDIT));
    assertEquals("[[1], [2]]", routed(Map.of("count", "long"), byText("count"), 7L, 70L));
  }

  @Test
  void aNumberOnACutBelongsToThePartAbove() {
    Object[] values = {-1 / 0.0, -1e-300, 0.0, Math.nextDown(10.0), 10.0, 1 / 0.0};
    assertEquals(
        "[[0], [0], [1], [1], [2], [2]]",
        routed(Map.of("number", "double"), byNumber("number"), values));
  }

  @Test
  void nullNanMinusZeroAndAGetterThatThrowsPass() {
    assertEquals(
        List.of(ALL, ALL, ALL, ALL).toString(),
        routed(Map.of(), byNumber("number"), null, Double.NaN, -0.0, "no number"));
    assertEquals(List.of(ALL, ALL).toString(), routed(Map.of(), byText("text"), null, 7L));
  }

  @Test
  void aFieldThatIsNotWhatThePlannerTookItForFiltersNothing() {
    String all = List.of(ALL).toString();
    assertEquals(all, routed(Map.of("number", "long"), byText("number"), 7.0));
    assertEquals(all, routed(Map.of(), byNumber("text"), "5"));
    assertEquals(all, routed(Map.of(), byText("missing"), "7"));
  }

  @Test
  void aSubclassIsFilteredUnlessItHasAGetterOfItsOwn() {
    var router = router(Map.of(), EACH, byText("text"));
    Reading plain = new Reading() {};
    plain.held = "7";
    assertEquals(router.apply(reading("7")), router.apply(plain));
    assertEquals(1, router.apply(plain).size());
    Reading computing =
        new Reading() {
          @Override
          public String getText() {
            return "7";
          }
        };
    assertEquals(ALL, router.apply(computing));
  }

  @Test
  void aKeyChoosesOneShardBesideTheWholeReaders() {
    List<Target> targets =
        List.of(new Target(List.of(0, 2), "text", false), new Target(List.of(1), null, false));
    var router = router(Map.of("text", "String"), targets, leaf(0, 1));
    assertEquals(List.of(0, 1), router.apply(reading("car-17")));
    assertEquals(List.of(1, 2), router.apply(reading("42")));
    assertEquals(List.of(1, 2), router.apply(reading(null)));
    // Its getter throws, and so will every rule that joins on it, in whichever shard.
    assertEquals(List.of(1, 2), router.apply(reading(42L)));
  }

  @Test
  void aKeyThatIsMissingOrNoWholeNumberIsRefused() {
    for (String key : List.of("missing", "number")) {
      List<Target> targets = List.of(new Target(ALL, key, false));
      assertHas(
          failureOf(() -> router(Map.of(), targets, leaf(0))), "by `" + key + "`", "--no-shards");
    }
  }
}
