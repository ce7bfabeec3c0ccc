package cepplanner.runtime.harness;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.binding.FlatRecord;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.cli.RunOptions;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Kmodule;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.session.Globals;
import cepplanner.runtime.session.Muting;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.source.file.FileInput;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.kie.api.event.rule.BeforeMatchFiredEvent;
import org.kie.api.event.rule.DefaultAgendaEventListener;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.EntryPoint;
import org.kie.api.runtime.rule.FactHandle;
import org.kie.api.time.SessionPseudoClock;

/**
 * The benchmark's yardstick: all rules in one session, fed objects that were built beforehand, with
 * each firing written as JSON. It decodes nothing, guards nothing and keeps no statistics.
 */
final class BareLoop extends DefaultAgendaEventListener {
  /** `slot` is null unless the fact replaces another. */
  private record Item(long stamp, EntryPoint entry, String slot, Object fact) {}

  record Detection(String rule, long time, List<Object> facts) {}

  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .registerModule(new JavaTimeModule())
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS);

  private final List<Item> items = new ArrayList<>();
  private final KieSession session;
  private final SessionPseudoClock clock;
  private long detections;

  BareLoop(Bundle bundle, Class<? extends ServiceProvider> services, Path events) {
    CompiledRules base = bundle.ruleBase(Manifest.MAIN).whole();
    List<EventFile> files = EventFile.find(events, bundle.manifest(), note -> {});
    Job job =
        Job.onFiles(
            bundle, services, files, new RunOptions().settings(false, 0), events, note -> {});
    session = base.newSession(job.start(), made -> {});
    clock = session.getSessionClock();
    session.addEventListener(this);
    new Globals(base, bundle.manifest(), Kmodule.NONE, services, new Muting(job.settings()))
        .supply(session, (channel, value) -> {});
    SourceContext context = job.sourceContext(new TaskMetrics(), rejected -> {});
    try (FileInput input = new FileInput(files, job.start(), context)) {
      for (Stamped next; (next = input.next()) != null; ) {
        if (next instanceof Event event) {
          Manifest.Stream stream = context.types().get(event.stream()).stream();
          String slot =
              stream.kind() == Manifest.Kind.LATEST
                  ? (stream.name() + " " + event.key()).intern()
                  : null;
          items.add(
              new Item(
                  event.stamp(),
                  session.getEntryPoint(stream.entryPoint()),
                  slot,
                  FlatRecord.objectOf(event.fact())));
        }
      }
    }
  }

  /** Gives the nanoseconds of CPU that it took. */
  long run() {
    Map<String, FactHandle> latest = new HashMap<>();
    long began = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    for (Item item : items) {
      if (item.stamp() > clock.getCurrentTime()) {
        clock.advanceTime(item.stamp() - clock.getCurrentTime(), TimeUnit.MILLISECONDS);
      }
      FactHandle previous = item.slot() == null ? null : latest.get(item.slot());
      if (previous != null) {
        item.entry().delete(previous);
      }
      FactHandle handle = item.entry().insert(item.fact());
      if (item.slot() != null) {
        latest.put(item.slot(), handle);
      }
      if (item.stamp() != Event.REFERENCE) {
        session.fireAllRules();
      }
    }
    long took = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - began;
    session.dispose();
    return took;
  }

  long detections() {
    return detections;
  }

  @Override
  public void beforeMatchFired(BeforeMatchFiredEvent event) {
    detections++;
    String rule = event.getMatch().getRule().getName();
    try {
      MAPPER.writeValue(
          OutputStream.nullOutputStream(),
          new Detection(rule, clock.getCurrentTime(), event.getMatch().getObjects()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
