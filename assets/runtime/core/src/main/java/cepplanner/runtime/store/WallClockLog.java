package cepplanner.runtime.store;

import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Records what the wall clock and the broker did to a reader's stamps, so that a later reader can
 * do the same. It is kept in short segments, each of which is written whole.
 */
public final class WallClockLog {
  /** What a line says of a source at its `offset`. */
  private enum Kind {
    /** Its time was moved to this. While it stays quiet, its line is written over. */
    CLOCK,
    /** The record's doubtful date was judged at this time. */
    WALL,
    /** So were those of the records up to this offset. */
    UNTIL,
    /** From here on, records may be later by so much. */
    LATENESS,
    /** It is a new partition, which began at this stamp. */
    JOINED,
    /** Its topic was made again, and the new one's events are numbered from this. */
    POSITION,
    /** The topic before that had been read up to this offset. */
    LEFT;

    final String key = name().toLowerCase(Locale.ROOT);
  }

  /** `topic` is a hash of the topic's id, or 0. */
  private record Series(Kind kind, String source, long topic) {}

  private static final String SEGMENT = "clock-.*\\.jsonl";
  private static final int LINES = 32;

  /** The records of so long are judged at one time, so that a fast clock takes few lines. */
  private static final long WALL_MILLIS = 250;

  /** The offset of a line that is about its whole source. */
  private static final long WHOLE = -1;

  private final Storage storage;
  private final String folder;
  private final String name;
  private final String run;
  private final boolean replays;
  private final Map<Series, TreeMap<Long, Long>> known = new HashMap<>();

  /** The earlier segments that are this reader's to remove, each with its latest time. */
  private final Map<String, Long> closed = new HashMap<>();

  private final List<ObjectNode> lines = new ArrayList<>();

  /** The last move of each source in this segment. */
  private final Map<Series, ObjectNode> moves = new HashMap<>();

  private String segment;
  private boolean changed;

  /** For a run with state: it repeats what the logs in the store say. */
  public static WallClockLog of(StateStore store, int reader, String run) {
    String plan = "clock-" + store.number() + "-";
    return new WallClockLog(store.storage(), store.root() + "/", plan, reader, run, true);
  }

  /** For a run without state, whose log is only for the operator. */
  public static WallClockLog in(Storage out, int reader, String run) {
    return new WallClockLog(out, "", "clock-", reader, run, false);
  }

  private WallClockLog(
      Storage storage, String folder, String plan, int reader, String run, boolean replays) {
    this.storage = storage;
    this.folder = folder;
    this.run = run;
    this.replays = replays;
    name = plan + reader;
    for (String each : segments(storage, folder)) {
      List<JsonNode> earlier = parse(storage.read(folder + each));
      if (replays) {
        earlier.forEach(this::learn);
      }
      if (!each.startsWith(plan) || each.matches(name + "[-.].*")) {
        closed.put(each, latest(earlier));
      }
    }
    segment = closed.containsKey(name + ".jsonl") ? newSegment() : name + ".jsonl";
  }

  /** Lets a later plan repeat what the wall clock did to this one. */
  public static void copy(StateStore from, StateStore to) {
    for (String each : segments(from.storage(), from.root() + "/")) {
      from.copy(new StateKey(each), to, new StateKey(each));
    }
  }

  private static List<String> segments(Storage storage, String folder) {
    return storage.list(folder.replaceFirst("/$", "")).stream()
        .filter(each -> each.matches(SEGMENT))
        .toList();
  }

  private String newSegment() {
    return name + "-" + UUID.randomUUID() + ".jsonl";
  }

  private static List<JsonNode> parse(byte[] bytes) {
    List<JsonNode> parsed = new ArrayList<>();
    for (String line :
        bytes == null ? new String[0] : new String(bytes, StandardCharsets.UTF_8).split("\n")) {
      try {
        parsed.add(Json.MAPPER.readTree(line));
      } catch (JsonProcessingException cutShortAndSoNeverSent) {
        continue;
      }
    }
    return parsed;
  }

  private static long latest(List<? extends JsonNode> lines) {
    return lines.stream()
        .flatMap(line -> Stream.of("clock", "wall", "at").map(line::path))
        .mapToLong(JsonNode::asLong)
        .max()
        .orElse(Long.MIN_VALUE);
  }

  private void learn(JsonNode line) {
    for (Kind kind : Kind.values()) {
      if (line.has(kind.key)) {
        known
            .computeIfAbsent(
                new Series(kind, line.path("source").asText(), line.path("topic").asLong()),
                series -> new TreeMap<>())
            .merge(line.path("offset").asLong(), line.get(kind.key).asLong(), Math::max);
      }
    }
  }

  /** The stamp at which an earlier reader has taken in a new partition, or null. */
  public Long joined(String source) {
    return known.keySet().stream()
        .filter(series -> series.kind() == Kind.JOINED && series.source().equals(source))
        .map(series -> known.get(series).get(WHOLE))
        .findAny()
        .orElse(null);
  }

