package cepplanner.runtime.session;

import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.drools.SessionInternals;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import cepplanner.runtime.transport.Message.Detection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.kie.api.definition.rule.Rule;
import org.kie.api.runtime.rule.Match;

/**
 * Stops rules that loop, before they fill a disk or the heap. Limits are for one rule or one
 * handler, so that the others in a session do not count, and for one event or timer.
 *
 * <p>Until a handler has been unusually busy, it is only counted. From then on its {@link
 * FiringChains} are followed, and once one repeats, detections are held back: they go out if the
 * firing ends.
 */
final class LoopGuard {
  private static final long BUSY_BYTES = 256 << 10;
  private static final long BUSY_MATCHES = 50_000;

  /** What a handler's repeating firings may take up, for each firing that a rule is allowed. */
  private static final double BYTES_PER_FIRING = 1000;

  /** The counts of a rule, for the event or timer of that number. */
  static final class Tally {
    Manifest.Rule rule;
    private Handler handler;
    private List<Input> reads;
    private long stretch;
    private long firings;
  }

  private static final class Handler {
    long stretch;
    long bytes;

    /** Null until it is busy. */
    FiringChains chains;
  }

  private record Kind(String entryPoint, Class<?> type) {}

  private final SessionContext context;
  private final long mostFirings;
  private final double mostBytes;
  private final Map<Rule, Tally> tallies = new IdentityHashMap<>();
  private final Map<String, Handler> handlers = new HashMap<>();
  private final Map<Kind, Set<Input>> inputs = new HashMap<>();
  private final List<Handler> busy = new ArrayList<>();

  /** Null until a handler is first busy. */
  private Map<Manifest.Rule, List<Input>> reads;

  private long stretch;
  private long matches;

  /** That of the rule that is firing, or null. */
  private Handler current;

  /** Null while detections go out at once. */
  private HeldDetections held;

  LoopGuard(SessionContext context) {
    this.context = context;
    mostFirings = context.run().settings().maxFirings();
    mostBytes = BYTES_PER_FIRING * Math.max(mostFirings, RunConfig.MAX_FIRINGS);
  }

  Tally tallyOf(Rule rule) {
    return tallies.computeIfAbsent(
        rule,
        unknown -> {
          Tally tally = new Tally();
          tally.rule = context.ruleBase().rule(RuleId.of(rule));
          tally.handler = handlers.computeIfAbsent(tally.rule.handler(), name -> new Handler());
          return tally;
        });
  }

  /** Another event or timer begins. */
  void reset() {
    stretch++;
    matches = 0;
    if (!busy.isEmpty()) {
      release();
      busy.forEach(handler -> handler.chains = null);
      busy.clear();
    }
  }

  /** Sends what was held back. */
  void release() {
    HeldDetections ended = held;
    held = null;
    if (ended != null) {
      ended.handTo(context.out());
    }
  }

  /** Throws {@link LoopDetected} if this firing is one too many. */
  void before(Tally tally, Match match) {
    tally.firings = tally.stretch == stretch ? tally.firings + 1 : 1;
    tally.stretch = stretch;
    Handler handler = tally.handler;
    handler.bytes = handler.stretch == stretch ? handler.bytes : 0;
    handler.stretch = stretch;
    current = handler;
    if (handler.chains != null || handler.bytes > BUSY_BYTES || tally.firings > mostFirings / 2) {
      check(tally, match, chainsOf(handler));
    }
  }

  void after() {
    current = null;
  }

  private FiringChains chainsOf(Handler handler) {
    if (handler.chains == null) {
      handler.chains = new FiringChains();
      busy.add(handler);
    }
    return handler.chains;
  }

  private void check(Tally tally, Match match, FiringChains chains) {
    chains.fires(match, tally.rule);
    String did = null;
    if (tally.firings > mostFirings) {
      did = "fired more than " + mostFirings + " times";
    } else if (chains.bytes() > mostBytes && !chains.cycleOf(tally.rule).isEmpty()) {
      did =
          "fired %d times, in a loop that made more than %d MB of detections, facts and matches,"
              .formatted(tally.firings - 1, (long) (mostBytes / 1e6));
    }
    if (did != null) {
      held = null;
      throw new LoopDetected(
          tally.rule, did, chains.cycleOf(tally.rule), SessionInternals.hasNoLoop(match.getRule()));
    }
    if (held == null && chains.repeat() && tally.handler.bytes > BUSY_BYTES) {
      held = new HeldDetections(context.metrics().machine);
    }
  }

  /** Every detection and output of the session goes through here. */
  void report(Detection detection) {
    if (current != null) {
      // The machine's name depends on the plan, and the verdict must not.
      int size = detection.json().length - detection.machine().length();
      current.bytes += size;
      if (current.chains != null) {
        current.chains.spend(size);
      }
    }
    if (held == null) {
      context.out().accept(detection);
    } else {
      held.add(detection);
    }
  }

  /** A rule that joins what it inserts fills the heap with matches, and fires but few of them. */
  void matched(Match match) {
    if (++matches > BUSY_MATCHES || !busy.isEmpty()) {
      Tally tally = tallyOf(match.getRule());
      if (matches > BUSY_MATCHES || tally.handler.chains != null) {
        chainsOf(tally.handler).matched(match, tally.rule, readsOf(tally));
      }
    }
  }

  private List<Input> readsOf(Tally tally) {
    if (tally.reads == null) {
      reads = reads == null ? context.ruleBase().inputs() : reads;
      tally.reads = reads.get(tally.rule);
    }
    return tally.reads;
  }

  void cancelled(Match match) {
    if (!busy.isEmpty()) {
      FiringChains chains = tallyOf(match.getRule()).handler.chains;
      if (chains != null) {
        chains.cancelled(match);
      }
    }
  }

  void wrote(Write write, String entryPoint, Object fact) {
    if (current != null && current.chains != null) {
      Kind kind = new Kind(entryPoint, fact.getClass());
      current.chains.wrote(
          inputs.computeIfAbsent(kind, key -> Input.matching(key.entryPoint(), key.type())), write);
    }
  }
}
