package ops;

import java.nio.charset.StandardCharsets;
import java.util.function.Function;

/** Reads `time user ok` and `time user refused`. */
public class Logins implements Function<byte[], Login> {
  @Override
  public Login apply(byte[] record) {
    String[] words = new String(record, StandardCharsets.US_ASCII).split(" ");
    return new Login(Long.parseLong(words[0]), words[1], words[2].equals("ok"));
  }
}
