package cepplanner.runtime.task;

import cepplanner.runtime.broker.Broker;
import cepplanner.runtime.config.LiveConfig;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.session.Outputs;
import cepplanner.runtime.status.StatusBoard;
import cepplanner.runtime.store.PrivateFiles;
import cepplanner.runtime.transport.Message;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IORunnable;
import org.slf4j.LoggerFactory;

/**
 * The outputs of a run. Files that are rewritten while it goes on are never seen half written. A
 * run that is live or has state cannot be repeated, so it adds to the lines of those before it.
 */
public final class ResultFiles {
  public static final String DETECTIONS = "detections.jsonl";
  public static final String OUTPUTS = "outputs.jsonl";
  public static final String REJECTED = "rejected.jsonl";
  static final String LATE = "late.jsonl";
  static final String THROWN = "thrown.jsonl";
  public static final String STATS = "stats.json";
  public static final String STATUS = "status.json";
  static final String PLAN = "plan.json";
  public static final List<String> FILES =
      List.of(DETECTIONS, OUTPUTS, REJECTED, STATS, STATUS, PLAN);

  /** Of each list of faulty records in a live run. */
  private static final long LOG_BYTES = 64 << 20;

  /** Reads what the runtime itself has written, whatever its size. */
  private static final ObjectMapper WHOLE =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  private final Job job;
  private final Path folder;
  private final Map<String, LineFile> files = new HashMap<>();
  private final Map<String, Broker.Writing> topics = new HashMap<>();
  private boolean restarted;
  private boolean shared;

  public ResultFiles(Job job) {
    this.job = job;
    folder = job.out();
  }

  /**
   * A run replaces an earlier run's files, but not the plan in a project's or a bundle's folder.
   */
  public static void requireOwn(Path folder) {
    Path plan = folder.resolve(PLAN);
    if (Files.exists(plan)
        && !Files.exists(folder.resolve(REJECTED))
        && !Files.exists(folder.resolve(STATUS))) {
      String what = "a run would write over " + plan + ", which no run has left there";
      throw new RunFailure("out", what, null, "give --out another folder");
    }
  }

  /** With `shared`, another sink may still be writing to the same files. */
  void open(StatusBoard board, boolean shared) {
    this.shared = shared;
    write(() -> openAll(board.plan()));
    // An earlier run's figures must not pass for those of a run that is cut off.
    save(board);
  }

  private void openAll(byte[] plan) throws IOException {
    PrivateFiles.createFolders(folder);
    Path status = folder.resolve(STATUS);
    restarted =
        job.stateStore() == null
            && Files.exists(status)
            && Files.readString(status, StandardCharsets.ISO_8859_1).contains(job.id());
    LiveConfig live = job.live();
    open(DETECTIONS, live == null ? null : live.detections());
    open(REJECTED, null);
    if (live != null) {
      open(LATE, null);
      open(THROWN, null);
    }
    if (Outputs.exist(job.bundle().manifest())) {
      open(OUTPUTS, live == null ? null : live.outputs());
    }
    if (plan != null) {
      replace(PLAN, plan);
    }
  }

  /** If all workers have restarted together, no numbered message shows it. */
  void checkFirstStart() {
    if (restarted) {
      String what = "the sink's worker has restarted, so detections may be missing or doubled";
      throw new RunFailure("restart", what, null, "see the worker's log, and start the run again");
    }
  }

  private void open(String name, String topic) throws IOException {
    if (topic != null) {
      topics.put(name, job.live().broker().write(topic));
      return;
    }
    boolean adds = job.live() != null || job.stateStore() != null;
    if (adds && !shared) {
      LineFile.dropHalfLine(folder.resolve(name));
    }
    boolean isLog = job.live() != null && List.of(REJECTED, LATE, THROWN).contains(name);
    files.put(name, new LineFile(folder.resolve(name), adds, isLog ? LOG_BYTES : Long.MAX_VALUE));
  }

  void detection(Message.Detection detection) {
    String name = detection.output() ? OUTPUTS : DETECTIONS;
    if (topics.containsKey(name)) {
      topics.get(name).send(detection.id(), detection.json());
    } else {
      line(files.get(name), detection.json());
    }
  }

  void rejected(byte[] json) {
    line(files.get(REJECTED), json);
  }

  void thrown(byte[] json) {
    line(files.get(THROWN), json);
  }

  void late(byte[] json) {
    line(files.get(LATE), json);
  }

  /** What a topic has refused goes whole to the file, and to the topic without its facts. */
  private void cutTooLarge(String name, Broker.Writing topic) {
    for (byte[] whole : topic.tooLarge()) {
      ObjectNode json = (ObjectNode) RunFailure.tryGet("read", name, () -> WHOLE.readTree(whole));
      if (json.has("cut")) {
        throw new RunFailure(
            "kafka",
            "the topic for " + name + " takes no record even without its facts",
            null,
            "raise its max.message.bytes");
      }
      if (!files.containsKey(name)) {
        write(() -> open(name, null));
      }
      line(files.get(name), whole);
      json.remove(List.of("facts", "value"));
      topic.send(json.get("id").asText(), Json.bytes(json.put("cut", true)));
    }
  }

  private void line(LineFile file, byte[] json) {
    write(() -> file.add(json));
  }

  void flush() {
    topics.forEach(this::cutTooLarge);
    files.values().forEach(file -> write(file::flush));
    topics.values().forEach(Broker.Writing::check);
  }

  /** Returns when all so far would outlive a crash. */
  void store() {
    topics.values().forEach(Broker.Writing::flush);
    topics.forEach(this::cutTooLarge);
    topics.values().forEach(Broker.Writing::flush);
    flush();
    files.values().forEach(file -> write(file::force));
  }

  void save(StatusBoard board) {
    save(board.stats());
    write(() -> replace(STATUS, Json.bytes(board.status())));
  }

  /** On a full disk no new file can be made, but a short status fits where the last one lies. */
  void overwriteStatus(StatusBoard board) {
    ObjectNode status = board.status();
    status.putArray("history");
    try (FileChannel file = PrivateFiles.open(folder.resolve(STATUS))) {
      Channels.newOutputStream(file).write(Json.bytes(status));
      file.truncate(file.position());
    } catch (IOException e) {
      LoggerFactory.getLogger(ResultFiles.class).warn("the status cannot be written", e);
    }
  }

  public void save(JsonNode stats) {
    write(() -> replace(STATS, (stats.toPrettyString() + "\n").getBytes(StandardCharsets.UTF_8)));
  }

  private void replace(String name, byte[] bytes) throws IOException {
    Path draft = folder.resolve("." + name + ".new");
    try (FileChannel file =
        PrivateFiles.open(draft, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING)) {
      Channels.newOutputStream(file).write(bytes);
    }
    Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }

  void close() {
    topics.forEach(this::cutTooLarge);
    files.values().forEach(file -> write(file::close));
    topics.values().forEach(Broker.Writing::close);
    topics.values().forEach(Broker.Writing::check);
  }

  /** After a fault, before it is opened again. */
  void abandon() {
    files.values().forEach(LineFile::abandon);
    topics.values().forEach(Broker.Writing::close);
    files.clear();
    topics.clear();
  }

  private void write(IORunnable work) {
    RunFailure.tryRun("write to", folder, work);
  }
}
