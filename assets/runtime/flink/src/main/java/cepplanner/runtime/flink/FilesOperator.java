package cepplanner.runtime.flink;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.task.ReaderTask;
import java.util.LinkedHashMap;
import java.util.List;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Reads event files. Its input only gives it turns, which back-pressure holds up. */
final class FilesOperator extends BatchOperator<Long, ReaderTask> {
  private static final long serialVersionUID = 1;
  private static final int STEPS = 256;
  private static final int IDLE_MILLIS = 4;

  /** Only a rewind can give it more to do. */
  private static final int ENDED_MILLIS = 50;

  private final LinkedHashMap<String, List<String>> edges;

  FilesOperator(Job job, LinkedHashMap<String, List<String>> edges) {
    super(job);
    this.edges = edges;
  }

  @Override
  public void open() {
    task = new ReaderTask(job, index(), edges, toRulesTasks(), this::toSink);
  }

  @Override
  public void processElement(StreamRecord<Long> turn) throws InterruptedException {
    for (int step = 0; step < STEPS; step++) {
      ReaderTask.Step done = task.step();
      if (done != ReaderTask.Step.READ) {
        Thread.sleep(done == ReaderTask.Step.ENDED ? ENDED_MILLIS : IDLE_MILLIS);
        return;
      }
    }
  }
}
