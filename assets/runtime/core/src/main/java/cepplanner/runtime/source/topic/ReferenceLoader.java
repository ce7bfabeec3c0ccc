package cepplanner.runtime.source.topic;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.broker.Broker.Range;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.source.Pass;
import cepplanner.runtime.source.SourceReader;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.List;

/** The reference facts that one partition had when the run was deployed. */
final class ReferenceLoader {
  private static final int AT_ONCE = 5000;

  private final Span span;
  private final PartitionReader records;
  private final SourceReader source;
  private long offset;

  ReferenceLoader(PartitionLane.Shared shared, Span span) {
    this.span = span;
    offset = span.beginning();
    records = new PartitionReader(shared.live(), span, shared.context(), shared.start(), null);
    String name = span.partition().name();
    source = new SourceReader(name, records, Pass.REFERENCE, shared.start(), shared.context());
  }

  /** Null after the last. */
  Stamped next(Broker.Fetching broker) {
    Stamped fact;
    while ((fact = source.next()) == null && !records.ended()) {
      Range rest = new Range(span.partition(), offset, span.end());
      List<Stored> more = broker.read(List.of(rest), AT_ONCE).get(rest.partition());
      if (more.isEmpty()) {
        records.end();
      } else {
        records.add(more);
        offset = more.get(more.size() - 1).offset() + 1;
      }
    }
    return fact;
  }
}
