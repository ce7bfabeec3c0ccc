package cepplanner.runtime.flink;

import cepplanner.runtime.job.Job;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/** An operator that runs one task, and carries its batches. Its main output goes to the sink. */
abstract class BatchOperator<I, T extends AutoCloseable> extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<I, byte[]> {
  static final TypeInformation<byte[]> BYTES =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  private static final long serialVersionUID = 1;

  final Job job;
  transient T task;

  BatchOperator(Job job) {
    this.job = job;
  }

  static ListStateDescriptor<byte[]> state() {
    return new ListStateDescriptor<>("cep", BYTES);
  }

  /** Each rules task has a side output of its own, since batches are numbered for each receiver. */
  static OutputTag<byte[]> edge(String rulesTask) {
    return new OutputTag<>(rulesTask, BYTES);
  }

  BiConsumer<String, byte[]> toRulesTasks() {
    Map<String, OutputTag<byte[]>> tags = new HashMap<>();
    return (id, batch) ->
        output.collect(tags.computeIfAbsent(id, BatchOperator::edge), new StreamRecord<>(batch));
  }

  void toSink(byte[] batch) {
    output.collect(new StreamRecord<>(batch));
  }

  int index() {
    return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
  }

  /** On the task's own thread, between records. */
  void every(long millis, Runnable work) {
    getProcessingTimeService().scheduleWithFixedDelay(now -> work.run(), millis, millis);
  }

  @Override
  public void processWatermark(Watermark ignored) {
    // Time is in the batches.
  }

  @Override
  public void close() throws Exception {
    if (task != null) {
      task.close();
    }
    if (job.stateStore() != null) {
      // The operators of a TaskManager share their connections.
      getRuntimeContext()
          .registerUserCodeClassLoaderReleaseHookIfAbsent(
              "cep", job.stateStore().storage()::release);
    }
    super.close();
  }
}
