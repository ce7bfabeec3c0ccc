package cepplanner.runtime.binding;

import static cepplanner.runtime.formats.TimeParser.NO_TIME;
import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.harness.Model;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.harness.Sources;
import cepplanner.runtime.harness.Sources.Topic;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Records of a topic, where plain Jackson gives no answer or where we give another on purpose.
 * {@link PlainJacksonTest} has the rest.
 */
class BindingTest {
  /** 2025-03-18T10:00:00Z. */
  private static final long TEN = 1_742_292_000_000L;

  private static StreamTypes types;

  record Shown(
      @JsonFormat(pattern = "dd.MM.yyyy HH:mm", timezone = "GMT+8") Instant at,
      @JsonFormat(pattern = "dd.MM.yyyy HH:mm") LocalDateTime local) {}

  static final class Stamping {
    public long at = System.currentTimeMillis();
  }

  static final class Making {
    private final long at;

    @JsonCreator
    Making(@JsonProperty("id") String id, @JsonProperty("day") Integer day) {
      at = day == null ? System.currentTimeMillis() : day * 86_400_000L;
    }

    public long getAt() {
      return at;
    }
  }

  static final class Whole {
    private final Date at;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    Whole(Map<String, Long> values) {
      at = new Date(values.get("minute") * 60_000);
    }
  }

  static final class Spelt {
    public Long at;
    public String cardId;
    public String url;
    public String URL;
    public Spelt next;
    @JsonIgnore public String card_id;
    private transient int cached;

    public void setCached(int cached) {
      url = "cached " + cached;
    }
  }

  static final class Open {
    public long at;
    private String xPos;
    private final Map<String, Object> rest = new TreeMap<>();

    public void setXPos(String xPos) {
      this.xPos = xPos;
    }

    @JsonAnySetter
    void put(String key, Object value) {
      rest.put(key, value);
    }
  }

  record Keyed(@JsonProperty("n") long id, Date day, float size, Model.Card card) {}

  @BeforeAll
  static void streams(@TempDir Path dir) throws Exception {
    Project project = new Project(dir, "package p;\n");
    String stream = "{'name': '%s', 'type': 'cepplanner.runtime.binding.BindingTest.%s', %s}";
    for (String name : List.of("Shown", "Stamping", "Making", "Whole", "Spelt", "Open")) {
      project.withStream(stream.formatted(name, name, "'time': 'at'"));
    }
    project.withStream(stream.formatted("Local", "Shown", "'time': 'local'"));
    String key = "'kind': 'latest', 'key': ['id', 'day', 'size', 'card']";
    types = project.withStream(stream.formatted("Keyed", "Keyed", key)).types();
  }

  /**
   * For each record its stamp, key and fact, or why it is rejected. JSON has single quotes here.
   */
  private static List<String> read(String stream, String... values) throws BadRecord {
    List<String> found = new ArrayList<>();
    var context = Sources.context(types, rejected -> found.add(rejected.reason()));
    try (Topic topic = Topic.of(stream, context, NO_TIME, null)) {
      for (int i = 0; i < values.length; i++) {
        for (Stamped next : topic.read(Topic.stored(i, 5, null, values[i].replace('\'', '"')))) {
          Event event = (Event) next;
          Object fact = event.deletes() ? null : types.get(stream).newFact(event.fields());
          found.add(event.stamp() + event.key() + " " + FactJson.plain().text(fact));
        }
      }
    }
    return found.stream()
        .map(text -> text.replace('"', '\'').replaceAll(",'\\w+':null", ""))
        .toList();
  }

  @Test
  void aStatedTimeReachesAFieldWithAPattern() throws BadRecord {
    String shown = TEN + " {'at':'2025-03-18T10:00:00Z'}";
    assertEquals(
        List.of(shown, shown),
        read("Shown", "{'at': '18.03.2025 18:00'}", "{'@time': 1742292000}"));
    assertEquals(
        List.of(TEN + " {'at':null,'local':'2025-03-18T10:00'}"),
        read("Local", "{'@time': '2025-03-18T11:00+01:00'}"));
  }

  @Test
  void aTimeThatTheClassMakesCountsUnlessItIsThePresent() throws BadRecord {
    String missing = "the time `at` is missing";
    assertEquals(List.of(missing), read("Stamping", "{}"));
    assertEquals(
        List.of(missing, "172800000 {'at':172800000}"),
        read("Making", "{'id': 'a'}", "{'day': 2}"));
    assertEquals(List.of("120000 {'at':'1970-01-01T00:02:00Z'}"), read("Whole", "{'minute': 2}"));
  }

  @Test
  void namesThatJacksonKnowsAreNeverTakenForOthers() throws BadRecord {
    assertEquals(
        List.of(
            "1 {'at':1,'url':'cached 4'}",
            "2 {'at':2,'cardId':'b','URL':'c'}",
            "the key 'Url' could be `url` or `URL`",
            "its dotted keys nest more than 100 deep"),
        read(
            "Spelt",
            "{'at': 1, 'card_id': 'a', 'cached': 4}",
            "{'AT': 2, 'card-id': 'b', 'URL': 'c'}",
            "{'at': 3, 'Url': 'd'}",
            "{'at': 4, '" + "next.".repeat(5000) + "at': 1}"));
    assertEquals(
        List.of("1 {'at':1,'xPos':'a','rest':{'AT':2,'x_pos':'b'}}"),
        read("Open", "{'at': 1, 'AT': 2, 'xpos': 'a', 'x_pos': 'b'}"));
  }

  /** Snapshots hold these texts, so they must not change. */
  @Test
  void aKeyIsTheSameTextHoweverItIsWritten() throws BadRecord {
    String key = "5['7','1742256000000','0.5','DEBIT']";
    assertEquals(
        List.of(key, key, key),
        read(
                "Keyed",
                "{'n': 7, 'day': 1742256000000, 'size': 0.5, 'card': 'DEBIT'}",
                "{'N': '007', 'day': '2025-03-18', 'size': '0.50', 'card': 0}",
                "{'n': 7.0, 'Day': 1742256000, 'size': 5e-1, 'card': 'debit', '@delete': true}")
            .stream()
            .map(text -> text.split(" ")[0])
            .toList());
  }
}
