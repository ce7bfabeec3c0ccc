package cepplanner.runtime.drools;

import java.util.Collection;
import java.util.Iterator;
import java.util.PriorityQueue;
import org.apache.commons.collections4.IteratorUtils;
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

  private final PriorityQueue<Due> heap = new PriorityQueue<>(1);
  private final boolean ordered;

  TimerQueue(boolean ordered) {
    super(1);
    this.ordered = ordered;
  }

  /** Lists the timers for a snapshot, which spares Drools its own table of them. */
  TimerJobFactoryManager jobs() {
    return new DefaultTimerJobFactoryManager() {
      @Override
      public Collection<TimerJobInstance> getTimerJobInstances() {
        return heap.stream().map(Due::job).filter(job -> !job.isCanceled()).toList();
      }
    };
  }

  @Override
  public boolean offer(TimerJobInstance job) {
    long number = ordered ? job.getJobHandle().getId() : 0;
    return heap.add(new Due(job.getTrigger().hasNextFireTime().getTime(), number, job));
  }

  @Override
  public TimerJobInstance peek() {
    return heap.isEmpty() ? null : heap.peek().job();
  }

  @Override
  public TimerJobInstance poll() {
    return heap.isEmpty() ? null : heap.poll().job();
  }

  @Override
  public int size() {
    return heap.size();
  }

  @Override
  public void clear() {
    heap.clear();
  }

  @Override
  public Iterator<TimerJobInstance> iterator() {
    return IteratorUtils.transformedIterator(heap.iterator(), Due::job);
  }
}
