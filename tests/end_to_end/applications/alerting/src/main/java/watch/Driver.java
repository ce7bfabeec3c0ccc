package watch;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.kie.api.KieServices;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;

/** An alerting service, whose triggers and mutes are added, changed and removed while it runs. */
public class Driver {
  private static final long RETAINED = 5000;

  public static void main(String[] args) throws Exception {
    KieServices kie = KieServices.get();
    var rules = kie.getResources().newClassPathResource("watch/rules.drl");
    kie.newKieBuilder(kie.newKieFileSystem().write(rules)).buildAll();
    KieSession session =
        kie.newKieContainer(kie.getRepository().getDefaultReleaseId()).newKieSession();
    ObjectMapper json =
        new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    TreeMap<Long, FactHandle> metrics = new TreeMap<>();
    Map<List<JsonNode>, FactHandle> standing = new HashMap<>();

    for (String line : Files.readAllLines(Path.of("events/feed.jsonl"))) {
      JsonNode record = json.readTree(line);
      long time = record.path("time").asLong();
      while (!metrics.isEmpty() && metrics.firstKey() + RETAINED <= time) {
        session.delete(metrics.pollFirstEntry().getValue());
      }
      String stream = record.get("@stream").asText();
      if (stream.equals("Metric")) {
        metrics.put(time, session.insert(json.treeToValue(record, Metric.class)));
      } else {
        boolean isMute = stream.equals("Mute");
        List<JsonNode> key =
            isMute
                ? List.of(record.get("host"), record.get("signal"))
                : List.of(record.get("tenant"), record.get("name"));
        if (standing.containsKey(key)) {
          session.delete(standing.remove(key));
        }
        if (!record.has("@delete")) {
          Class<?> type = isMute ? Mute.class : Trigger.class;
          standing.put(key, session.insert(json.treeToValue(record, type)));
        }
      }
      session.fireAllRules();
    }
    for (Object alert : session.getObjects(Alert.class::isInstance)) {
      System.out.println(json.writeValueAsString(alert));
    }
  }
}
