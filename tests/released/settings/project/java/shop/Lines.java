package shop;

import java.util.Map;
import java.util.function.Function;

public class Lines implements Function<String, Map<String, Object>> {
  @Override
  public Map<String, Object> apply(String line) {
    String[] words = line.split(" ");
    return Map.of("ts", Long.valueOf(words[0]), "user", words[1]);
  }
}
