package depot;

import java.util.List;
import java.util.function.Consumer;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;

public class Sweep implements Consumer<KieSession> {
  @Override
  public void accept(KieSession session) {
    List.copyOf(session.<FactHandle>getFactHandles()).forEach(session::delete);
  }
}
