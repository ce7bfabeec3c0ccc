package cepplanner.runtime.harness;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.manifest.Manifest;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.Uncheck;
import org.kie.api.KieBase;
import org.kie.api.KieServices;
import org.kie.api.conf.EventProcessingOption;
import org.kie.api.definition.type.FactField;
import org.kie.api.definition.type.FactType;
import org.kie.api.event.rule.BeforeMatchFiredEvent;
import org.kie.api.event.rule.DefaultAgendaEventListener;
import org.kie.api.io.ResourceType;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.KieSessionConfiguration;
import org.kie.api.runtime.conf.ClockTypeOption;
import org.kie.api.time.SessionPseudoClock;
import org.kie.internal.utils.KieHelper;

/**
 * What a user would write: one thread that parses JSON with Jackson, inserts into one session of
 * stock Drools, and writes the firings to a file. It is for declared types, in files
 * `STREAM.jsonl`.
 */
final class Baseline {
  record Firing(String rule, long time, List<Object> facts) {}

  private static final ObjectMapper MAPPER = new ObjectMapper();

  /** A file with its next fact. Reference facts have no time, and come first. */
  private static final class Head {
    BufferedReader lines;
    ObjectReader reader;
    FactField field;
    Object fact;
    long time = Long.MIN_VALUE;

    boolean advance() throws IOException {
      String line = lines.readLine();
      if (line == null) {
        lines.close();
        return false;
      }
      fact = reader.readValue(line);
      time = field == null ? time : (Long) field.get(fact);
      return true;
    }
  }

  private final Manifest manifest;
  private final KieBase base;
  private long firings;

  Baseline(Bundle bundle) {
    manifest = bundle.manifest();
    RuleBase rules = bundle.ruleBase(Manifest.MAIN);
    KieHelper drools = new KieHelper();
    rules
        .texts(rules.base.files())
        .forEach(file -> drools.addContent(file.drl(), ResourceType.DRL));
    base = drools.build(EventProcessingOption.STREAM);
  }

  long firings() {
    return firings;
  }

  /** Gives the nanoseconds of CPU that it took. */
  long run(Path events, Path out) throws IOException {
    firings = 0;
    long began = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparingLong(head -> head.time));
    for (Manifest.Stream stream : manifest.streams()) {
      Head head = open(stream, events.resolve(stream.name() + ".jsonl"));
      if (head.advance()) {
        heads.add(head);
      }
    }
    KieSessionConfiguration configuration = KieServices.get().newKieSessionConfiguration();
    configuration.setOption(ClockTypeOption.PSEUDO);
    KieSession session = base.newKieSession(configuration, null);
    SessionPseudoClock clock = session.getSessionClock();
    try (JsonGenerator file =
        MAPPER.createGenerator(new BufferedOutputStream(Files.newOutputStream(out)))) {
      file.disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
      session.addEventListener(writingTo(file, clock));
      for (Head next; (next = heads.poll()) != null; ) {
        if (next.time > clock.getCurrentTime()) {
          clock.advanceTime(next.time - clock.getCurrentTime(), TimeUnit.MILLISECONDS);
        }
        session.insert(next.fact);
        if (next.field != null) {
          session.fireAllRules();
        }
        if (next.advance()) {
          heads.add(next);
        }
      }
    }
    long took = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - began;
    session.dispose();
    return took;
  }

  private Head open(Manifest.Stream stream, Path file) throws IOException {
    int dot = stream.type().lastIndexOf('.');
    FactType type =
        base.getFactType(stream.type().substring(0, dot), stream.type().substring(dot + 1));
    Head head = new Head();
    head.lines = Files.newBufferedReader(file);
    head.reader = MAPPER.readerFor(type.getFactClass());
    head.field = stream.kind() == Manifest.Kind.REFERENCE ? null : type.getField("time");
    return head;
  }

  private DefaultAgendaEventListener writingTo(JsonGenerator file, SessionPseudoClock clock) {
    return new DefaultAgendaEventListener() {
      @Override
      public void beforeMatchFired(BeforeMatchFiredEvent event) {
        firings++;
        String rule = event.getMatch().getRule().getName();
        List<Object> facts = event.getMatch().getObjects();
        Uncheck.run(() -> MAPPER.writeValue(file, new Firing(rule, clock.getCurrentTime(), facts)));
      }
    };
  }
}
