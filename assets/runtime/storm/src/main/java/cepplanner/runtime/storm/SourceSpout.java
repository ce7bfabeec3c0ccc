package cepplanner.runtime.storm;

import cepplanner.runtime.job.Interval;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.ReaderGroup;
import cepplanner.runtime.task.ReaderTask;
import cepplanner.runtime.task.RestartingTask;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Values;

/**
 * Reads the sources. Each bolt has a Storm stream of its own, named as the bolt, because messages
 * are numbered for each receiver.
 *
 * <p>It first greets the bolts and the sink, with the only tuples that are acked. A bolt passes the
 * greeting on to the sink once its sessions are ready, so the acks also prove every link.
 */
public final class SourceSpout extends BaseRichSpout {
  private static final long serialVersionUID = 1;
  private static final long GREETING_MILLIS = 2000;

  private final Job job;
  private final LinkedHashMap<String, List<String>> edges = new LinkedHashMap<>();
  private transient RestartingTask<ReaderTask> readers;
  private transient Watchdog watchdog;
  private transient boolean emitted;
  private transient SpoutOutputCollector out;
  private transient Set<String> unready;
  private transient Interval greetings;

  /** Adds the job's readers to the topology. */
  public SourceSpout(Job job, TopologyBuilder builder) {
    this.job = job;
    job.readerGroups().forEach(group -> builder.setSpout(group.id(), this, group.count()));
  }

  /** Adds the plan's edges from these streams to the bolt with this id. */
  public void send(List<String> streams, String id, BoltDeclarer bolt) {
    edges.put(id, List.copyOf(streams));
    job.readerGroups().forEach(group -> bolt.globalGrouping(group.id(), id));
  }

  public void reportTo(BoltDeclarer sink) {
    job.readerGroups().forEach(group -> sink.globalGrouping(group.id(), SinkBolt.REPORTS));
  }

  @Override
  public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
    this.out = out;
    job.setZoneOfJvm();
    unready = new HashSet<>(edges.keySet());
    unready.add(SinkBolt.REPORTS);
    greetings = new Interval(GREETING_MILLIS);
    int index =
        Math.max(ReaderGroup.indexOf(context.getThisComponentId()), context.getThisTaskIndex());
    readers =
        new RestartingTask<>(
            () ->
                new ReaderTask(
                    job, index, edges, this::emit, batch -> emit(SinkBolt.REPORTS, batch)),
            job.clock(),
            warning -> out.reportError(new ReportedError(warning)));
    watchdog = new Watchdog(conf, context, out::reportError);
    LostHosts.watch(conf, context);
  }

  private void emit(String stream, byte[] batch) {
    out.emit(stream, new Values((Object) batch));
    emitted = true;
  }

  @Override
  public void nextTuple() {
    if (unready.isEmpty()) {
      watchdog.run(() -> readers.run(this::read));
    } else if (greetings.restartIfOver(job.clock().millis())) {
      for (String stream : List.copyOf(unready)) {
        out.emit(stream, new Values((Object) new byte[0]), stream);
      }
    }
  }

  /** Storm sleeps after a call that emits nothing, as for an event that does not fill its batch. */
  private void read(ReaderTask reader) {
    emitted = false;
    boolean more = true;
    while (more && !emitted) {
      more = reader.step() == ReaderTask.Step.READ;
    }
  }

  @Override
  public void ack(Object stream) {
    unready.remove(stream);
  }

  @Override
  public void deactivate() {
    if (unready.isEmpty()) {
      readers.run(ReaderTask::pause);
    }
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declareStream(SinkBolt.REPORTS, SinkBolt.MESSAGE);
    edges.keySet().forEach(bolt -> declarer.declareStream(bolt, SinkBolt.MESSAGE));
  }
}
