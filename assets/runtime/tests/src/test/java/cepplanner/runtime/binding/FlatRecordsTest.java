package cepplanner.runtime.binding;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.harness.Sources;
import cepplanner.runtime.harness.Sources.Topic;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stamped;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One pass gives what the whole check gives. A space before a record forces the whole check. */
public class FlatRecordsTest extends Fixture {
  private static final long START = 1_700_000_000_000L;
  private static final String TYPES =
      """
      package p;
      declare T @role(event) @timestamp(ts) ts : long n : int x : double on : boolean s : String
        boxed : Integer given : double = 2.5 big : Long end
      """;

  private static final List<String> KEYS =
      List.of(
          "n", "N", "x", "on", "s", "boxed", "given", "other", "T_S", "@time", "n.m", "ts", "big",
          "ö", "\\u006e", "s\t");

  private static final List<String> VALUES =
      List.of(
          "0 -0 -0.0 3 3.0 3.7 -1 0.1 1e3 1e999 1E-999 3000000000 99999999999999999999 1700000000 null true \"3\" \"ö\" \"\" \"\\n\" [1] {} 01 tru 0.30000000000000004"
              .split(" "));

  private static final List<String> EDGES =
      List.of(
          "2147483647 2147483648 -2147483648 -2147483649 9223372036854775807 9223372036854775808 -9223372036854775808 9999999999999999999 18446744073709551617 - -01 1. .5 1.5.5 +1 1x truex false nul \"a\tb\" \"\\\"\" \"😀\" \"a \0"
              .split(" "));

  private static final List<String> SPACES = List.of(" ", "\t", "\r\n", "\f", "\u00a0", ",", ":");

  private static final List<String> ENDS = List.of("} ", "}\r\n", " }", "} 1", "}}", "}{", ",", "");

  /** Its setters refuse and convert. */
  public static final class Bean {
    public long ts;
    public double x;
    public long big;
    public boolean on;
    public String s;
    private int n;

    public void setN(int given) {
      if (given < 0) {
        throw new IllegalArgumentException("negative");
      }
      n = given;
      ts += given;
    }

    public int getN() {
      return n;
    }
  }

  private static String record(Random chance, int number) {
    List<String> fields =
        new ArrayList<>(
            List.of(
                "\"ts\":" + (START + number),
                "\"n\":0",
                "\"x\":1.5",
                "\"on\":true",
                "\"s\":\"a\"",
                "\"big\":7",
                "\"boxed\":1"));
    for (int changes = chance.nextInt(3); changes > 0; changes--) {
      String key = "\"" + KEYS.get(chance.nextInt(KEYS.size())) + "\":";
      if (chance.nextInt(8) > 0) {
        fields.removeIf(field -> field.startsWith(key));
      }
      if (chance.nextInt(8) > 0) {
        List<String> values = chance.nextBoolean() ? VALUES : EDGES;
        fields.add(key + values.get(chance.nextInt(values.size())));
      }
    }
    if (chance.nextInt(500) == 0) {
      // About as long as Jackson lets a key be.
      fields.add("\"" + "a".repeat(49_999 + chance.nextInt(4)) + "\":1");
    }
    Collections.shuffle(fields, chance);
    String end = chance.nextInt(5) > 0 ? "}" : ENDS.get(chance.nextInt(ENDS.size()));
    StringBuilder text = new StringBuilder("{" + String.join(",", fields) + end);
    if (chance.nextInt(4) == 0) {
      int place = text.offsetByCodePoints(0, 1 + chance.nextInt(20));
      text.insert(place, SPACES.get(chance.nextInt(SPACES.size())));
    }
    return text.toString();
  }

  private int inOnePass;

  private List<String> read(StreamTypes types, String before) throws BadRecord {
    List<String> results = new ArrayList<>();
    var context = Sources.context(types, bad -> results.add(bad.line() + " " + bad.reason()));
    Random chance = new Random(1);
    StreamType stream = types.get("T");
    try (Topic topic = Topic.of("T", context, START, null)) {
      for (int number = 0; number < 20_000; number++) {
        String text = record(chance, number);
        for (Stamped next : topic.read(Topic.stored(number, -1, null, before + text))) {
          Event event = (Event) next;
          inOnePass += before.isEmpty() && stream.flat().check(text) != null ? 1 : 0;
          Object built =
              before.isEmpty()
                  ? stream.newFact(event.fields(), new Decoding())
                  : stream.newFact(event.fields());
          Object routed = Getter.of(stream.type(), "x").orElseThrow().readOrNull(event.fact());
          results.add(number + " " + event.stamp() + FactJson.plain().text(built) + routed);
        }
      }
    }
    return results;
  }

  @ParameterizedTest
  @ValueSource(strings = {"p.T", "cepplanner.runtime.binding.FlatRecordsTest.Bean"})
  void theSameRecordsAreRejectedAndTheSameObjectsBuilt(String type) throws BadRecord {
    StreamTypes types =
        new Project(dir, TYPES)
            .withStream("{'name': 'T', 'type': '" + type + "', 'time': 'ts'}")
            .rule("m", "r", "when " + type + "() then")
            .types();
    assertEquals(read(types, " "), read(types, ""));
    assertTrue(5000 < inOnePass && inOnePass < 16_000, inOnePass + " took one pass");
  }
}
