package cepplanner.runtime.storm;

import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.task.SinkTask;
import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.TupleUtils;

/** Writes the run's files from the reports of the spout and of every bolt. */
public final class SinkBolt extends BaseRichBolt {
  /** The component's id. */
  public static final String ID = PlacedTask.SINK;

  /** The Storm stream on which the spout and the bolts report. */
  public static final String REPORTS = "cep-reports";

  static final Fields MESSAGE = new Fields("message");

  private static final long serialVersionUID = 1;

  private final Job job;
  private transient SinkTask sink;
  private transient Watchdog watchdog;
  private transient OutputCollector out;

  public SinkBolt(Job job) {
    this.job = job;
  }

  static boolean isGreeting(Tuple tuple) {
    return tuple.getBinary(0).length == 0;
  }

  @Override
  public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
    int senders =
        context.getThisSources().keySet().stream()
            .filter(source -> source.get_streamId().equals(REPORTS))
            .mapToInt(source -> context.getComponentTasks(source.get_componentId()).size())
            .sum();
    sink = new SinkTask(job, senders, problem -> out.reportError(new ReportedError(problem)));
    this.out = out;
    watchdog = new Watchdog(conf, context, out::reportError);
    LostHosts.watch(conf, context);
  }

  @Override
  public void execute(Tuple tuple) {
    watchdog.run(() -> take(tuple));
  }

  private void take(Tuple tuple) {
    if (TupleUtils.isTick(tuple)) {
      sink.tick();
    } else if (!isGreeting(tuple)) {
      sink.accept(tuple.getBinary(0));
    } else if (sink.open()) {
      out.ack(tuple);
    }
  }

  @Override
  public void cleanup() {
    sink.close();
  }

  @Override
  public Map<String, Object> getComponentConfiguration() {
    return TupleUtils.putTickFrequencyIntoComponentConfig(null, 1);
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    // Nothing flows on from here: a cycle would deadlock under back-pressure.
  }
}
