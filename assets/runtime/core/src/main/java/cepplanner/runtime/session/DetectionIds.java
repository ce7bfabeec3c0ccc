package cepplanner.runtime.session;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Gives out a session's ids: a hash of what happened, and of how often it has at this time. */
public final class DetectionIds {
  /** How often each thing has happened at this time. */
  record Saved(long time, Map<String, Integer> occurrences) {}

  private static final int FEW = 8;
  private static final HexFormat HEX = HexFormat.of();
  private static final byte[] NOTHING = {};
  private static final byte[] FIRST = suffix(1);

  private final MessageDigest digest;
  private final ByteBuffer hash = ByteBuffer.allocate(32);

  /** The first things at this time, which mostly stay the only ones and need no table. */
  private final List<String> first = new ArrayList<>();

  /** How often each thing has happened besides. */
  private Map<String, Integer> more = new HashMap<>();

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
      first.clear();
      more = more.isEmpty() ? more : new HashMap<>();
    }
    int occurrence = Collections.frequency(first, identity);
    if (first.size() < FEW && more.isEmpty()) {
      first.add(identity);
      occurrence++;
    } else {
      occurrence += more.merge(identity, 1, Integer::sum);
    }
    return hex(identity, occurrence == 1 ? FIRST : suffix(occurrence));
  }

  private static byte[] suffix(int occurrence) {
    return ("\0" + occurrence).getBytes(StandardCharsets.UTF_8);
  }

  Saved save() {
    Map<String, Integer> occurrences = new HashMap<>(more);
    first.forEach(identity -> occurrences.merge(identity, 1, Integer::sum));
    return new Saved(occurrencesTime, occurrences);
  }

  void restore(Saved saved) {
    occurrencesTime = saved.time();
    first.clear();
    more = new HashMap<>(saved.occurrences());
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
