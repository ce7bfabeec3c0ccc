package cepplanner.runtime;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the runtime to its layers, and each library to the packages that may use it. */
class ArchitectureTest {
  /** Each package may use only those before it. */
  private static final List<String> LAYERS =
      List.of(
          """
          internal errors json manifest formats broker config metrics store transport drools bundle
          binding source routing session status job recovery task handover verify profile kafka cli
          deploy maven storm flink
          """
              .split("\\s+"));

  private static final JavaClasses RUNTIME =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("cepplanner.runtime");

  private static String[] packages(List<String> layers) {
    return layers.stream().map(name -> "cepplanner.runtime." + name + "..").toArray(String[]::new);
  }

  private static ArchRule onlyIn(List<String> layers, String... libraries) {
    return noClasses()
        .that()
        .resideOutsideOfPackages(packages(layers))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(libraries);
  }

  private static void check(Stream<ArchRule> rules) {
    assertAll(rules.map(rule -> () -> rule.check(RUNTIME)));
  }

  @Test
  void eachPackageIsALayer() {
    classes()
        .that()
        .resideOutsideOfPackage("cepplanner.runtime")
        .should()
        .resideInAnyPackage(packages(LAYERS))
        .check(RUNTIME);
  }

  @Test
  void eachLayerUsesOnlyThoseBeforeIt() {
    check(
        IntStream.range(1, LAYERS.size())
            .mapToObj(
                at ->
                    onlyIn(LAYERS.subList(at, LAYERS.size()), packages(List.of(LAYERS.get(at))))));
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("cepplanner.(**)").should().beFreeOfCycles().check(RUNTIME);
  }

  @Test
  void eachLibraryStaysInItsPackage() {
    check(
        Stream.of(
            onlyIn(List.of("drools"), "org.drools..", "org.kie.internal..", "org.mvel2.."),
            onlyIn(List.of("storm"), "org.apache.storm.."),
            onlyIn(List.of("flink"), "org.apache.flink.."),
            onlyIn(List.of("kafka", "flink"), "org.apache.kafka.clients.."),
            onlyIn(List.of("binding", "kafka", "flink"), "org.apache.kafka..")));
  }
}
