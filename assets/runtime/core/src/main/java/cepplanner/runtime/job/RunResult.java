package cepplanner.runtime.job;

import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.transport.Message.Rejected;
import cepplanner.runtime.transport.Message.Violation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** How a run went. The sink fills it in, and an engine hands it back to the command line. */
public final class RunResult {
  private static final int REJECTED_SHOWN = 3;
  private static final int WARNINGS_SHOWN = 20;

  /** Of all readers. */
  public TaskMetrics counts = new TaskMetrics();

  /** One for each pair of rules. */
  public final Set<Violation> violations =
      new TreeSet<>(Comparator.comparing(Violation::writer).thenComparing(Violation::reader));

  public final List<Rejected> firstRejected = new ArrayList<>();

  /** The first of each stream, and of each source the first whose stream is not known. */
  public final Map<String, Rejected> firstOfStream = new TreeMap<>();

  public final Map<String, Rejected> firstOfSource = new TreeMap<>();
  public final List<String> firstWarnings = new ArrayList<>();
  public long rejected;
  public long detections;
  public long outputs;

  /** Why the run did not reach the end of its events, or null. */
  public String failure;

  public void warn(String text) {
    if (firstWarnings.size() < WARNINGS_SHOWN) {
      firstWarnings.add(text);
    }
  }

  public void reject(Rejected record) {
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
