package cepplanner.app;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.cli.Launcher;
import cepplanner.runtime.storm.RulesBolt;
import cepplanner.runtime.storm.SinkBolt;
import cepplanner.runtime.storm.SourceSpout;
import cepplanner.runtime.storm.StormEngine;
import java.util.List;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.TopologyBuilder;

/** The plan as a Storm topology: a spout for the sources, a bolt for each core, and a sink. */
public final class PlanTopology {
  private PlanTopology() {}

  public static void main(String[] args) {
    Launcher.launch(args, Services.class, new StormEngine(PlanTopology::build));
  }

  static StormTopology build(Job job) {
    TopologyBuilder builder = new TopologyBuilder();
    SourceSpout sources = new SourceSpout(job, builder);
    BoltDeclarer sink = builder.setBolt(SinkBolt.ID, new SinkBolt(job));
    sources.reportTo(sink);
{%- for bolt in bolts %}

    sources.send(
        streamsOf_{{ bolt.id }}(),
        "{{ bolt.id }}",
        builder.setBolt("{{ bolt.id }}", new RulesBolt(job, {{ self::quoted(bolt.machine.name) }}, {{ bolt.core }})));
    sink.globalGrouping("{{ bolt.id }}", SinkBolt.REPORTS);
{%- endfor %}

    return builder.createTopology();
  }
{%- include "streams.java" %}
}
