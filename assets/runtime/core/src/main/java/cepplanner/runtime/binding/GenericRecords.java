package cepplanner.runtime.binding;

import cepplanner.runtime.errors.BadRecord;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The records of Avro and Protobuf that have no class of their own, as maps and lists. A bundle has
 * those libraries only if the user adds them, so they are called by reflection.
 */
public final class GenericRecords {
  private static final String AVRO = "org.apache.avro.generic.GenericRecord";
  private static final String PROTOBUF = "com.google.protobuf.MessageOrBuilder";

  private GenericRecords() {}

  /** Any other object is given as it is. */
  public static Object plain(Object value) throws BadRecord {
    try {
      return convert(value);
    } catch (ReflectiveOperationException | StackOverflowError e) {
      throw new BadRecord("what the deserializer gave cannot be read: " + e, e);
    }
  }

  private static Object convert(Object value) throws ReflectiveOperationException {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        fields.put(String.valueOf(entry.getKey()), convert(entry.getValue()));
      }
    } else if (value instanceof Collection<?> items) {
      List<Object> list = new ArrayList<>();
      for (Object item : items) {
        list.add(convert(item));
      }
      return list;
    } else if (value == null || value instanceof Number || value instanceof String) {
      return value;
    } else if (supertype(value.getClass(), AVRO) != null) {
      var get = supertype(value.getClass(), AVRO).getMethod("get", String.class);
      for (Object field : (List<?>) call(call(value, "getSchema"), "getFields")) {
        String name = (String) call(field, "name");
        fields.put(name, convert(get.invoke(value, name)));
      }
    } else if (supertype(value.getClass(), PROTOBUF) != null) {
      return message(value, supertype(value.getClass(), PROTOBUF));
    } else {
      return scalar(value);
    }
    return fields;
  }

  private static Object message(Object value, Class<?> type) throws ReflectiveOperationException {
    Object descriptor = type.getMethod("getDescriptorForType").invoke(value);
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Object field : (List<?>) call(descriptor, "getFields")) {
      if (!(boolean) call(field, "hasPresence")
          || (boolean) type.getMethod("hasField", field.getClass()).invoke(value, field)) {
        Object own = convert(type.getMethod("getField", field.getClass()).invoke(value, field));
        boolean isMap = (boolean) call(field, "isMapField");
        fields.put((String) call(field, "getName"), isMap ? entries((List<?>) own) : own);
      }
    }
    return call(descriptor, "getFullName").equals("google.protobuf.Timestamp")
        ? Instant.ofEpochSecond((long) fields.get("seconds"), (int) fields.get("nanos")).toString()
        : fields;
  }

  private static Map<String, Object> entries(List<?> pairs) {
    Map<String, Object> map = new LinkedHashMap<>();
    for (Object pair : pairs) {
      map.put(String.valueOf(((Map<?, ?>) pair).get("key")), ((Map<?, ?>) pair).get("value"));
    }
    return map;
  }

  private static Object scalar(Object value) throws ReflectiveOperationException {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    Class<?> protobufBytes = supertype(value.getClass(), "com.google.protobuf.ByteString");
    if (protobufBytes != null) {
      return protobufBytes.getMethod("toByteArray").invoke(value);
    }
    if (supertype(value.getClass(), "org.apache.avro.generic.GenericFixed") != null) {
      return call(value, "bytes");
    }
    boolean isText =
        value instanceof CharSequence
            || value.getClass().getName().matches(".*\\$(EnumSymbol|EnumValueDescriptor)");
    return isText ? value.toString() : value;
  }

  private static Object call(Object target, String method) throws ReflectiveOperationException {
    Class<?> type = target.getClass();
    while (!Modifier.isPublic(type.getModifiers())) {
      type = type.getSuperclass();
    }
    return type.getMethod(method).invoke(target);
  }

  /** The supertype of this name, or null. */
  private static Class<?> supertype(Class<?> type, String name) {
    if (type == null || type.getName().equals(name)) {
      return type;
    }
    Class<?> found = supertype(type.getSuperclass(), name);
    for (Class<?> other : type.getInterfaces()) {
      found = found == null ? supertype(other, name) : found;
    }
    return found;
  }
}
