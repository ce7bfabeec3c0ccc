package cepplanner.runtime.task;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.recovery.Acknowledgements;
import cepplanner.runtime.source.Input;
import cepplanner.runtime.source.PacedInput;
import cepplanner.runtime.source.SourceContext;
import cepplanner.runtime.source.file.FileInput;
import cepplanner.runtime.source.topic.TopicInput;
import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.store.HandoverPoint;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import cepplanner.runtime.store.WallClockLog;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** Opens the share of a run's sources that is one reader's. */
record ReaderInputs(
    Job job, int reader, SourceContext context, Consumer<String> warnings, LongSupplier sent) {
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
    StateStore store = job.stateStore();
    WallClockLog log =
        store == null
            ? WallClockLog.in(FolderStorage.at(job.out()), reader, job.id())
            : WallClockLog.of(store, reader, job.id());
    return new TopicInput(
        job.live(),
        number -> number % job.readers() == reader,
        job.start(),
        log,
        context,
        warnings,
        from,
        () -> passed(from),
        connected == null ? job.live().broker().read() : connected);
  }

  /** The latest stamp that this reader, or one before it, is known to have sent. */
  private long passed(Input.Start from) {
    long own = Math.max(Math.max(job.start(), from.stamp()), sent.getAsLong());
    StateStore store = job.stateStore();
    if (store == null) {
      return own;
    }
    HandoverPoint point = store.read(StateKey.HANDOVER_POINT, HandoverPoint.class);
    return Acknowledgements.Stored.in(store)
        .settled()
        .reduce(point == null ? own : Math.max(own, point.stamp()), Math::max);
  }

  private <T> List<T> share(List<T> sources) {
    return IntStream.range(0, sources.size())
        .filter(index -> index % job.readers() == reader)
        .mapToObj(sources::get)
        .toList();
  }
}
