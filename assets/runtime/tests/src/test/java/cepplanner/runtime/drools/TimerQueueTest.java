package cepplanner.runtime.drools;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.drools.base.time.JobHandle;
import org.drools.core.common.ReteEvaluator;
import org.drools.core.time.JobContext;
import org.drools.core.time.impl.PointInTimeTrigger;
import org.drools.core.time.impl.PseudoClockScheduler;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.kie.api.KieServices;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.KieSessionConfiguration;
import org.kie.api.runtime.conf.ClockTypeOption;
import org.kie.internal.utils.KieHelper;

final class TimerQueueTest {
  @SuppressWarnings("serial")
  private static final class Timer implements JobContext {
    private final long time;
    private JobHandle handle;

    Timer(long time) {
      this.time = time;
    }

    @Override
    public void setJobHandle(JobHandle given) {
      handle = given;
    }

    @Override
    public JobHandle getJobHandle() {
      return handle;
    }

    @Override
    public ReteEvaluator getReteEvaluator() {
      return null;
    }
  }

  /** With few lengths all timers fit into runs, and with many most go to the heap. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 100})
  void timersRunByTimeAndThenAsTheyWereSet(int lengths) {
    KieSessionConfiguration settings = KieServices.get().newKieSessionConfiguration();
    settings.setOption(ClockTypeOption.PSEUDO);
    KieSession session = new KieHelper().build().newKieSession(settings, null);
    LongSupplier next = SessionInternals.timers(session, true);
    PseudoClockScheduler clock = session.getSessionClock();
    Random chance = new Random(lengths);
    List<Timer> set = new ArrayList<>();
    List<JobContext> run = new ArrayList<>();
    for (int count = 0; count < 20_000; count++) {
      Timer timer = new Timer(clock.getCurrentTime() + 100 + 7L * chance.nextInt(lengths));
      timer.setJobHandle(clock.scheduleJob(run::add, timer, new PointInTimeTrigger(timer.time)));
      set.add(timer);
      int recent = Math.max(0, set.size() - 1 - chance.nextInt(20));
      if (chance.nextInt(4) == 0 && set.get(recent).time > clock.getCurrentTime()) {
        clock.removeJob(set.remove(recent).handle);
      }
      clock.advanceTime(count % 5000 == 0 ? 1000 : chance.nextInt(2), TimeUnit.MILLISECONDS);
    }
    assertEquals(
        set.size() - run.size(), clock.getTimerJobFactoryManager().getTimerJobInstances().size());

    clock.advanceTime(1, TimeUnit.HOURS);
    set.sort(Comparator.comparingLong(timer -> timer.time));
    assertEquals(set, run);
    assertEquals(Long.MAX_VALUE, next.getAsLong());
    session.dispose();
  }
}
