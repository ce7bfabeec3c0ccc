package cepplanner.runtime.flink;

import static cepplanner.runtime.deploy.PlacedTask.SINK;
import static cepplanner.runtime.flink.BatchOperator.BYTES;

import cepplanner.runtime.job.Job;
import cepplanner.runtime.job.ReaderGroup;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.operators.SlotSharingGroup;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A plan as a Flink job: readers, an operator for each core, and a sink. */
public final class Dataflow {
  private record Operator(String id, String machine, int core) {}

  private final List<Operator> operators = new ArrayList<>();
  private final LinkedHashMap<String, List<String>> edges = new LinkedHashMap<>();

  Dataflow(Consumer<Dataflow> plan) {
    plan.accept(this);
  }

  /** Adds one core of a machine, with the streams that it gets. `id` is its `uid`. */
  public void operator(String id, String machine, int core, List<String> streams) {
    operators.add(new Operator(id, machine, core));
    edges.put(id, List.copyOf(streams));
  }

  int size() {
    return operators.size();
  }

  /** `slots` gives the group of the task with an id. */
  void addTo(StreamExecutionEnvironment flink, Job job, Function<String, SlotSharingGroup> slots) {
    // Batches have waited in their links already, and a timeout takes a thread for each edge.
    flink.setBufferTimeout(0);
    List<SingleOutputStreamOperator<byte[]>> sources = new ArrayList<>();
    for (ReaderGroup group : job.readerGroups()) {
      SlotSharingGroup slot = slots.apply(group.id());
      sources.add(
          sources(flink, job, group, slot)
              .uid(group.id())
              .setParallelism(group.count())
              .slotSharingGroup(slot));
    }
    DataStream<byte[]> reports = union(sources, source -> source);
    for (Operator each : operators) {
      RulesOperator rules = new RulesOperator(job, each.id(), each.machine(), each.core());
      DataStream<byte[]> events =
          union(sources, source -> source.getSideOutput(BatchOperator.edge(each.id())));
      reports = reports.union(single(events, each.id(), rules, slots.apply(each.id())));
    }
    single(
        reports, SINK, new SinkOperator(job, job.readers() + operators.size()), slots.apply(SINK));
  }

  private static <T> DataStream<byte[]> union(
      List<T> sources, Function<T, DataStream<byte[]>> output) {
    return sources.stream().map(output).reduce((one, other) -> one.union(other)).orElseThrow();
  }

  /** Adds an operator with one subtask. `id` is its name and its `uid`. */
  private static DataStream<byte[]> single(
      DataStream<byte[]> input,
      String id,
      BatchOperator<byte[], ?> operator,
      SlotSharingGroup slot) {
    return input
        .global()
        .transform(id, BYTES, operator)
        .uid(id)
        .setParallelism(1)
        .slotSharingGroup(slot);
  }

  private SingleOutputStreamOperator<byte[]> sources(
      StreamExecutionEnvironment flink, Job job, ReaderGroup group, SlotSharingGroup slot) {
    int readers = group.count();
    if (job.live() == null) {
      return flink
          .fromSequence(0, Long.MAX_VALUE / 2)
          .setParallelism(readers)
          .slotSharingGroup(slot)
          .transform(group.id(), BYTES, new FilesOperator(job, edges));
    }
    DataStream<byte[]> records =
        Connector.read(flink, job, group).setParallelism(readers).slotSharingGroup(slot);
    if (readers > 1) {
      records =
          records.partitionCustom((Integer reader, int all) -> reader, Connector.readerOf(readers));
    }
    return records.transform(group.id(), BYTES, new TopicsOperator(job, group.first(), edges));
  }
}
