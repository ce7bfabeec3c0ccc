package cepplanner.runtime.flink;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.status.Health;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.task.SinkTask;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStorageLocation;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Writes the run's files. A checkpoint completes only when all before it is stored. */
final class SinkOperator extends BatchOperator<byte[], SinkTask> {
  /** The accumulator in which `./run status` and Flink's own page find the problems. */
  private static final String PROBLEMS = "cep-problems";

  private static final long serialVersionUID = 1;
  private static final int TICK_MILLIS = 1000;
  private static final int MOST_PROBLEMS = 100;

  private final int senders;

  /** Where the checkpoints lie that have been begun, by their numbers. */
  private final TreeMap<Long, String> places = new TreeMap<>();

  SinkOperator(Job job, int senders) {
    super(job);
    this.senders = senders;
  }

  /** From its accumulators, which the REST endpoint gives as the text of a list. */
  static List<String> problems(JsonNode accumulators) {
    return accumulators
        .valueStream()
        .filter(each -> each.path("name").asText().equals(PROBLEMS))
        .flatMap(each -> Arrays.stream(each.path("value").asText().split("^\\[\n?|\n, \n|\n?]$")))
        .filter(text -> !text.isEmpty())
        .toList();
  }

  @Override
  public void open() {
    ListAccumulator<String> problems = new ListAccumulator<>();
    getRuntimeContext().addAccumulator(PROBLEMS, problems);
    Consumer<String> alarms =
        problem -> {
          boolean isHealth = Health.isAnnouncement(problem);
          problems.getLocalValue().removeIf(old -> isHealth && Health.isAnnouncement(old.strip()));
          if (isHealth || problems.getLocalValue().size() < MOST_PROBLEMS) {
            problems.add("\n" + problem + "\n");
          }
        };
    task = new SinkTask(job, senders, alarms);
    task.open();
    every(TICK_MILLIS, task::tick);
  }

  @Override
  public void processElement(StreamRecord<byte[]> batch) {
    task.accept(batch.getValue());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    task.checkpoint();
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory streams)
      throws Exception {
    if (streams instanceof FsCheckpointStorageLocation files) {
      places.put(checkpoint, files.getCheckpointDirectory().toString());
    }
    return super.snapshotState(checkpoint, time, options, streams);
  }

  /** So that `deploy` finds it even if the JobManager has been lost. */
  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    if (places.containsKey(checkpoint) && job.stateStore() != null) {
      job.stateStore().write(StateKey.ENGINE_LATEST, places.get(checkpoint));
    }
    places.headMap(checkpoint, true).clear();
  }
}
