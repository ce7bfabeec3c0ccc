package cepplanner.runtime.drools;

import cepplanner.runtime.drools.conditions.Fields;
import cepplanner.runtime.manifest.Manifest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.drools.base.time.Trigger;
import org.drools.core.common.InternalWorkingMemory;
import org.drools.core.phreak.PhreakTimerNode.Scheduler;
import org.drools.core.phreak.PhreakTimerNode.TimerNodeJobContext;
import org.drools.core.reteoo.TimerNode;
import org.drools.core.reteoo.TupleImpl;
import org.drools.core.time.SelfRemovalJobContext;
import org.drools.core.time.impl.CompositeMaxDurationTrigger;
import org.drools.core.time.impl.CronTrigger;
import org.drools.core.time.impl.DefaultJobHandle;
import org.drools.core.time.impl.DefaultTimerJobInstance;
import org.drools.core.time.impl.IntervalTrigger;
import org.drools.core.time.impl.PointInTimeTrigger;
import org.drools.serialization.protobuf.PersisterHelper;
import org.drools.serialization.protobuf.ProtobufInputMarshaller;
import org.drools.serialization.protobuf.ProtobufMarshallerReaderContext;
import org.drools.serialization.protobuf.ProtobufMessages;
import org.drools.serialization.protobuf.ProtobufMessages.KnowledgeSession;
import org.drools.serialization.protobuf.ProtobufMessages.Timers;
import org.drools.serialization.protobuf.ProtobufMessages.Timers.TimerNodeTimer;
import org.kie.api.runtime.KieSession;

/**
 * Starts the timers and timed absences of a restored session. Drools' own reader puts an interval
 * timer off by a period, forgets its past, and starts one again that has run out.
 */
public final class TimerRestorer {
  /**
   * What Drools counts from when an interval timer's facts change. `last` is null before it fires.
   */
  public record Past(int node, List<Long> tuple, long created, Long last) {}

  private record Waiting(Scheduler scheduler, TupleImpl tuple, TimerNode node) {}

  private final ProtobufMarshallerReaderContext context;
  private final InternalWorkingMemory session;
  private final List<TimerNodeTimer> pending;
  private final Map<MatchKey, Past> pasts = new HashMap<>();
  private final Set<MatchKey> fired = new HashSet<>();

  TimerRestorer(ProtobufMarshallerReaderContext context, KnowledgeSession saved, List<Past> pasts) {
    this.context = context;
    session = context.getWorkingMemory();
    pending =
        saved.getTimers().getTimerList().stream()
            .filter(Timers.Timer::hasTimerNode)
            .map(Timers.Timer::getTimerNode)
            .toList();
    pasts.forEach(past -> this.pasts.put(new MatchKey(past.node(), past.tuple()), past));
    for (var match : saved.getRuleData().getAgenda().getMatchList()) {
      fired.add(MatchKey.of(context, LogicalFactRestorer.rule(match), match.getTuple()));
    }
  }

  public static List<Past> save(KieSession session) {
    List<Past> pasts = new ArrayList<>();
    for (var job : ((InternalWorkingMemory) session).getTimerJobInstances(0)) {
      var own =
          job.getJobContext() instanceof SelfRemovalJobContext around
              ? around.getJobContext()
              : job.getJobContext();
      if (own instanceof TimerNodeJobContext timer
          && timer.getTrigger() instanceof IntervalTrigger trigger) {
        Date last = trigger.getLastFireTime();
        pasts.add(
            new Past(
                timer.getTimerNodeId(),
                PersisterHelper.createTuple(timer.getTuple()).getHandleIdList(),
                trigger.getCreatedTime().getTime(),
                last == null ? null : last.getTime()));
      }
    }
    return pasts;
  }

  /** Leaves the timers of expiry and windows. */
  static void takeFrom(KnowledgeSession.Builder saved) {
    var others = saved.getTimers().getTimerList().stream().filter(each -> !each.hasTimerNode());
    saved.setTimers(Timers.newBuilder().addAllTimer(others.toList()));
  }

  /** Drools has left a scheduler for each tuple that has reached a timer. */
  void start(Collection<Scheduler> schedulers) {
    Map<MatchKey, Deque<Waiting>> byFacts = new HashMap<>();
    List<Waiting> all = new ArrayList<>();
    for (Scheduler scheduler : schedulers) {
      var tuple = (TupleImpl) Fields.get(scheduler.getClass(), "val$leftTuple", scheduler);
      Waiting waiting = new Waiting(scheduler, tuple, (TimerNode) tuple.getSink());
      MatchKey key = MatchKey.of(context, waiting.node().getId(), tuple);
      byFacts.computeIfAbsent(key, unused -> new ArrayDeque<>()).add(waiting);
      all.add(waiting);
    }
    Map<Integer, Integer> nodes = nodesOfToday(all, byFacts.keySet());
    // In the snapshot's order, which decides between timers of one millisecond.
    for (TimerNodeTimer timer : pending) {
      Deque<Waiting> alike =
          byFacts.get(MatchKey.of(context, nodes.get(timer.getNodeId()), timer.getTuple()));
      if (alike != null && !alike.isEmpty()) {
        Waiting waiting = alike.remove();
        if (hasFired(waiting)) {
          match(waiting);
        }
        Past past = pasts.get(new MatchKey(timer.getNodeId(), timer.getTuple().getHandleIdList()));
        waiting.scheduler().schedule(trigger(timer.getTrigger(), past));
      }
    }
    for (Waiting each : all) {
      if (each.tuple().getContextObject() instanceof DefaultJobHandle) {
        continue;
      }
      if (hasFired(each)) {
        end(each);
      } else {
        each.scheduler().schedule(each.scheduler().getTrigger());
      }
    }
  }

