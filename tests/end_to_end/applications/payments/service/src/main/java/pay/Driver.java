package pay;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.kie.api.KieServices;
import org.kie.api.runtime.KieContainer;
import org.kie.api.runtime.KieSession;

/** A fraud check: a new session for each payment, two agenda groups, and a list of alerts. */
public class Driver {
  public static void main(String[] args) throws Exception {
    KieServices kie = KieServices.get();
    var rules = kie.getResources().newClassPathResource("pay/rules.drl");
    kie.newKieBuilder(kie.newKieFileSystem().write(rules)).buildAll();
    KieContainer container = kie.newKieContainer(kie.getRepository().getDefaultReleaseId());
    ObjectMapper json = new ObjectMapper();
    List<String> blocked = Files.readAllLines(Path.of("events/Blocked.jsonl"));

    for (String line : Files.readAllLines(Path.of("events/Payment.jsonl"))) {
      KieSession session = container.newKieSession();
      List<Object> results = new ArrayList<>();
      session.setGlobal("alerts", results);
      session.setGlobal("limits", Map.of("DE", 900, "FR", 700, "US", 500));
      for (String merchant : blocked) {
        session.insert(json.readValue(merchant, Blocked.class));
      }
      Payment payment = json.readValue(line, Payment.class);
      session.insert(new Score());
      session.insert(payment);
      session.getAgenda().getAgendaGroup("score").setFocus();
      session.getAgenda().getAgendaGroup("validate").setFocus();
      session.fireAllRules();
      session.dispose();
      if (payment.getStatus() != null) {
        results.add(payment);
      }
      for (Object result : results) {
        System.out.println(json.writeValueAsString(result));
      }
    }
  }
}
