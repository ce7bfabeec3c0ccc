package cepplanner.runtime.session;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.DigestException;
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
  private static final byte[] NOTHING = {};
  private static final byte[] FIRST = suffix(1);

  private final MessageDigest digest;
  private final ByteBuffer hash = ByteBuffer.allocate(32);

  /** Null while there is only one. */
  private Map<String, Integer> occurrences = new HashMap<>();

  private long occurrencesTime;

  /** The first thing at this time, which mostly stays the only one. */
  private String only;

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
      occurrences = null;
      only = identity;
      return hex(identity, FIRST);
    }
    int occurrence = occurrences().merge(identity, 1, Integer::sum);
    return hex(identity, occurrence == 1 ? FIRST : suffix(occurrence));
  }

  private static byte[] suffix(int occurrence) {
    return ("\0" + occurrence).getBytes(StandardCharsets.UTF_8);
  }

  private Map<String, Integer> occurrences() {
    if (occurrences == null) {
      occurrences = new HashMap<>();
      occurrences.put(only, 1);
    }
    return occurrences;
  }

  Saved save() {
    return new Saved(occurrencesTime, occurrences());
  }

  void restore(Saved saved) {
    occurrencesTime = saved.time();
    occurrences = new HashMap<>(saved.occurrences());
  }

  /** Of any text. */
  public String hex(String text) {
    return hex(text, NOTHING);
  }

  private String hex(String text, byte[] suffix) {
    hash(text, suffix);
    return HEX.toHexDigits(hash.getLong(0)).concat(HEX.toHexDigits(hash.getLong(Long.BYTES)));
  }

  long shortHash(String identity) {
    hash(identity, NOTHING);
    return hash.getLong(0);
  }

  private void hash(String text, byte[] suffix) {
    digest.update(text.getBytes(StandardCharsets.UTF_8));
    digest.update(suffix);
    try {
      digest.digest(hash.array(), 0, hash.capacity());
    } catch (DigestException e) {
      throw new IllegalStateException(e);
    }
  }
}
