package cepplanner.runtime.flink;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.task.SinkTask;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Writes the run's files. A checkpoint completes only when all before it is stored. */
final class SinkOperator extends BatchOperator<byte[]> {
  /** The accumulator in which `./run status` and Flink's own page find the problems. */
  static final String PROBLEMS = "cep-problems";

  private static final long serialVersionUID = 1;
  private static final int TICK_MILLIS = 1000;
  private static final int MOST_PROBLEMS = 100;

  private final int senders;
  private transient SinkTask sink;

  SinkOperator(Job job, int senders) {
    super(job);
    this.senders = senders;
  }

  @Override
  public void open() {
    ListAccumulator<String> problems = new ListAccumulator<>();
    getRuntimeContext().addAccumulator(PROBLEMS, problems);
    sink =
        new SinkTask(
            job,
            senders,
            problem -> {
              if (problems.getLocalValue().size() < MOST_PROBLEMS) {
                problems.add("\n" + problem + "\n");
              }
            });
    sink.open();
    every(TICK_MILLIS, sink::tick);
  }

  @Override
  public void processElement(StreamRecord<byte[]> batch) {
    sink.accept(batch.getValue());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    sink.checkpoint();
  }

  @Override
  public void close() throws Exception {
    if (sink != null) {
      sink.close();
    }
    super.close();
  }
}
