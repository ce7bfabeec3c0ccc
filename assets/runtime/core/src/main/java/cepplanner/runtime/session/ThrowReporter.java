package cepplanner.runtime.session;

import cepplanner.runtime.drools.conditions.ThrowHandler;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.transport.Message.Thrown;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * Lets a run on topics go on when a rule throws, and reports the rule, its events and the cause.
 */
final class ThrowReporter implements ThrowHandler {
  /** A join can throw for every pair. */
  private static final int MOST_AT_ONE_TIME = 100;

  private static final int LONGEST_CAUSE = 1000;

  private final SessionContext context;
  private final Provenance provenance;
  private final LongSupplier clock;
  private final Map<Object, Optional<Manifest.Rule>> rulesOfTests = new IdentityHashMap<>();
  private final Set<Thrown> reported = new HashSet<>();
  private long reportedAt;

  /** A restore runs tests again that have been reported. */
  boolean restoring;

  ThrowReporter(SessionContext context, Provenance provenance, LongSupplier clock) {
    this.context = context;
    this.provenance = provenance;
    this.clock = clock;
  }

  @Override
  public boolean goesOn(Object test, Throwable thrown, List<Object> facts) {
    Throwable cause = RunFailure.rootCause(thrown);
    // The guards throw too, and neither a full heap nor a missing class is the event's fault.
    if (cause instanceof RunFailure
        || cause instanceof LoopDetected
        || cause instanceof OutOfMemoryError
        || cause instanceof LinkageError) {
      return false;
    }
    if (!restoring && !context.muting().replays()) {
      report(test, thrown, facts);
    }
    return true;
  }

  private void report(Object test, Throwable thrown, List<Object> facts) {
    long time = clock.getAsLong();
    if (time != reportedAt) {
      reportedAt = time;
      reported.clear();
    }
    Optional<Manifest.Rule> rule =
        test == null
            ? Optional.ofNullable(provenance.rule)
            : rulesOfTests.computeIfAbsent(
                test,
                key ->
                    (key instanceof Manifest.RuleId id
                            ? Optional.of(id)
                            : context.rules().blame(thrown))
                        .map(context.ruleBase()::rule));
    List<String> events =
        facts.stream()
            .map(provenance.origins::get)
            .filter(Objects::nonNull)
            .map(origin -> origin.source() + ":" + origin.line())
            .distinct()
            .toList();
    var message =
        new Thrown(
            rule.map(Manifest.Rule::name).orElse(null),
            test == null ? "consequence" : "condition",
            time,
            events,
            Json.shorten(RunFailure.rootCause(thrown).toString(), LONGEST_CAUSE));
    if (reported.size() < MOST_AT_ONE_TIME && reported.add(message)) {
      context.out().accept(message);
    }
  }
}
