package cepplanner.runtime.json;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Facts are written as plain Jackson writes them. */
final class FactJsonTest {
  record Fact(String text, long whole, int small, boolean on, double real, float single) {}

  record Link(Link next) {}

  private static final ObjectMapper JACKSON =
      JsonMapper.builder().enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER).build();

  private static String byJackson(Object value) throws IOException {
    return new String(JACKSON.writeValueAsBytes(value), StandardCharsets.UTF_8);
  }

  @Test
  void everyCharacterAndNumber() throws IOException {
    Random chance = new Random(1);
    List<Fact> facts = new ArrayList<>();
    facts.add(new Fact(null, Long.MIN_VALUE, Integer.MIN_VALUE, true, -0.0, Float.NaN));
    facts.add(new Fact("", Long.MAX_VALUE, 0, false, Double.NEGATIVE_INFINITY, 0.1f));
    for (int each = 0; each <= Character.MAX_VALUE; each++) {
      String text = "a".repeat(each % 300) + (char) each + "b";
      long bits = chance.nextLong();
      double real = Double.longBitsToDouble(bits);
      facts.add(new Fact(text, bits >> each, (int) bits, bits > 0, real, (float) real));
    }
    for (Fact fact : facts) {
      assertEquals(byJackson(fact), FactJson.plain().text(fact));
    }
  }

  @Test
  void anEmojiIsSortedAndShownAsItself() {
    assertEquals("[\"a\",\"😀\"]", FactJson.plain().text(Set.of("😀", "a")));
    assertEquals("{\"[\\\"😀\\\"]\":1}", FactJson.plain().text(Map.of(List.of("😀"), 1)));
  }

  @Test
  void halvesOfEmojiAreKeptWhereverTheyLie() {
    for (int before = 0; before < 9000; before += 7) {
      String text = "é".repeat(before) + "😀\uD83Db\uDE00\uD83D😀\uD83D";
      assertEquals(text, FactJson.plain().tree(text).asText());
    }
  }

  @Test
  void anOriginIsOneTextWhateverItsFileIsCalled() throws IOException {
    for (String file : List.of("a.jsonl", "", "ö \"%s\"\\.csv")) {
      String text = new FactJson(fact -> new FactJson.Origin(file, file, 7)).text(new Link(null));
      assertEquals(file, JACKSON.readTree(text).get("stream").asText());
      assertEquals(file + ":7", JACKSON.readTree(text).get("from").asText());
    }
  }

  @Test
  void theFactsOfADetectionAreCutAtTheDepthOfAList() {
    Link chain = null;
    for (int length = 0; length < 10; length++) {
      chain = new Link(chain);
    }
    JsonBytes json = new JsonBytes();
    FactJson.plain().writeAll(List.of(1, chain), json);
    String cut = "{\"type\":\"cepplanner.runtime.json.FactJsonTest.Link\"}";
    assertEquals("[1," + "{\"next\":".repeat(6) + cut + "}".repeat(6) + "]", json.toString());
    assertEquals(json.toString(), FactJson.plain().text(List.of(1, chain)));
  }
}
