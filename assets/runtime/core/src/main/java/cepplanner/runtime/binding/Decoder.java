package cepplanner.runtime.binding;

import cepplanner.runtime.bundle.UserCode;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.manifest.Manifest;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.function.Function;

/**
 * The user's class that makes a fact of a raw record. The record travels as it is, and each session
 * decodes it again, so any class will do and no two sessions share an object.
 */
public final class Decoder {
  /** No JSON starts with it. The time and the record follow. */
  private static final byte RAW = 0;

  private static final int HEAD = 1 + Long.BYTES;

  private final Function<Object, Object> function;
  private final boolean takesBytes;

  @SuppressWarnings("unchecked")
  Decoder(Manifest.Stream stream) {

    Class<?> type = find(stream);
    function = (Function<Object, Object>) UserCode.make("decoder", type);
    takesBytes =
        Arrays.stream(type.getMethods())
            .anyMatch(
                each ->
                    each.getName().equals("apply")
                        && Arrays.equals(each.getParameterTypes(), new Class<?>[] {byte[].class}));
  }

  public static Class<?> find(Manifest.Stream stream) {
    String signature = "java.util.function.Function from String or byte[]";
    return UserCode.find("decoder", stream.decoder(), Function.class, signature, "data.json");
  }

  public boolean takesBytes() {
    return takesBytes;
  }

  /** Null for a record that it passes over. */
  public Object decode(byte[] raw) throws BadRecord {
    try {
      return function.apply(takesBytes ? raw.clone() : new String(raw, StandardCharsets.UTF_8));
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      throw new BadRecord("the decoder threw " + e, e);
    }
  }

  static byte[] encode(byte[] raw, long time) {
    return ByteBuffer.allocate(HEAD + raw.length).put(RAW).putLong(time).put(raw).array();
  }

  static boolean isRaw(byte[] encoded) {
    return encoded.length > 0 && encoded[0] == RAW;
  }

  static byte[] rawOf(byte[] encoded) {
    return Arrays.copyOfRange(encoded, HEAD, encoded.length);
  }

  /** `arrivalField` gets the time that the record carries, unless it is null. */
  static Object again(Object fact, byte[] encoded, Class<?> type, String arrivalField)
      throws BadRecord {
    if (!type.isInstance(fact)) {
      throw new BadRecord("the decoder does not always give the same for one record");
    }
    if (arrivalField != null) {
      stamp(fact, arrivalField, ByteBuffer.wrap(encoded).getLong(1));
    }
    return fact;
  }

  private static void stamp(Object fact, String name, long time) throws BadRecord {
    try {
      Field field =
          FactJson.field(fact.getClass(), name).orElseThrow(IllegalArgumentException::new);
      Object value = field.getType() == Instant.class ? Instant.ofEpochMilli(time) : (Object) time;
      field.set(fact, field.getType() == Date.class ? new Date(time) : value);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      String what =
          "the time of arrival needs `%s` to be a long, a Date or an Instant that can be set";
      throw new BadRecord(what.formatted(name), e);
    }
  }
}
