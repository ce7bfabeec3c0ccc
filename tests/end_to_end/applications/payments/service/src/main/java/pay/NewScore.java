package pay;

import java.util.function.Consumer;
import org.kie.api.runtime.KieSession;

public class NewScore implements Consumer<KieSession> {
  @Override
  public void accept(KieSession session) {
    session.insert(new Score());
  }
}
