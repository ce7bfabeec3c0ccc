package cepplanner.runtime.session;

import cepplanner.runtime.drools.SessionMarshaller;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** One Drools session for a whole run. */
final class ContinuousSession implements Session {
  private static final String DROOLS = "drools";
  private static final String OBJECTS = "objects";
  private static final String OWN = "session.json";

  private final Driver driver;
  private final ClockedSession session;

  ContinuousSession(SessionContext context) {
    driver = new Driver(context);
    session =
        new ClockedSession(context, driver, HandlerOrder.of(context), "", context.run().start());
  }

  /** From what {@link #save} gave. */
  ContinuousSession(SessionContext context, Map<String, byte[]> snapshot) throws IOException {
    driver = new Driver(context);
    var saved = Json.MAPPER.readValue(snapshot.get(OWN), ClockedSession.Saved.class);
    var marshaller = new SessionMarshaller(driver.read(snapshot.get(OBJECTS)));
    session =
        new ClockedSession(
            context, driver, HandlerOrder.of(context), "", marshaller, snapshot.get(DROOLS), saved);
    driver.provenance.ids.restore(saved.ids());
  }

  @Override
  public Map<String, byte[]> save() throws IOException {
    driver.enter();
    List<Object> objects = driver.newObjects();
    byte[] drools = session.write(new SessionMarshaller(objects));
    ClockedSession.Saved saved = session.save(driver.provenance.ids.save());
    return Map.of(DROOLS, drools, OBJECTS, driver.write(objects), OWN, Json.bytes(saved));
  }

  @Override
  public void accept(Stamped message) {
    Event cause = null;
    driver.enter();
    try {
      if (message.stamp() != Event.REFERENCE) {
        session.start();
        session.advanceTo(message.stamp());
      }
      if (message instanceof Event event && driver.typeOf(event) != null) {
        cause = event;
        session.apply(event, event.deletes() ? null : driver.build(event));
      }
    } catch (RuntimeException | Error e) {
      throw driver.failure(e, cause);
    }
  }

  @Override
  public long facts() {
    return session.facts();
  }

  @Override
  public void close() {
    session.close();
  }
}
