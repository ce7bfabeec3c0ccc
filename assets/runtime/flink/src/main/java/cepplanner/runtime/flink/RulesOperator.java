package cepplanner.runtime.flink;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.task.RulesTask;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs the rules task that has this operator's id. */
final class RulesOperator extends BatchOperator<byte[], RulesTask> {
  private static final long serialVersionUID = 1;
  private static final int TICK_MILLIS = 250;

  private final String id;
  private final String machine;
  private final int core;
  private transient ListState<byte[]> state;

  RulesOperator(Job job, String id, String machine, int core) {
    super(job);
    this.id = id;
    this.machine = machine;
    this.core = core;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state = context.getOperatorStateStore().getListState(state());
    // A local run is not checkpointed by Flink, so its tasks recover by themselves.
    Iterable<byte[]> restored = job.live() == null ? null : state.get();
    task = new RulesTask(job, job.bundle().on(machine), id, machine, core, this::toSink, restored);
  }

  @Override
  public void open() {
    task.open();
    every(TICK_MILLIS, task::tick);
  }

  @Override
  public void processElement(StreamRecord<byte[]> batch) {
    task.accept(batch.getValue());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    state.update(List.of(task.checkpoint()));
  }
}
