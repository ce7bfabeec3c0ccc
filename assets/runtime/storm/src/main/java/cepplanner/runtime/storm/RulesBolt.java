package cepplanner.runtime.storm;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.task.RestartingTask;
import cepplanner.runtime.task.RulesTask;
import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.TupleUtils;

/** Runs the rules task that has this bolt's id. */
public final class RulesBolt extends BaseRichBolt {
  private static final long serialVersionUID = 1;

  private final Job job;
  private final String machine;
  private final int core;
  private transient RestartingTask<RulesTask> tasks;
  private transient Watchdog watchdog;
  private transient OutputCollector out;

  public RulesBolt(Job job, String machine, int core) {
    this.job = job;
    this.machine = machine;
    this.core = core;
  }

  @Override
  public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
    this.out = out;
    job.setZoneOfJvm();
    String id = context.getThisComponentId();
    tasks =
        new RestartingTask<>(
            () -> new RulesTask(job, id, machine, core, this::toSink),
            job.clock(),
            warning -> out.reportError(new ReportedError(warning)));
    watchdog = new Watchdog(conf, context, out::reportError);
    LostHosts.watch(conf, context);
  }

  private void toSink(byte[] batch) {
    out.emit(SinkBolt.REPORTS, new Values((Object) batch));
  }

  @Override
  public void execute(Tuple tuple) {
    watchdog.run(() -> tasks.run(task -> execute(task, tuple)));
  }

  private void execute(RulesTask task, Tuple tuple) {
    boolean sound = task.failure() == null;
    if (TupleUtils.isTick(tuple)) {
      task.tick();
    } else if (!SinkBolt.isGreeting(tuple)) {
      task.accept(tuple.getBinary(0));
    } else if (task.letsReadersStart()) {
      out.emit(SinkBolt.REPORTS, tuple, tuple.getValues());
      out.ack(tuple);
    }
    if (sound && task.failure() != null) {
      // The sink may be what has failed.
      out.reportError(new ReportedError(task.failure()));
    }
  }

  @Override
  public Map<String, Object> getComponentConfiguration() {
    return TupleUtils.putTickFrequencyIntoComponentConfig(null, 1);
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declareStream(SinkBolt.REPORTS, SinkBolt.MESSAGE);
  }
}
