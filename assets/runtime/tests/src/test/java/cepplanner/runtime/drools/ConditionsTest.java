package cepplanner.runtime.drools;

import static cepplanner.runtime.harness.Fixture.assertHas;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import cepplanner.runtime.bundle.UserClassLoader;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.drools.core.reteoo.CompositeObjectSinkAdapter;
import org.drools.kiesession.rulebase.InternalKnowledgeBase;
import org.drools.kiesession.rulebase.KnowledgeBaseFactory;
import org.junit.jupiter.api.Test;
import org.kie.api.KieBase;
import org.kie.api.KieBaseConfiguration;
import org.kie.api.KieServices;
import org.kie.api.conf.EventProcessingOption;
import org.kie.api.definition.type.Role;
import org.kie.api.definition.type.Timestamp;
import org.kie.api.event.rule.BeforeMatchFiredEvent;
import org.kie.api.event.rule.DefaultAgendaEventListener;
import org.kie.api.io.ResourceType;
import org.kie.api.runtime.KieSession;
import org.kie.internal.builder.KnowledgeBuilder;
import org.kie.internal.builder.KnowledgeBuilderFactory;

/** Many rules in one of our sessions, against Drools' interpreter on each of them alone. */
public class ConditionsTest {
  public enum Mode {
    LOW,
    HIGH
  }

  @Role(Role.Type.EVENT)
  @Timestamp("ts")
  public static final class Lot {
    private final Map<String, Object> values;

    Lot(Map<String, Object> values) {
      this.values = values;
    }

    public long getTs() {
      return (Integer) values.get("id") * 1000L;
    }

    public int getI() {
      return (Integer) values.get("i");
    }

    public int getN() {
      return (Integer) values.get("n");
    }

    public long getL() {
      return (Long) values.get("l");
    }

    public double getD() {
      return (Double) values.get("d");
    }

    public float getF() {
      return (Float) values.get("f");
    }

    public short getH() {
      return (Short) values.get("h");
    }

    public char getC() {
      return (Character) values.get("c");
    }

    public boolean isOn() {
      return (Boolean) values.get("on");
    }

    public Integer getBoxedI() {
      return (Integer) values.get("boxedI");
    }

    public Long getBoxedL() {
      return (Long) values.get("boxedL");
    }

    public Double getBoxedD() {
      return (Double) values.get("boxedD");
    }

    public String getS() {
      return (String) values.get("s");
    }

    public Mode getMode() {
      return (Mode) values.get("mode");
    }

    public Date getDay() {
      return (Date) values.get("day");
    }

    public BigInteger getBig() {
      return (BigInteger) values.get("big");
    }

    public BigDecimal getPrice() {
      return (BigDecimal) values.get("price");
    }

    public Number getAny() {
      return (Number) values.get("any");
    }

    public Map<String, Object> getAttrs() {
      return getI() > 1 ? Map.of("a", getAny(), "size", 7) : Map.of();
    }

    @Override
    public String toString() {
      return values.get("id").toString();
    }
  }

  public static final class Low {
    private Low() {}

    public static final class Limits {
      public static final int MAX = 1;
      public static final double PRICE = 9.99;
      public static final List<Integer> ALL = List.of(1);

      private Limits() {}
    }
  }

  public static final class High {
    private High() {}

    public static final class Limits {
      public static final int MAX = 3;
      public static final double PRICE = 19.99;
      public static final List<Integer> ALL = List.of(2, 3);

      private Limits() {}
    }
  }

  private static final String[] COMPARISONS = {"==", "!=", "<", "<=", ">", ">="};

