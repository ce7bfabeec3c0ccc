package cepplanner.runtime.session;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.manifest.Manifest.When;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.Map;
import org.kie.api.runtime.KieSession;

/** Gives each event a Drools session of its own, with new copies of the standing facts. */
final class PerEventSession implements Session {
  private static final String GLOBALS = "globals";

  private final SessionContext context;
  private final Driver driver;
  private final LatestRecords standing = new LatestRecords();

  PerEventSession(SessionContext context) {
    this.context = context;
    driver = new Driver(context);
  }

  /** From what {@link #save} gave. */
  PerEventSession(SessionContext context, Map<String, byte[]> snapshot) {
    this(context);
    driver.read(snapshot.get(GLOBALS));
  }

  @Override
  public Map<String, byte[]> save() {
    return Map.of(GLOBALS, driver.write(driver.newObjects()));
  }

  @Override
  public void accept(Stamped message) {
    if (message instanceof Event event) {
      StreamType type = driver.typeOf(event);
      if (type != null && !standing.take(type.stream(), event)) {
        run(event);
      }
    }
  }

  private void run(Event event) {
    KieSession session = context.rules().newSession(event.stamp(), made -> {});
    try {
      // A firing that matches no input is still this event's.
      driver.attach(session, "\0" + event.stream() + "\0" + event.place());
      standing.records().removeIf(record -> driver.endOf(record) <= event.stamp());
      standing.records().forEach(record -> driver.insert(record, driver.build(record)));
      driver.runHooks(When.START);
      driver.insert(event, driver.build(event));
      driver.roundOfEvent();
    } catch (RuntimeException | Error e) {
      throw driver.failure(e, event);
    } finally {
      session.dispose();
    }
  }

  @Override
  public void recall(Event record) {
    accept(record);
  }

  @Override
  public long facts() {
    return standing.records().size();
  }

  @Override
  public void close() {
    standing.records().clear();
  }
}
