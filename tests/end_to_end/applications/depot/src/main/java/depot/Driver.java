package depot;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.kie.api.KieServices;
import org.kie.api.definition.type.FactType;
import org.kie.api.runtime.KieContainer;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;

/** A depot with the two bases of its kmodule.xml, both in cloud mode. */
public class Driver {
  public static void main(String[] args) throws Exception {
    KieContainer container = KieServices.get().getKieClasspathContainer();
    KieSession stock = container.newKieSession("stock");
    KieSession billing = container.newKieSession("billing");
    List<Object> results = new ArrayList<>();
    billing.setGlobal("invoices", results);
    billing.setGlobal("price", 7);
    ObjectMapper json = new ObjectMapper();

    for (String line : Files.readAllLines(Path.of("events/feed.jsonl"))) {
      Map<String, Object> record = json.readValue(line, new TypeReference<>() {});
      insert(stock, record);
      if (record.get("@stream").equals("Order")) {
        FactHandle order = insert(billing, record);
        if (billing.getObject(order) != null) {
          billing.delete(order);
        }
      }
    }
    FactType shortage = stock.getKieBase().getFactType("depot.stock", "Shortage");
    for (Object fact : stock.getObjects(shortage.getFactClass()::isInstance)) {
      results.add(shortage.getAsMap(fact));
    }
    for (Object result : results) {
      System.out.println(json.writeValueAsString(result));
    }
  }

  private static FactHandle insert(KieSession session, Map<String, Object> record)
      throws ReflectiveOperationException {
    FactType type = session.getKieBase().getFactType("depot.model", (String) record.get("@stream"));
    Object fact = type.newInstance();
    type.setFromMap(fact, record);
    FactHandle handle = session.insert(fact);
    session.fireAllRules();
    return handle;
  }
}