  /** Each has one of these values in each field. */
  private static List<Lot> lots(int count) {
    Map<String, Object[]> choices = new TreeMap<>();
    choices.put("i", new Object[] {-3, 0, 1, 2, 3, 16_777_217, Integer.MAX_VALUE});
    choices.put("n", new Object[] {1, 2, 10, -4});
    choices.put("l", new Object[] {-3L, 0L, 1L, 2L, 3L, 4_294_967_297L, 9_007_199_254_740_993L});
    choices.put(
        "d", new Object[] {Double.NaN, -0.0, 0.0, 0.1, 1.0, 1.5, 3.0, 16_777_216.0, 1 / 0.0});
    choices.put("f", new Object[] {Float.NaN, -0.0f, 0.0f, 0.1f, 1.0f, 1.5f});
    choices.put("h", new Object[] {(short) 0, (short) 1, (short) 3});
    choices.put("c", new Object[] {'a', 'b', '1'});
    choices.put("on", new Object[] {true, false});
    choices.put("boxedI", new Object[] {null, 0, 1, 2, 3});
    choices.put("boxedL", new Object[] {null, 0L, 1L, 3L, 9_007_199_254_740_992L});
    choices.put("boxedD", new Object[] {null, Double.NaN, -0.0, 0.1, 1.0});
    choices.put("s", new Object[] {null, "", "a", "a b", "ab", "1", "1.0", "10", "2"});
    choices.put("mode", new Object[] {null, Mode.LOW, Mode.HIGH});
    choices.put(
        "day", new Object[] {null, new Date(0), new java.sql.Timestamp(0), new Date(86_400_000)});
    choices.put("big", new Object[] {BigInteger.ZERO, BigInteger.ONE, BigInteger.valueOf(3)});
    choices.put("any", new Object[] {1, -1.5, 2L, 0.5});
    Random random = new Random(1);
    List<Lot> lots = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      Map<String, Object> values = new HashMap<>(Map.of("id", id));
      choices.forEach((name, all) -> values.put(name, all[random.nextInt(all.length)]));
      lots.add(new Lot(values));
    }
    return lots;
  }

  /** A package whose rules are named by their conditions. */
  private static String drl(List<String> conditions) {
    return drl("p", Low.Limits.class, conditions);
  }

  private static String drl(String name, Class<?> limits, List<String> conditions) {
    StringBuilder drl = new StringBuilder("package " + name + ";\n");
    for (Class<?> each : List.of(Lot.class, Mode.class, limits)) {
      drl.append("import ").append(each.getCanonicalName()).append(";\n");
    }
    drl.append("function boolean over(int v) { return v > Limits.MAX; }\n");
    drl.append("query above_" + name + "(int least) Lot(n > least) end\n");
    for (String each : conditions) {
      String dialect = each.startsWith("/* java */") ? "java" : "mvel";
      String body =
          each.replace("above", "above_" + name)
              + " then"
              + (each.contains("[early]") ? " then[early]" : "");
      drl.append("rule %s dialect '%s' when %s end\n".formatted(Json.quote(each), dialect, body));
    }
    return drl.toString();
  }

  private static KieBase ours(String... files) {
    Manifest.Base base = Project.parse(Manifest.Base.class, "{'name': 'main'}");
    List<DrlFile> texts =
        IntStream.range(0, files.length)
            .mapToObj(at -> new DrlFile(at + ".drl", files[at]))
            .toList();
    return new RuleCompiler(UserClassLoader.ORIGINAL, base).compile(texts).drools();
  }

  /** Stock Drools; `alone` without its compiler, its index of constants and its shared nodes. */
  private static KieBase stock(String drl, boolean alone) {
    KnowledgeBuilder builder = KnowledgeBuilderFactory.newKnowledgeBuilder();
    builder.add(
        KieServices.get().getResources().newByteArrayResource(drl.getBytes()), ResourceType.DRL);
    assertEquals("", builder.getErrors().toString());
    KieBaseConfiguration configuration = KieServices.get().newKieBaseConfiguration();
    configuration.setOption(EventProcessingOption.STREAM);
    configuration.setProperty("drools.jittingThreshold", alone ? "-1" : "0");
    if (alone) {
      configuration.setProperty("drools.alphaNodeHashingThreshold", "0");
      configuration.setProperty("drools.alphaNodeRangeIndexThreshold", "0");
      configuration.setProperty("drools.shareAlphaNodes", "false");
      configuration.setProperty("drools.shareBetaNodes", "false");
    }
    InternalKnowledgeBase base = KnowledgeBaseFactory.newKnowledgeBase(configuration);
    base.addPackages(builder.getKnowledgePackages());
    return base;
  }

  /** The matches of each rule. */
  private static Map<String, Set<String>> run(KieBase base, List<Lot> lots) {
    Map<String, Set<String>> found = new TreeMap<>();
    KieSession session = base.newKieSession(CompiledRules.withPseudoClock(), null);
    session.addEventListener(
        new DefaultAgendaEventListener() {
          @Override
          public void beforeMatchFired(BeforeMatchFiredEvent event) {
            var rule = event.getMatch().getRule();
            var facts =
                event.getMatch().getObjects().stream()
                    .filter(fact -> fact instanceof Lot || fact instanceof Number);
            String name = rule.getPackageName() + ": " + rule.getName();
            found.computeIfAbsent(name, key -> new TreeSet<>()).add(facts.toList().toString());
          }
        });
    for (Lot lot : lots) {
      session.insert(lot);
      session.fireAllRules();
    }
    session.dispose();
    return found;
  }

  private static void assertSame(
      Map<String, Set<String>> expected, Map<String, Set<String>> found) {
    Set<String> rules = new TreeSet<>(expected.keySet());
    rules.addAll(found.keySet());
    rules.removeIf(rule -> expected.getOrDefault(rule, Set.of()).equals(found.get(rule)));
    assertEquals(Set.of(), rules);
  }

  private static void addComparisons(
      List<String> all, String pattern, String lefts, String rights) {
    for (String left : lefts.split(",")) {
      for (String comparison : COMPARISONS) {
        for (String right : rights.split(",")) {
          all.add(pattern.formatted(left + " " + comparison + " " + right));
        }
      }
    }
  }

  @Test
  void constantsAmongManyNeighbours() {
    List<String> all = new ArrayList<>();
    addComparisons(all, "Lot(%s)", "i,l,h,boxedI,big", "0,1,1.5,3,'2',Limits.MAX");
    addComparisons(all, "Lot(%s)", "getI(),this.l", "1,3L");
    addComparisons(all, "Lot(%s)", "d,f,boxedD", "0,-0.0,0.1,1,1.5,Limits.MAX");
    addComparisons(all, "Lot(%s)", "s", "'a','ab','a b','',1,1.0,'1'".replace('\'', '"'));
    addComparisons(all, "Lot(%s)", "c", "'a','b','1'");
    addComparisons(all, "Lot(%s)", "day", "\"01-Jan-1970\",\"02-Jan-1970\",\"03-Jan-1970\"");
    Collections.addAll(
        all, "Lot(s == null)", "Lot(boxedI == null)", "Lot(boxedD == null)", "Lot(on == true)");
    Collections.addAll(
        all, "Lot(on == false)", "Lot(on == \"true\")", "Lot(mode == Mode.LOW)", "Lot(!(d > 1))");
    String drl = drl(all);
    List<Lot> lots = lots(60);
    KieBase ours = ours(drl);
    assertSame(run(stock(drl, true), lots), run(ours, lots));

    var tests =
        (CompositeObjectSinkAdapter)
            ((InternalKnowledgeBase) ours)
                .getRete().getObjectTypeNodes().stream()
                    .filter(node -> node.getObjectType().getClassName().equals(Lot.class.getName()))
                    .findFirst()
                    .orElseThrow()
                    .getObjectSinkPropagator();
    assertHas(tests.getHashedSinkMap().values().toString(), "i == 3", "s == \"ab\"", "d == 0.1");
    var ranges = tests.getRangeIndexMap().values().stream().map(each -> each.getAllValues());
    assertHas(ranges.toList().toString(), "d > 1.5", "l <= 3", "s < \"ab\"");
  }

  @Test
  void arithmeticHoweverOftenItHasRun() {
    List<String> all = new ArrayList<>();
    addComparisons(
        all,
        "Lot(%s)",
        "i / n,l / n,i * n,l * l,l + n,i % n,d / n,f * n,h - i,i / 2,3 / 10",
        "0.2,1,d");
    addComparisons(all, "Lot(%s)", "i,l,d,f,boxedI,boxedL,boxedD", "n,l,d,f,boxedI,boxedL,boxedD");
    addComparisons(all, "Lot(%s)", "Math.abs(d / n),Math.abs(i - n)", "1");
    addComparisons(
        all,
        "Lot(boxedI != null, %s)",
        "boxedI / 2,boxedI * boxedI - 1,boxedI + n,n / (boxedI + 1)",
        "1,d");
    addComparisons(
        all,
        "Lot(%s)",
        "(i + l) / 2,i / n + i,(i / n) * n,d % n,-i + 1,i * 2 + n * 3,i - n - 1",
        "1,l");
    addComparisons(all, "Lot($r : (i / n), $t : s, %s)", "$r", "1,i");
    Collections.addAll(
        all,
        "Lot(mode != Mode.LOW || on != true)",
        "Lot(over(n) && !over(i) || s == \"a\")",
        "Lot((on ? i : n) > 1)");
    Collections.addAll(
        all,
        "Lot(Limits.ALL contains i || attrs['a'] == 1)",
        "Lot(day != null && day.time > i || any > 1)");
    addComparisons(all, "Lot(on || !(%s || i > 2))", "d,boxedI", "1");
    addComparisons(all, "Lot(%s)", "s", "s");
    Collections.addAll(
        all,
        "Lot(i in (1, 2.0, 3L))",
        "Lot(s matches \"a.*\")",
        "Lot(s != null && s.length() / 2 == 1)");
    String drl = drl(all);
    List<Lot> lots = lots(150);
    Map<String, Set<String>> expected = run(stock(drl, true), lots);
    assertSame(expected, run(ours(drl), lots));
    assertEquals(lots.size(), expected.get("p: Lot(3 / 10 > 0.2)").size());

    String division = drl(List.of("Lot(i / n > 0.2)"));
    assertNotEquals(run(stock(division, true), lots), run(stock(division, false), lots));
  }

  @Test
  void theDivisionsOfTheManual() {
    Lot lot = new Lot(Map.of("id", 0, "i", 3, "n", 10, "boxedI", 3));
    List<String> all =
        List.of(
            "Lot(i / n > 0.2)",
            "Lot(i / 2 > 1)",
            "Lot(boxedI / 10 > 0.2)",
            "Lot(1.0 * i / 2 > 1)",
            "Lot(1.0 * boxedI / 10 > 0.2)");
    assertEquals(
        Set.of("p: " + all.get(0), "p: " + all.get(3), "p: " + all.get(4)),
        run(ours(drl(all)), List.of(lot)).keySet());
  }

  @Test
  void joinsHoweverOftenTheyHaveRun() {
    List<String> all = new ArrayList<>();
    String join = "$a : Lot($i : i, $d : d, $s : s, $m : mode) Lot(%s)";
    addComparisons(all, join, "i,d,boxedL,i / n", "$i,$d,$a.l,$a.boxedD,$i + 1");
    addComparisons(all, join, "s", "$s,$a.s");
    Collections.addAll(
        all, join.formatted("mode != $m"), join.formatted("this != $a, on == $a.isOn()"));
    String drl = drl(all);
    assertSame(run(stock(drl, true), lots(25)), run(ours(drl), lots(25)));
  }

  @Test
  void oneTextWithTwoMeanings() {
    List<String> all =
        List.of(
            "Lot(i > Limits.MAX)",
            "Lot(i == Limits.MAX)",
            "Lot(i + 1 > Limits.MAX)",
            "Lot(over(i))",
            "Lot($over : i - Limits.MAX, $over > 0)",
            "$a : Lot() Lot(i == $a.n + Limits.MAX)",
            "$a : Lot() not Lot(over(i - $a.i))",
            "Lot($i : i) eval($i > Limits.MAX)",
            "Lot($i : i) eval(over($i))",
            "/* java */ Lot($i : i) eval($i > Limits.MAX)",
            "/* java */ Lot($i : i) eval(over($i))",
            "/* java */ Lot($i : i) eval(Limits.ALL.contains($i))",
            "Lot($i : i) Integer(this == $i) from Limits.ALL",
            "$a : Lot() Lot(i > Limits.MAX) from $a",
            "/* java */ accumulate(Lot($n : n); $sum : sum($n * Limits.MAX))",
            "/* java */ accumulate(Lot($n : n * Limits.MAX); $sum : sum($n))",
            "/* java */ accumulate(Lot($n : n); $sum : sum($n); $sum > Limits.MAX * 10)",
            "Lot($i : i) ?above($i + Limits.MAX;)",
            "Lot($i : i) if ($i > Limits.MAX) break[early] Lot(n == 10)",
            "Lot($i : i) if ($i > 1) do[early] Lot(n == 10)",
            "/* java */ Lot($i : i) if ($i > 1) do[early] Lot(n == 2)",
            "/* java */ (Lot($i : i, on) or Lot($i : n, !on)) if ($i > 1) do[early] Lot(n == 2)",
            "Lot(i > Limits.MAX) over window:length(2)",
            "$a : Lot() $b : Lot() Lot(i > $a.i, n == 10)",
            "$b : Lot() $a : Lot() Lot(i > $a.i, n == 10)",
            "$a : Lot(n == 1) $b : Lot(n == 1) eval($a.i > $b.i)",
            "$b : Lot(n == 1) $a : Lot(n == 1) eval($a.i > $b.i)",
            "/* java */ $a : Lot(n == 1) $b : Lot(n == 1) eval($a.getI() > $b.getI())",
            "/* java */ $b : Lot(n == 1) $a : Lot(n == 1) eval($a.getI() > $b.getI())",
            "Lot($x : i, $y : n) Lot(l > $x - $y)",
            "Lot($y : i, $x : n) Lot(l > $x - $y)",
            "$a : Lot() Lot(this after[1s, 2s] $a || i == 3)",
            "$a : Lot() Lot(this after[1s, 5s] $a || i == 3)",
            "$a : Lot() Lot(this coincides[1s] $a)",
            "$a : Lot() Lot(this coincides[3s] $a)",
            "$a : Lot() Lot(this not coincides[3s] $a)",
            "$a : Lot() Lot(this before[1s, 2s] $a)",
            "$a : Lot() Lot(this not before[1s, 2s] $a)",
            "$a : Lot() Lot(this meets[1s] $a)",
            "$a : Lot() Lot(this meets[2s] $a)");
    String low = drl("low", Low.Limits.class, all);
    String high = drl("high", High.Limits.class, all);
    List<Lot> lots = lots(14);
    Map<String, Set<String>> expected = new TreeMap<>(run(stock(low, true), lots));
    expected.putAll(run(stock(high, true), lots));
    assertSame(expected, run(ours(low, high), lots));
    assertNotEquals(
        expected.get("low: Lot(i > Limits.MAX)"), expected.get("high: Lot(i > Limits.MAX)"));
  }

  @Test
  void decimalsAreAsWritten() {
    List<Lot> lots = new ArrayList<>();
    for (String price : List.of("9.98", "9.990", "10", "-9.99", "1.000000000000000001", "none")) {
      Map<String, Object> values = new HashMap<>(Map.of("id", lots.size(), "i", 0, "d", 0.1));
      values.put("price", price.equals("none") ? null : new BigDecimal(price));
      lots.add(new Lot(values));
    }
    String[][] passing = {
      {"price >= 9.99", "1 2"},
      {"price > 9.99", "2"},
      {"price == 9.99", "1"},
      {"price != 9.99", "0 2 3 4 5"},
      {"price <= 9.98", "0 3 4"},
      {"price < 9.98", "3 4"},
      {"price >= 9.98", "0 1 2"},
      {"price > 9.98", "1 2"},
      {"price >= 10", "2"},
      {"price < 10.0", "0 1 3 4"},
      {"price < 10", "0 1 3 4"},
      {"price <= 9.99B", "0 1 3 4"},
      {"price >= \"9.99\"", "1 2"},
      {"price >= 999e-2", "1 2"},
      {"price >= 9.99d", "1 2"},
      {"9.99 <= price", "1 2"},
      {"price <= -9.99", "3"},
      {"price == -9.99 || i > 0", "3"},
      {"price >= (9.99) || i > 0", "1 2"},
      {"price in (9.98, 9.99)", "0 1"},
      {"price > 9.98 && < 10", "1"},
      {"!(price < 9.99)", "1 2 5"},
      {"price >= Limits.PRICE", "1 2"},
      {"price == Limits.PRICE || i > 0", "1"},
      {"price == 1.000000000000000001", "4"},
      {"price > 1 && <= 1.000000000000000001", "4"},
      {"price != null, price * 1.1 == 10.989", "1"},
      {"1.1 * price == 10.989", "1"},
      {"3 * price >= 29.97", "1 2"},
      {"price != null, price - 0.01 == 9.98", "1"},
      {"price != null, price.abs() == 9.99", "1 3"},
      {"price != null, (price + 0.01) * 2 == 20", "1"},
      {"price != null, price * -1.1 == 10.989", "3"},
      {"price != null, $gross : (price * 1.1), $gross == 10.989", "1"},
      {"$gross : (1.1 * price), $gross == 10.989", "1"},
      {"$gross : (-1.1 * price), $gross == 10.989", "3"},
      {"$square : (price * Limits.PRICE), $square == 99.8001", "1"},
      {"price != null, i + 2 * price == 20", "2"},
      {"(i + 3) * price == 29.97", "1"},
      {"price == 9.99 || d * 3 == 0.3", "1"},
    };
    List<String> all = new ArrayList<>();
    Map<String, Set<String>> expected = new TreeMap<>();
    for (String[] each : passing) {
      all.add("Lot(" + each[0] + ")");
      expected.put("p: Lot(" + each[0] + ")", Set.of(each[1].replaceAll("\\d", "[$0]").split(" ")));
    }
    all.add("Lot($p : price) eval($p == 9.99)");
    expected.put("p: Lot($p : price) eval($p == 9.99)", Set.of("[1]"));
    all.add("Lot($p : price) eval(3 * $p == 29.97)");
    expected.put("p: Lot($p : price) eval(3 * $p == 29.97)", Set.of("[1]"));
    KieBase ours = ours(drl(all));
    for (int round = 0; round < 10; round++) {
      assertSame(expected, run(ours, lots));
    }
  }

  /** The interpreter multiplies these as doubles, and 19.99 as a double is less than 19.99. */
  @Test
  void oneAtItsPriceReachesThatPrice() {
    List<String> all =
        List.of(
            "Lot(n * price >= 19.99)",
            "Lot(n * price == 19.99)",
            "Lot(n * n * price + n - 1 == 19.99)",
            "Lot(n + n * price - n == 19.99)",
            "Lot((n + n * price - n) * 2 / 2 == 19.99 || n > 1)",
            "Lot(price + \" each\" + 1 == \"19.99 each1\")",
            "Lot(boxedI * price > 0 || n * price <= 19.99)",
            "accumulate(Lot($t : (n * price)); $sum : sum($t); $sum == 19.99)",
            "Lot(price * n >= 19.99)",
            "Lot(19.99 <= (d * price) || n > 1)",
            "Lot(!(n * price < 19.99))",
            "Lot($total : (n * price), $total >= 19.99)",
            "Lot($total : (n * price)) eval($total >= 19.99)",
            "Lot((n * price).setScale(2, java.math.RoundingMode.HALF_UP) == 19.99)");
    for (String price : List.of("9.99", "19.99", "0.07")) {
      Map<String, Object> values =
          Map.of("id", 0, "n", 1, "d", 1.0, "price", new BigDecimal(price));
      List<String> own = all.stream().map(each -> each.replace("19.99", price)).toList();
      Map<String, Set<String>> found = run(ours(drl(own)), List.of(new Lot(values)));
      assertEquals(
          List.of(), own.stream().filter(each -> !found.containsKey("p: " + each)).toList());
    }
  }

  @Test
  void earlierFactsDoNotChooseTheMethod() {
    List<String> all =
        List.of(
            "Lot(Math.abs(any) > 1)",
            "Lot(Math.abs(any) == 0.5)",
            "Lot(i > 1, attrs.a > 1)",
            "Lot(attrs['a'] == 0.5)",
            "Lot(any > 0.7)",
            "Lot(any.intValue() == 0)",
            "Lot(String.valueOf(any) == '0.5')",
            "Lot(attrs.size == 0)");
    String drl = drl(all);
    List<Lot> lots = lots(16);
    Map<String, Set<String>> expected = new TreeMap<>();
    for (Lot lot : lots) {
      run(stock(drl, true), List.of(lot))
          .forEach(
              (rule, found) ->
                  expected.computeIfAbsent(rule, key -> new TreeSet<>()).addAll(found));
    }
    assertSame(expected, run(ours(drl), lots));
  }

  @Test
  void sessionsOnSeveralThreadsShareTheirRules() {
    String drl =
        drl(
            List.of(
                "$a : Lot() Lot(this after[1s, 2s] $a || i == 3)", "$a : Lot() Lot(i / n > $a.d)"));
    List<Lot> lots = lots(150);
    KieBase ours = ours(drl);
    Map<String, Set<String>> expected = run(stock(drl, true), lots);
    Executor ownThread = task -> new Thread(task).start();
    IntStream.range(0, 4)
        .mapToObj(each -> CompletableFuture.supplyAsync(() -> run(ours, lots), ownThread))
        .toList()
        .forEach(found -> assertSame(expected, found.join()));
  }
}