  /** Call it before anything is sent that follows from a line. */
  public void persist() {
    if (changed) {
      changed = false;
      String text = lines.stream().map(line -> line + "\n").collect(Collectors.joining());
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      if (replays) {
        storage.write(folder + segment, bytes);
      } else {
        storage.post(folder + segment, bytes);
      }
      if (lines.size() - moves.size() >= LINES) {
        closed.put(segment, latest(lines));
        segment = newSegment();
        lines.clear();
        moves.clear();
      }
    }
  }

  /** Removes the segments whose times all lie before this one. */
  public void prune(long time) {
    for (String each : List.copyOf(closed.keySet())) {
      if (closed.get(each) < time) {
        storage.delete(folder + each);
        closed.remove(each);
      }
    }
  }

  /** The lines of one partition of one topic. */
  public final class Source {
    private final String source;
    private final long topic;
    private final TreeMap<Long, Long> moved;
    private final TreeMap<Long, Long> walls;
    private final TreeMap<Long, Long> untils;
    private final TreeMap<Long, Long> extras;

    /** Its last line of the wall clock, and the segment that has it. */
    private ObjectNode judged;

    private String judgedIn;

    private Source(String source, long topic) {
      this.source = source;
      this.topic = topic;
      moved = earlier(Kind.CLOCK);
      walls = earlier(Kind.WALL);
      untils = earlier(Kind.UNTIL);
      extras = earlier(Kind.LATENESS);
    }

    private TreeMap<Long, Long> earlier(Kind kind) {
      TreeMap<Long, Long> all = new TreeMap<>();
      for (long id : new long[] {0, topic}) {
        known
            .getOrDefault(new Series(kind, source, id), new TreeMap<>())
            .forEach((offset, value) -> all.merge(offset, value, Math::max));
      }
      return all;
    }

    private ObjectNode add(Kind kind, long offset, long value) {
      ObjectNode line = Json.MAPPER.createObjectNode().put("format", 1).put("run", run);
      lines.add(line.put("source", source).put("topic", topic).put("offset", offset));
      changed = true;
      return line.put(kind.key, value);
    }

    /** The latest time that an earlier reader moved to at these offsets, both included; or null. */
    public Long moved(long from, long to) {
      return moved.isEmpty() || moved.lastKey() < from
          ? null
          : moved.subMap(from, true, to, true).values().stream().max(Long::compare).orElse(null);
    }

    public void move(long offset, long clock) {
      Series series = new Series(Kind.CLOCK, source, topic);
      ObjectNode last = moves.get(series);
      if (last == null || last.get("offset").asLong() != offset) {
        moves.put(series, add(Kind.CLOCK, offset, clock));
      } else if (clock > last.get(Kind.CLOCK.key).asLong()) {
        last.put(Kind.CLOCK.key, clock);
        changed = true;
      }
    }

    /** The wall clock by which a record is judged: as it stood the first time. */
    public long wall(long offset, long now, LongPredicate isDoubtfulAt) {
      Long from = walls.isEmpty() ? null : walls.floorKey(offset);
      if (from != null && untils.getOrDefault(from, from) >= offset) {
        return walls.get(from);
      }
      long last = judged == null ? now : judged.get(Kind.WALL.key).asLong();
      boolean goesOn =
          judged != null && segment.equals(judgedIn) && Math.abs(now - last) < WALL_MILLIS;
      long wall = goesOn ? last : now;
      if (isDoubtfulAt.test(wall)) {
        judged = goesOn ? judged : add(Kind.WALL, offset, now);
        judged.put(Kind.UNTIL.key, offset);
        judgedIn = segment;
        changed = true;
      }
      return wall;
    }

    public long extraLateness(long offset) {
      return extras.isEmpty() || extras.firstKey() > offset
          ? 0
          : extras.floorEntry(offset).getValue();
    }

    /**
     * It holds from this offset, which no reader may have passed, or from after the last change.
     */
    public void setExtraLateness(long offset, long millis, long now) {
      if (millis != extraLateness(Long.MAX_VALUE)) {
        long from = extras.isEmpty() ? offset : Math.max(offset, extras.lastKey() + 1);
        extras.put(from, millis);
        add(Kind.LATENESS, from, millis).put("at", now);
      }
    }

    /** The stamp at which it has joined; `first` gives that the first time. */
    public long joined(LongSupplier first, long now) {
      return once(Kind.JOINED, first, now);
    }

    /** The position of its first event, in the same way. */
    public long firstPosition(LongSupplier first, long now) {
      return once(Kind.POSITION, first, now);
    }

    /** How far the topic before it had been read, in the same way. */
    public long left(long offset, long now) {
      return once(Kind.LEFT, () -> offset, now);
    }

    private long once(Kind kind, LongSupplier first, long now) {
      Long earlier = earlier(kind).get(WHOLE);
      return earlier != null
          ? earlier
          : add(kind, WHOLE, first.getAsLong()).put("at", now).get(kind.key).asLong();
    }
  }

  /** `topic` is a hash of the topic's id, or 0. */
  public Source of(String source, long topic) {
    return new Source(source, topic);
  }
}
