package cepplanner.runtime.flink;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.task.RulesTask;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** One core of a machine: runs the sessions that the manifest lists under this operator's id. */
final class RulesOperator extends BatchOperator<byte[]> {
  private static final long serialVersionUID = 1;
  private static final int TICK_MILLIS = 250;

  private final String id;
  private final String machine;
  private final int index;
  private transient ListState<byte[]> state;
  private transient RulesTask core;

  RulesOperator(Job job, String id, String machine, int core) {
    super(job);
    this.id = id;
    this.machine = machine;
    index = core;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state = context.getOperatorStateStore().getListState(state());
    core = new RulesTask(job, id, machine, index, this::report);
    state.get().forEach(core::restore);
  }

  @Override
  public void open() {
    core.open();
    every(TICK_MILLIS, core::tick);
  }

  @Override
  public void processElement(StreamRecord<byte[]> batch) {
    core.accept(batch.getValue());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    state.update(List.of(core.checkpoint()));
  }

  @Override
  public void close() throws Exception {
    if (core != null) {
      core.close();
    }
    super.close();
  }
}
