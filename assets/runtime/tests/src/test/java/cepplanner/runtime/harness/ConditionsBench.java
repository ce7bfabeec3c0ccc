package cepplanner.runtime.harness;

import cepplanner.runtime.bundle.UserClassLoader;
import cepplanner.runtime.drools.ClassNames;
import cepplanner.runtime.drools.DrlFile;
import cepplanner.runtime.drools.RuleCompiler;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.drools.compiler.kie.builder.impl.DrlProject;
import org.kie.api.KieBase;
import org.kie.api.KieBaseConfiguration;
import org.kie.api.KieServices;
import org.kie.api.builder.KieBuilder;
import org.kie.api.builder.ReleaseId;
import org.kie.api.runtime.KieSession;

/**
 * Times rules that do little but evaluate constraints, under each way of evaluating them, and
 * prints Markdown. Drools' executable model is among them if it is on the class path.
 */
public final class ConditionsBench {
  /** What the rules read. */
  public record Reading(String signal, double value, int bad, int total) {
    public String getSignal() {
      return signal;
    }

    public double getValue() {
      return value;
    }

    public int getBad() {
      return bad;
    }

    public int getTotal() {
      return total;
    }
  }

  private static final int ROUNDS = 9;
  private static final int HELD = 40;

  private ConditionsBench() {}

  public static void main(String[] args) throws IOException {
    measure(
        "300 rules on constants",
        100_000,
        rules(300, n -> "Reading(signal == \"s%d\", value > %d)".formatted(n % 30, 900 + n / 3)));
    measure(
        "100 rules with arithmetic",
        20_000,
        rules(100, n -> "Reading(value * 1.8 + bad > %d || bad / total > 5)".formatted(1800 + n)));
    measure(
        "100 rules with calls",
        20_000,
        rules(
            100,
            n -> "Reading(Math.abs(value - %d) < 0.5 || signal.startsWith(\"x\"))".formatted(n)));
    measure(
        "10 joins without an index",
        3_000,
        rules(10, n -> "$a : Reading() Reading(value > $a.value + %d)".formatted(980 + n)));
    System.exit(0);
  }

  private static String rules(int count, IntFunction<String> conditions) {
    return IntStream.range(0, count)
        .mapToObj(n -> "rule r%d when %s then end%n".formatted(n, conditions.apply(n)))
        .collect(
            Collectors.joining(
                "", "package p;\nimport " + Reading.class.getCanonicalName() + ";\n", ""));
  }

  private static void measure(String name, int events, String drl) throws IOException {
    Map<String, KieBase> ways = new LinkedHashMap<>();
    ways.put("stock", stock(drl, DrlProject.class));
    var cloud = Json.MAPPER.readValue("{\"name\": \"main\", \"cloud\": true}", Manifest.Base.class);
    RuleCompiler compiler = new RuleCompiler(UserClassLoader.ORIGINAL, cloud);
    ways.put("ours", compiler.compile(List.of(new DrlFile("p.drl", drl))).drools());
    ways.put("no compiler", stock(drl, DrlProject.class, "jittingThreshold=-1"));
    ways.put(
        "no compiler, no index",
        stock(
            drl,
            DrlProject.class,
            "jittingThreshold=-1",
            "alphaNodeHashingThreshold=0",
            "alphaNodeRangeIndexThreshold=0"));
    ClassNames.find("org.drools.model.codegen.ExecutableModelProject", UserClassLoader.ORIGINAL)
        .map(model -> stock(drl, model.asSubclass(KieBuilder.ProjectType.class)))
        .ifPresent(base -> ways.put("executable model", base));
    Map<String, List<Double>> times = new LinkedHashMap<>();
    for (int round = 0; round < ROUNDS; round++) {
      ways.forEach(
          (way, base) ->
              times.computeIfAbsent(way, key -> new ArrayList<>()).add(run(base, events)));
    }
    double stock = median(times.get("stock"));
    System.out.printf("| %s | %.2f µs |", name, stock / 1000);
    times.forEach((way, all) -> System.out.printf(" %s %.2f |", way, median(all) / stock));
    System.out.println();
  }

  private static double median(List<Double> times) {
    return times.stream().sorted().toList().get(times.size() / 2);
  }

  private static KieBase stock(
      String drl, Class<? extends KieBuilder.ProjectType> kind, String... properties) {
    KieServices drools = KieServices.get();
    ReleaseId id = drools.newReleaseId("p", "r" + System.nanoTime(), "1");
    var files = drools.newKieFileSystem().generateAndWritePomXML(id);
    drools.newKieBuilder(files.write("src/main/resources/p/p.drl", drl)).buildAll(kind);
    KieBaseConfiguration configuration = drools.newKieBaseConfiguration();
    for (String each : properties) {
      configuration.setProperty("drools." + each.split("=")[0], each.split("=")[1]);
    }
    return drools.newKieContainer(id).newKieBase(configuration);
  }

  /** Nanoseconds of CPU for an event. */
  private static double run(KieBase base, int events) {
    Random random = new Random(1);
    List<Reading> readings = new ArrayList<>();
    for (int i = 0; i < events; i++) {
      readings.add(
          new Reading("s" + random.nextInt(30), random.nextDouble(1000), random.nextInt(5), 10));
    }
    KieSession session = base.newKieSession();
    long began = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    for (int i = 0; i < events; i++) {
      session.insert(readings.get(i));
      if (i >= HELD) {
        session.delete(session.getFactHandle(readings.get(i - HELD)));
      }
      session.fireAllRules();
    }
    long took = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - began;
    session.dispose();
    return (double) took / events;
  }
}
