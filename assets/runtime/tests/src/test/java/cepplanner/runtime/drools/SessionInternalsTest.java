package cepplanner.runtime.drools;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.drools.core.time.impl.PseudoClockScheduler;
import org.drools.core.time.impl.TimerJobFactoryManager;
import org.junit.jupiter.api.Test;
import org.kie.api.KieServices;
import org.kie.api.io.ResourceType;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.KieSessionConfiguration;
import org.kie.api.runtime.conf.ClockTypeOption;
import org.kie.internal.utils.KieHelper;

final class SessionInternalsTest {
  @Test
  void timersThatAreTakenOverLeaveDroolsOwnTable() {
    KieSessionConfiguration settings = KieServices.get().newKieSessionConfiguration();
    settings.setOption(ClockTypeOption.PSEUDO);
    KieSession session =
        new KieHelper()
            .addContent("rule later timer (int: 5s) when String() then end", ResourceType.DRL)
            .build()
            .newKieSession(settings, null);
    session.insert("a");
    session.fireAllRules();
    PseudoClockScheduler clock = session.getSessionClock();
    TimerJobFactoryManager own = clock.getTimerJobFactoryManager();
    assertEquals(1, own.getTimerJobInstances().size());

    assertEquals(5_000, SessionInternals.timers(session, true).getAsLong());
    assertEquals(0, own.getTimerJobInstances().size());
    assertEquals(1, clock.getTimerJobFactoryManager().getTimerJobInstances().size());
    session.dispose();
  }
}
