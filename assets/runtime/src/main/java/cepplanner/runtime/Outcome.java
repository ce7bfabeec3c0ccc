package cepplanner.runtime;

import cepplanner.runtime.Message.Rejected;
import cepplanner.runtime.Message.Violation;
import cepplanner.runtime.stats.Counts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** How a run went. The sink fills it in, and an engine hands it back to the command line. */
public final class Outcome {
  private static final int REJECTED_SHOWN = 3;
  private static final int WARNINGS_SHOWN = 20;

  /** Of all readers. */
  Counts counts = new Counts();

  /** One for each pair of rules. */
  final Set<Violation> violations =
      new TreeSet<>(Comparator.comparing(Violation::writer).thenComparing(Violation::reader));

  final List<Rejected> firstRejected = new ArrayList<>();

  /** The first of each stream, and of each source the first whose stream is not known. */
  final Map<String, Rejected> firstOfStream = new TreeMap<>();

  final Map<String, Rejected> firstOfSource = new TreeMap<>();
  final List<String> firstWarnings = new ArrayList<>();
  long rejected;
  long detections;
  long outputs;

  /** Why the run did not reach the end of its events, or null. */
  String failure;

  Outcome() {}

  void warn(String text) {
    if (firstWarnings.size() < WARNINGS_SHOWN) {
      firstWarnings.add(text);
    }
  }

  void reject(Rejected record) {
    if (record.stream() == null) {
      firstOfSource.putIfAbsent(record.source(), record);
    } else {
      firstOfStream.putIfAbsent(record.stream(), record);
    }
    if (rejected++ < REJECTED_SHOWN) {
      firstRejected.add(record);
    }
  }
}
