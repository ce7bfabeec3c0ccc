package cepplanner.runtime.source.topic;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Partition;
import cepplanner.runtime.errors.RunFailure;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Tells the consumer group how far a reader is. It has a connection and a thread of its own, since
 * a broker may take long to make the group.
 */
final class OffsetCommitter implements AutoCloseable {
  private static final long PERIOD_MILLIS = 5000;

  private volatile Map<Partition, Long> positions = Map.of();
  private volatile boolean closed;

  OffsetCommitter(Broker broker, Consumer<String> warnings) {
    Thread thread = new Thread(() -> run(broker, warnings), "cep-commits");
    thread.setDaemon(true);
    thread.start();
  }

  void reached(Map<Partition, Long> offsets) {
    positions = offsets;
  }

  private void run(Broker broker, Consumer<String> warnings) {
    try (Broker.Reading connection = broker.read()) {
      for (Map<Partition, Long> done = Map.of(); !closed; Thread.sleep(PERIOD_MILLIS)) {
        Map<Partition, Long> next = positions;
        try {
          if (!next.isEmpty() && !next.equals(done)) {
            connection.commit(next);
            done = next;
          }
        } catch (RunFailure e) {
          warnings.accept(RunFailure.asWarning(e));
        }
      }
    } catch (InterruptedException | RuntimeException e) {
      warnings.accept(RunFailure.asWarning(e));
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
