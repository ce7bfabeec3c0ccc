package cepplanner.runtime.harness;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.manifest.Manifest;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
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
 * stock Drools, and writes the firings to a file. It is for declared types.
 */
final class Baseline {
  record Firing(String rule, long time, List<Object> facts) {}

  /** `time` is null for reference facts. */
  private record Parser(ObjectReader reader, FactField time) {}

  static final ObjectMapper MAPPER =
      new ObjectMapper().disable(SerializationFeature.FAIL_ON_EMPTY_BEANS);

  final LongAdder firings = new LongAdder();

  private final Map<String, Parser> parsers = new HashMap<>();
  private final KieBase base;

  Baseline(Bundle bundle) {
    RuleBase rules = bundle.ruleBase(Manifest.MAIN);
    KieHelper drools = new KieHelper();
    rules
        .texts(rules.base.files())
        .forEach(file -> drools.addContent(file.drl(), ResourceType.DRL));
    base = drools.build(EventProcessingOption.STREAM);
    for (Manifest.Stream stream : bundle.manifest().streams()) {
      int dot = stream.type().lastIndexOf('.');
      FactType type =
          base.getFactType(stream.type().substring(0, dot), stream.type().substring(dot + 1));
      parsers.put(
          stream.name(), new Parser(MAPPER.readerFor(type.getFactClass()), type.getField("time")));
    }
  }

  MergedFiles.Timed<Object> parse(String stream, String line) throws IOException {
    Parser parser = parsers.get(stream);
    Object fact = parser.reader().readValue(line);
    FactField time = parser.time();
    return new MergedFiles.Timed<>(time == null ? MergedFiles.FIRST : (Long) time.get(fact), fact);
  }

  /** Gives the nanoseconds of CPU that it took. */
  long run(Path events, Path out) throws IOException {
    firings.reset();
    long began = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    try (Session session = new Session(out)) {
      MergedFiles.read(events, "*.jsonl", this::parse, session::insert);
      return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - began;
    }
  }

  /** One session, which writes its firings to a file. */
  final class Session extends DefaultAgendaEventListener implements AutoCloseable {
    private final KieSession session;
    private final SessionPseudoClock clock;
    private final JsonGenerator file;

    Session(Path out) throws IOException {
      KieSessionConfiguration configuration = KieServices.get().newKieSessionConfiguration();
      configuration.setOption(ClockTypeOption.PSEUDO);
      session = base.newKieSession(configuration, null);
      clock = session.getSessionClock();
      file = MAPPER.createGenerator(new BufferedOutputStream(Files.newOutputStream(out)));
      file.disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
      session.addEventListener(this);
    }

    void insert(MergedFiles.Timed<Object> fact) {
      if (fact.time() > clock.getCurrentTime()) {
        clock.advanceTime(fact.time() - clock.getCurrentTime(), TimeUnit.MILLISECONDS);
      }
      session.insert(fact.value());
      if (fact.time() != MergedFiles.FIRST) {
        session.fireAllRules();
      }
    }

    @Override
    public void beforeMatchFired(BeforeMatchFiredEvent event) {
      firings.increment();
      String rule = event.getMatch().getRule().getName();
      List<Object> facts = event.getMatch().getObjects();
      Uncheck.run(() -> MAPPER.writeValue(file, new Firing(rule, clock.getCurrentTime(), facts)));
    }

    @Override
    public void close() throws IOException {
      file.close();
      session.dispose();
    }
  }
}
