package cepplanner.runtime.session;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/** Gives out a session's ids: a hash of what happened, and of how often it has at this time. */
public final class DetectionIds {
  /** How often each thing has happened at this time. */
  record Saved(long time, Map<String, Integer> occurrences) {}

  private static final HexFormat HEX = HexFormat.of();

  private final MessageDigest digest;
  private Map<String, Integer> occurrences = new HashMap<>();
  private long occurrencesTime;

  public DetectionIds() {
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  String next(long time, String identity) {
    if (time != occurrencesTime) {
      occurrencesTime = time;
      occurrences = new HashMap<>();
    }
    int occurrence = occurrences.merge(identity, 1, Integer::sum);
    return hex(identity + '\0' + occurrence);
  }

  Saved save() {
    return new Saved(occurrencesTime, occurrences);
  }

  void restore(Saved saved) {
    occurrencesTime = saved.time();
    occurrences = new HashMap<>(saved.occurrences());
  }

  /** Of any text. */
  public String hex(String text) {
    ByteBuffer hash = ByteBuffer.wrap(hash(text));
    return HEX.toHexDigits(hash.getLong()) + HEX.toHexDigits(hash.getLong());
  }

  long shortHash(String identity) {
    return ByteBuffer.wrap(hash(identity)).getLong();
  }

  private byte[] hash(String text) {
    return digest.digest(text.getBytes(StandardCharsets.UTF_8));
  }
}
