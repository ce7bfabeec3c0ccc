package cepplanner.runtime.recovery;

import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.session.Session;
import cepplanner.runtime.session.SessionContext;
import cepplanner.runtime.session.SessionFactory;
import cepplanner.runtime.transport.Batch;
import cepplanner.runtime.transport.BatchSender;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** For a run without state: sessions start empty, and a lost or repeated batch is the end. */
public final class NoRecovery implements Recovery {
  private final String name;
  private final BatchSender sender;
  private final Map<String, Long> expected = new HashMap<>();

  public NoRecovery(String name, BatchSender sender) {
    this.name = name;
    this.sender = sender;
  }

  @Override
  public BatchSender sender() {
    return sender;
  }

  @Override
  public List<Session> open(Map<PlannedSession, SessionContext> contexts) {
    return contexts.values().stream().map(SessionFactory::open).toList();
  }

  @Override
  public boolean admits(Batch batch) {
    batch.checkNumber(name, expected);
    return true;
  }
}
