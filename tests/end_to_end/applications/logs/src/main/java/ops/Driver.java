package ops;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.kie.api.KieBaseConfiguration;
import org.kie.api.KieServices;
import org.kie.api.conf.EventProcessingOption;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.KieSessionConfiguration;
import org.kie.api.runtime.conf.ClockTypeOption;
import org.kie.api.time.SessionPseudoClock;

/** A log monitor: two kinds of delimited line, two channels, a service, and a job each minute. */
public class Driver {
  private static final long MINUTE = 60_000;

  public static void main(String[] args) throws Exception {
    TreeMap<Long, Object> events = new TreeMap<>();
    Files.readAllLines(Path.of("events/syslog.log")).stream()
        .map(new Lines())
        .filter(Objects::nonNull)
        .forEach(line -> events.put(line.time(), line));
    Files.readAllLines(Path.of("events/audit.txt")).stream()
        .map(line -> new Logins().apply(line.getBytes()))
        .forEach(login -> events.put(login.time(), login));

    KieSession session = open();
    List<Object> results = new ArrayList<>();
    session.registerChannel("pager", results::add);
    session.registerChannel("security", results::add);
    session.setGlobal("desk", new Desk(session::insert));
    long job = (events.firstKey() / MINUTE + 1) * MINUTE;
    for (var event : events.entrySet()) {
      for (; job <= event.getKey(); job += MINUTE) {
        advance(session, job);
        new Rollup().accept(session);
      }
      advance(session, event.getKey());
      session.insert(event.getValue());
      session.fireAllRules();
    }
    results.addAll(session.getObjects(Digest.class::isInstance));
    for (Object result : results) {
      System.out.println(new ObjectMapper().writeValueAsString(result));
    }
  }

  private static KieSession open() throws Exception {
    KieServices kie = KieServices.get();
    var rules = kie.getResources().newClassPathResource("ops/rules.drl");
    kie.newKieBuilder(kie.newKieFileSystem().write(rules)).buildAll();
    KieBaseConfiguration base = kie.newKieBaseConfiguration();
    base.setOption(EventProcessingOption.STREAM);
    KieSessionConfiguration session = kie.newKieSessionConfiguration();
    session.setOption(ClockTypeOption.PSEUDO);
    return kie.newKieContainer(kie.getRepository().getDefaultReleaseId())
        .newKieBase(base)
        .newKieSession(session, null);
  }

  private static void advance(KieSession session, long time) {
    SessionPseudoClock clock = session.getSessionClock();
    clock.advanceTime(time - clock.getCurrentTime(), TimeUnit.MILLISECONDS);
    session.fireAllRules();
  }
}
