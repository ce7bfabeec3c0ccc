package cepplanner.runtime.storm;

import cepplanner.runtime.Job;
import cepplanner.runtime.Reader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Values;

/**
 * Reads the sources. Each bolt has a Storm stream of its own, named as the bolt, because messages
 * are numbered for each receiver.
 */
public final class SourceSpout extends BaseRichSpout {
  /** The component's id. No bolt of a plan has a hyphen in its id. */
  public static final String ID = "cep-sources";

  private static final long serialVersionUID = 1;

  private final Job job;
  private final LinkedHashMap<String, List<String>> edges = new LinkedHashMap<>();
  private transient Reader reader;
  private transient boolean emitted;

  public SourceSpout(Job job) {
    this.job = job;
  }

  /** Adds the plan's edges from these streams to a bolt. */
  public void send(String bolt, List<String> streams) {
    edges.put(bolt, List.copyOf(streams));
  }

  @Override
  public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
    reader =
        new Reader(
            job,
            context.getThisTaskIndex(),
            edges,
            (bolt, message) -> emit(out, bolt, message),
            message -> emit(out, SinkBolt.REPORTS, message));
  }

  private void emit(SpoutOutputCollector out, String stream, byte[] message) {
    out.emit(stream, new Values((Object) message));
    emitted = true;
  }

  @Override
  public void nextTuple() {
    // Storm sleeps after a call that emits nothing, as for an event that no bolt reads.
    emitted = false;
    boolean more = true;
    while (more && !emitted) {
      more = reader.step();
    }
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declareStream(SinkBolt.REPORTS, SinkBolt.MESSAGE);
    edges.keySet().forEach(bolt -> declarer.declareStream(bolt, SinkBolt.MESSAGE));
  }
}
