package cepplanner.runtime.task;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.source.Input;
import cepplanner.runtime.source.PacedInput;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.file.FileInput;
import cepplanner.runtime.source.topic.TopicInput;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.WallClockLog;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Opens the share of a run's sources that is one reader's. */
record ReaderInputs(Job job, int reader, SourceContext context, Consumer<String> warnings) {
  /** `connected` is null unless an engine's connector fetches the topics. */
  Input open(Input.Start from, Broker.Fetching connected) {
    job.bundle().manifest().zone().requireOfJvm();
    if (job.live() == null) {
      Input files = new FileInput(share(job.files()), job.start(), context, from);
      double speed = job.transport().speed();
      return speed == 0
          ? files
          : new PacedInput(files, Math.max(job.start(), from.stamp()), speed, job.clock());
    }
    Broker.Fetching broker = connected == null ? job.live().broker().read() : connected;
    StateStore store = job.stateStore();
    Path file =
        store == null ? job.out().resolve("clock-" + reader + ".jsonl") : store.clockLog(reader);
    WallClockLog log = new WallClockLog(file, job.id(), store != null);
    return new TopicInput(
        job.live(), this::share, job.start(), log, context, warnings, from, broker);
  }

  private <T> List<T> share(List<T> sources) {
    return IntStream.range(0, sources.size())
        .filter(index -> index % job.readers() == reader)
        .mapToObj(sources::get)
        .toList();
  }
}
