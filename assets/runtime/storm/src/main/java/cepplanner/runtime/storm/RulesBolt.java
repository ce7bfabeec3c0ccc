package cepplanner.runtime.storm;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.task.RulesTask;
import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.TupleUtils;

/** One core of a machine: runs the sessions that the manifest lists under this bolt's id. */
public final class RulesBolt extends BaseRichBolt {
  private static final long serialVersionUID = 1;

  private final Job job;
  private final String machine;
  private final int index;
  private transient RulesTask core;
  private transient OutputCollector out;

  public RulesBolt(Job job, String machine, int core) {
    this.job = job;
    this.machine = machine;
    this.index = core;
  }

  @Override
  public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
    this.out = out;
    job.setZoneOfJvm();
    core =
        new RulesTask(
            job,
            context.getThisComponentId(),
            machine,
            index,
            message -> out.emit(SinkBolt.REPORTS, new Values((Object) message)));
  }

  @Override
  public void execute(Tuple tuple) {
    boolean sound = core.failure() == null;
    if (TupleUtils.isTick(tuple)) {
      core.tick();
    } else if (!SourceSpout.isGreeting(tuple)) {
      core.accept(tuple.getBinary(0));
    } else if (core.letsReadersStart()) {
      out.emit(SinkBolt.REPORTS, tuple, tuple.getValues());
      out.ack(tuple);
    }
    if (sound && core.failure() != null) {
      // The sink may be what has failed.
      out.reportError(new ReportedError(core.failure()));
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
