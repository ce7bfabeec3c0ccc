package cepplanner.app;

import cepplanner.runtime.ServiceProvider;
import ops.Desk;
import org.kie.api.runtime.KieSession;

public final class Services implements ServiceProvider {
  private KieSession session;

  @Override
  public Object global(String name) {
    return new Desk(ticket -> session.insert(ticket));
  }

  @Override
  public void opened(KieSession session) {
    this.session = session;
  }
}
