package cepplanner.app;

import cepplanner.runtime.cli.Launcher;
import cepplanner.runtime.flink.Dataflow;
import cepplanner.runtime.flink.FlinkEngine;
import java.util.List;

/** The plan as a Flink job: an operator for each core, between the sources and a sink. */
public final class PlanTopology {
  private PlanTopology() {}

  public static void main(String[] args) {
    Launcher.launch(args, Services.class, new FlinkEngine(PlanTopology::build));
  }

  static void build(Dataflow flow) {
{%- for bolt in bolts %}
    flow.operator("{{ bolt.id }}", {{ self::quoted(bolt.machine.name) }}, {{ bolt.core }}, streamsOf_{{ bolt.id }}());
{%- endfor %}
  }
{%- include "streams.java" %}
}
