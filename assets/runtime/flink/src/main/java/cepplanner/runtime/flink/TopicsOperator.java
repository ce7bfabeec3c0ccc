package cepplanner.runtime.flink;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.task.ConnectorReaderTask;
import java.util.LinkedHashMap;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Orders, stamps and routes the connector's records, and moves time on when there are none. */
final class TopicsOperator extends BatchOperator<byte[], ConnectorReaderTask> {
  private static final long serialVersionUID = 1;
  private static final int RECORDS_PER_TURN = 256;
  private static final int IDLE_MILLIS = 5;

  private final int first;
  private final LinkedHashMap<String, List<String>> edges;
  private transient ListState<byte[]> state;

  private transient long records;

  /** `first` is the index of its first subtask's reader. */
  TopicsOperator(Job job, int first, LinkedHashMap<String, List<String>> edges) {
    super(job);
    this.first = first;
    this.edges = edges;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state = context.getOperatorStateStore().getUnionListState(state());
    task =
        new ConnectorReaderTask(
            job, first + index(), edges, toRulesTasks(), this::toSink, state.get());
  }

  @Override
  public void open() {
    every(IDLE_MILLIS, task::work);
  }

  @Override
  public void processElement(StreamRecord<byte[]> record) {
    task.add(record.getValue());
    if (++records % RECORDS_PER_TURN == 0) {
      task.work();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    state.update(List.of(task.checkpoint()));
  }
}
