package cepplanner.runtime.session;

import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.io.IOException;
import java.util.Map;

/** Rules under the drive loop, which is the same for the reference and every rules task. */
public interface Session extends AutoCloseable {

  void accept(Stamped message);

  /** After a restore, for each standing record, since a snapshot may hold only facts. */
  default void recall(Event record) {}

  long facts();

  /** What its events alone do not bring back, by name. Call it after a watermark. */
  Map<String, byte[]> save() throws IOException;

  @Override
  void close();
}
