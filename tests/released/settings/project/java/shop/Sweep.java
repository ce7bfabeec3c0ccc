package shop;

import java.util.function.Consumer;
import org.kie.api.runtime.KieSession;

public class Sweep implements Consumer<KieSession> {
  @Override
  public void accept(KieSession session) {}
}
