package cepplanner.runtime.flink;

import static cepplanner.runtime.flink.BatchOperator.BYTES;

import cepplanner.runtime.deploy.PlacedTask;
import cepplanner.runtime.job.Job;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.operators.SlotSharingGroup;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A plan as a Flink job: readers, an operator for each core, and a sink. */
public final class Dataflow {
  /** The names and `uid`s of the operators that every plan has. */
  private static final String SOURCES = PlacedTask.READERS;

  private static final String SINK = PlacedTask.SINK;

  /** Batches have waited in their links already. */
  private static final int BUFFER_MILLIS = 5;

  private record Operator(String id, String machine, int core) {}

  private final List<Operator> operators = new ArrayList<>();
  private final LinkedHashMap<String, List<String>> edges = new LinkedHashMap<>();

  Dataflow() {}

  /** Adds one core of a machine, with the streams that it gets. `id` is its `uid`. */
  public void operator(String id, String machine, int core, List<String> streams) {
    operators.add(new Operator(id, machine, core));
    edges.put(id, List.copyOf(streams));
  }

  int size() {
    return operators.size();
  }

  /** `slots` gives the group of a machine, and for null that of the readers and the sink. */
  void addTo(StreamExecutionEnvironment flink, Job job, Function<String, SlotSharingGroup> slots) {
    flink.setBufferTimeout(BUFFER_MILLIS);
    SlotSharingGroup home = slots.apply(null);
    SingleOutputStreamOperator<byte[]> sources =
        sources(flink, job, home).uid(SOURCES).setParallelism(job.readers()).slotSharingGroup(home);
    DataStream<byte[]> reports = sources;
    for (Operator each : operators) {
      reports =
          reports.union(
              sources
                  .getSideOutput(BatchOperator.edge(each.id()))
                  .global()
                  .transform(
                      each.id(),
                      BYTES,
                      new RulesOperator(job, each.id(), each.machine(), each.core()))
                  .uid(each.id())
                  .setParallelism(1)
                  .slotSharingGroup(slots.apply(each.machine())));
    }
    reports
        .global()
        .transform(SINK, BYTES, new SinkOperator(job, job.readers() + operators.size()))
        .uid(SINK)
        .setParallelism(1)
        .slotSharingGroup(home);
  }

  private SingleOutputStreamOperator<byte[]> sources(
      StreamExecutionEnvironment flink, Job job, SlotSharingGroup home) {
    int readers = job.readers();
    if (job.live() == null) {
      return flink
          .fromSequence(0, Long.MAX_VALUE / 2)
          .setParallelism(readers)
          .slotSharingGroup(home)
          .transform(SOURCES, BYTES, new FilesOperator(job, edges));
    }
    DataStream<byte[]> records =
        Connector.read(flink, job.live())
            .uid(Connector.ID)
            .setParallelism(readers)
            .slotSharingGroup(home);
    if (readers > 1) {
      records =
          records.partitionCustom((Integer reader, int all) -> reader, Connector.readerOf(readers));
    }
    return records.transform(SOURCES, BYTES, new TopicsOperator(job, edges));
  }
}