  /**
   * A snapshot knows a timer's node by its number, which shifts where another version shares other
   * nodes before it. Their order stays, so each is the nearest of the next that have its tuples.
   */
  private Map<Integer, Integer> nodesOfToday(List<Waiting> all, Set<MatchKey> present) {
    NavigableSet<Integer> left = new TreeSet<>();
    all.forEach(each -> left.add(each.node().getId()));
    var byNode =
        new TreeMap<>(pending.stream().collect(Collectors.groupingBy(TimerNodeTimer::getNodeId)));
    Map<Integer, Integer> nodes = new HashMap<>();
    int shift = 0;
    for (int saved : byNode.keySet()) {
      int expected = saved + shift;
      IntPredicate fits =
          node ->
              byNode.get(saved).stream()
                  .anyMatch(each -> present.contains(MatchKey.of(context, node, each.getTuple())));
      Optional<Integer> found =
          context.getSinks().get(expected) instanceof TimerNode
              ? Optional.of(expected)
              : left.descendingSet().stream()
                  .filter(fits::test)
                  .min(Comparator.comparingInt(node -> Math.abs(node - expected)));
      if (found.isPresent()) {
        nodes.put(saved, found.get());
        left.headSet(found.get(), true).clear();
        shift = found.get() - saved;
      }
    }
    return nodes;
  }

  private boolean hasFired(Waiting waiting) {
    return List.of(waiting.node().getAssociatedRules()).stream()
        .map(Manifest.RuleId::of)
        .anyMatch(rule -> fired.contains(MatchKey.of(context, rule, waiting.tuple())));
  }

  /** Lets the tuple past its timer. The match is known to have fired, so it does not again. */
  private void match(Waiting waiting) {
    long now = session.getSessionClock().getCurrentTime();
    waiting.scheduler().schedule(PointInTimeTrigger.createPointInTimeTrigger(now, null));
  }

  /** A timer that has run out fires at once when its facts change, as its last job tells Drools. */
  private void end(Waiting waiting) {
    match(waiting);
    if (waiting.scheduler().getTrigger() instanceof IntervalTrigger) {
      DefaultJobHandle job = new DefaultJobHandle(-1);
      Date longAgo = new Date(Long.MIN_VALUE / 4);
      var over = new IntervalTrigger(0, null, null, 0, 0, 0, null, null, longAgo, longAgo);
      job.setTimerJobInstance(new DefaultTimerJobInstance(null, null, over, job, null));
      waiting.tuple().setContextObject(job);
    }
  }

  private Trigger trigger(ProtobufMessages.Trigger saved, Past past) {
    Trigger read = ProtobufInputMarshaller.readTrigger(context, saved);
    if (read instanceof CronTrigger cron) {
      cron.setCalendars(session.getCalendars());
    } else if (read instanceof CompositeMaxDurationTrigger both && both.getTimerTrigger() != null) {
      both.setTimerTrigger(trigger(saved.getCmdt().getTimerTrigger(), null));
    } else if (read instanceof IntervalTrigger interval) {
      return interval(interval, saved.getInterval(), past);
    }
    return read;
  }

  /** With no past, as if it had fired a period before it is due: so a change leaves it due then. */
  private Trigger interval(
      IntervalTrigger read, ProtobufMessages.Trigger.IntervalTrigger saved, Past past) {
    Long last =
        past == null ? Long.valueOf(saved.getNextFireTime() - saved.getPeriod()) : past.last();
    IntervalTrigger trigger =
        new IntervalTrigger(
            saved.getStartTime(),
            read.getStartTime(),
            read.getEndTime(),
            saved.getRepeatLimit(),
            0,
            saved.getPeriod(),
            read.getCalendarNames(),
            null,
            past == null ? null : new Date(past.created()),
            last == null ? null : new Date(last));
    trigger.setRepeatCount(saved.getRepeatCount());
    trigger.setNextFireTime(saved.hasNextFireTime() ? new Date(saved.getNextFireTime()) : null);
    trigger.setCalendars(session.getCalendars());
    return trigger;
  }
}
