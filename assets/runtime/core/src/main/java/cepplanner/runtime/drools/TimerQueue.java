package cepplanner.runtime.drools;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.drools.core.time.impl.DefaultTimerJobFactoryManager;
import org.drools.core.time.impl.TimerJobFactoryManager;
import org.drools.core.time.impl.TimerJobInstance;

/**
 * A clock's timers. Drools runs those of one millisecond in the order of its heap, which unrelated
 * rules disturb, and follows four references to each one's time for every comparison.
 */
@SuppressWarnings("serial")
final class TimerQueue extends PriorityQueue<TimerJobInstance> {
  private record Due(long time, long number, TimerJobInstance job) implements Comparable<Due> {
    @Override
    public int compareTo(Due other) {
      return time == other.time
          ? Long.compare(number, other.number)
          : Long.compare(time, other.time);
    }
  }

  /** Fewer timers than this are not worth a run, and each key may have a clock of its own. */
  private static final int FEW = 32;

  private static final int MOST_RUNS = 8;

  private final PriorityQueue<Due> heap = new PriorityQueue<>(1);

  /** Timers of one length come in order and need no heap. Each run is sorted, and none is empty. */
  private final List<ArrayDeque<Due>> runs = new ArrayList<>(0);

  private final boolean ordered;

  /** The run with the earliest timer, or null if the heap has that. */
  private ArrayDeque<Due> leading;

  private Due first;

  TimerQueue(boolean ordered) {
    super(1);
    this.ordered = ordered;
  }

  /** Lists the timers for a snapshot, which spares Drools its own table of them. */
  TimerJobFactoryManager jobs() {
    return new DefaultTimerJobFactoryManager() {
      @Override
      public Collection<TimerJobInstance> getTimerJobInstances() {
        return timers().filter(job -> !job.isCanceled()).toList();
      }
    };
  }

  @Override
  public boolean offer(TimerJobInstance job) {
    long number = ordered ? job.getJobHandle().getId() : 0;
    Due due = new Due(job.getTrigger().hasNextFireTime().getTime(), number, job);
    ArrayDeque<Due> run = ordered ? runFor(due) : null;
    if (run == null) {
      heap.add(due);
    } else {
      run.add(due);
    }
    if (first == null || due.compareTo(first) < 0) {
      first = due;
      leading = run;
    }
    return true;
  }

  /** The one that ends closest before it, or a new one. Null if the heap must take it. */
  private ArrayDeque<Due> runFor(Due due) {
    ArrayDeque<Due> best = null;
    for (ArrayDeque<Due> run : runs) {
      Due last = run.getLast();
      if (last.compareTo(due) < 0 && (best == null || last.compareTo(best.getLast()) > 0)) {
        best = run;
      }
    }
    if (best == null && runs.size() < MOST_RUNS && size() >= FEW) {
      best = new ArrayDeque<>();
      runs.add(best);
    }
    return best;
  }

  @Override
  public TimerJobInstance peek() {
    Due due = first;
    return due == null ? null : due.job();
  }

  /** {@code Long.MAX_VALUE} without timers. Like {@link #peek}, it needs no lock. */
  long firstTime() {
    Due due = first;
    return due == null ? Long.MAX_VALUE : due.time();
  }

  @Override
  public TimerJobInstance poll() {
    TimerJobInstance job = peek();
    if (leading == null) {
      heap.poll();
    } else {
      leading.remove();
      if (leading.isEmpty()) {
        runs.remove(leading);
      }
    }
    findFirst();
    return job;
  }

  private void findFirst() {
    first = heap.peek();
    leading = null;
    for (ArrayDeque<Due> run : runs) {
      if (first == null || run.getFirst().compareTo(first) < 0) {
        first = run.getFirst();
        leading = run;
      }
    }
  }

  @Override
  public boolean isEmpty() {
    return first == null;
  }

  @Override
  public int size() {
    int size = heap.size();
    for (ArrayDeque<Due> run : runs) {
      size += run.size();
    }
    return size;
  }

  @Override
  public void clear() {
    heap.clear();
    runs.clear();
    findFirst();
  }

  /** Drools walks them only to remove the cancelled ones, so those are dropped here in one pass. */
  @Override
  public Iterator<TimerJobInstance> iterator() {
    heap.removeIf(due -> due.job().isCanceled());
    runs.forEach(run -> run.removeIf(due -> due.job().isCanceled()));
    runs.removeIf(ArrayDeque::isEmpty);
    findFirst();
    return timers().iterator();
  }

  private Stream<TimerJobInstance> timers() {
    return Stream.concat(heap.stream(), runs.stream().flatMap(ArrayDeque::stream)).map(Due::job);
  }
}
