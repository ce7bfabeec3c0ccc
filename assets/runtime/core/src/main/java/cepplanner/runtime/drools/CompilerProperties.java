package cepplanner.runtime.drools;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.manifest.Kmodule;
import java.util.Map;
import org.kie.internal.builder.KnowledgeBuilderConfiguration;
import org.kie.internal.builder.KnowledgeBuilderFactory;

/** Gives Drools' compiler the properties of kmodule.xml. */
final class CompilerProperties {
  private CompilerProperties() {}

  static KnowledgeBuilderConfiguration of(Kmodule kmodule, ClassLoader loader) {
    var configuration = KnowledgeBuilderFactory.newKnowledgeBuilderConfiguration(loader);
    for (Map.Entry<String, String> each : kmodule.properties().entrySet()) {
      try {
        configuration.setProperty(each.getKey(), each.getValue());
      } catch (RuntimeException e) {
        String what = "Drools rejects the property " + each.getKey() + ": " + e.getMessage();
        String help = "correct its value, or add the class under java/ or lib/";
        throw new RunFailure("settings", what, Kmodule.FILE, help, e);
      }
    }
    return configuration;
  }
}
