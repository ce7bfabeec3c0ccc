package ops;

import java.util.List;
import java.util.function.Consumer;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;

/** Closes the open tickets, and says how many there were. */
public class Rollup implements Consumer<KieSession> {
  @Override
  public void accept(KieSession session) {
    List<FactHandle> open = List.copyOf(session.getFactHandles(Ticket.class::isInstance));
    open.forEach(session::delete);
    session.insert(new Digest(session.getSessionClock().getCurrentTime(), open.size()));
  }
}
