package cepplanner.runtime.config;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a run can be watched. It holds only a hash of the token, so it may be passed around. */
public record Endpoint(String host, int port, byte[] tokenHash) implements Serializable {
  public static final String DEFAULT = "127.0.0.1:7780";

  private static final Pattern ADDRESS =
      Pattern.compile("([\\w.-]+|\\[[\\da-fA-F:.]+]):(\\d{1,5})");

  /** From HOST:PORT. */
  public static Endpoint of(String address, String token) {
    Matcher parts = ADDRESS.matcher(address);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
      String what = "the status address " + Json.quote(address) + " is no HOST:PORT";
      throw new RunFailure("status", what, null, "write " + DEFAULT + ", 0.0.0.0:7780 or off");
    }
    return new Endpoint(parts.group(1), Integer.parseInt(parts.group(2)), hash(token));
  }

  public static String newToken() {
    byte[] bytes = new byte[16];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  /** What to paste into the page. `machine` stands in for an address that means all of its own. */
  public String link(String machine, String token) {
    boolean any = host.equals("0.0.0.0") || host.equals("[::]");
    return "http://" + (any ? machine : host) + ":" + port + "/#token=" + token;
  }

  public boolean isLoopback() {
    return host.matches("127\\..*|localhost|\\[::1]");
  }

  public boolean admits(String token) {
    return MessageDigest.isEqual(tokenHash, hash(token));
  }

  private static byte[] hash(String token) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(token.getBytes(StandardCharsets.UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
