package cepplanner.runtime.flink;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.task.ReaderTask;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/** An operator that sends the core's batches. Its main output goes to the sink. */
abstract class BatchOperator<T> extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<T, byte[]> {
  private static final long serialVersionUID = 1;

  final Job job;

  BatchOperator(Job job) {
    this.job = job;
  }

  static ListStateDescriptor<byte[]> state() {
    return new ListStateDescriptor<>("cep", Dataflow.BYTES);
  }

  void report(byte[] batch) {
    output.collect(new StreamRecord<>(batch));
  }

  int index() {
    return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
  }

  /** Each core has a side output of its own, since batches are numbered for each receiver. */
  ReaderTask newReader(Map<String, List<String>> edges) {
    Map<String, OutputTag<byte[]>> tags = new HashMap<>();
    edges.keySet().forEach(id -> tags.put(id, Dataflow.edge(id)));
    return new ReaderTask(
        job,
        index(),
        edges,
        (id, batch) -> output.collect(tags.get(id), new StreamRecord<>(batch)),
        this::report);
  }

  /** On the task's own thread, between records. */
  void every(long millis, Runnable work) {
    getProcessingTimeService().scheduleWithFixedDelay(now -> work.run(), millis, millis);
  }

  @Override
  public void processWatermark(Watermark mark) {
    // Time is in the batches.
  }
}
