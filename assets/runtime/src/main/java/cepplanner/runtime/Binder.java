package cepplanner.runtime;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.cfg.ConstructorDetector;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.util.ClassUtil;
import com.fasterxml.jackson.databind.util.LRUMap;
import com.fasterxml.jackson.databind.util.LookupCache;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.fasterxml.jackson.module.paramnames.ParameterNamesModule;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Collectors;

/**
 * Builds the user's objects with Jackson. Jackson would leave a missing number at zero and cut 3.7
 * to 3, so a record is first held against the properties that Jackson found.
 */
final class Binder {
  /**
   * @param required whether a record must have it
   * @param zeroed whether Drools would start it at zero although it can be null, so that an empty
   *     cell would pass for a reading
   * @param custom whether its annotations choose its format
   */
  private record Property(
      List<String> names, JavaType type, boolean required, boolean zeroed, boolean custom) {}

  private final RuleBase base;
  private final Map<JavaType, Map<String, Property>> properties = new HashMap<>();
  private final ZoneId zone;
  private final ObjectMapper mapper =
      JsonMapper.builder()
          // The shared factory's cache would keep declared classes, and their rule base, alive.
          .typeFactory(TypeFactory.defaultInstance().withCache(ownCache()))
          .annotationIntrospector(new FieldNames())
          .addModules(new ParameterNamesModule(), new Jdk8Module(), new JavaTimeModule())
          .constructorDetector(ConstructorDetector.USE_PROPERTIES_BASED)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(MapperFeature.PROPAGATE_TRANSIENT_MARKER)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
          .build();

  Binder(RuleBase base, ZoneId zone) {
    this.base = base;
    this.zone = zone;
    // For a Calendar, and for a @JsonFormat that names no zone.
    mapper.setTimeZone(TimeZone.getTimeZone(zone));
  }

  private static LookupCache<Object, JavaType> ownCache() {
    return new LRUMap<>(16, 10_000);
  }

  ObjectReader readerFor(Type type) {
    return mapper.readerFor(mapper.constructType(type));
  }

  /** For a value that is no record of a stream. */
  Object build(JsonNode value, Type type) throws BadRecord {
    JsonNode exact;
    try {
      exact =
          conformValue(
              value.deepCopy(),
              mapper.constructType(type),
              "value",
              Dialect.ofTopic(Notation.UNSTATED.in(zone)));
    } catch (Ambiguous e) {
      throw new BadRecord(e.getMessage() + "; write the year first");
    }
    return build(
        Json.bytes(exact), readerFor(type).with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
  }

  static Object build(byte[] encoded, ObjectReader reader) throws BadRecord {
    try {
      return reader.readValue(encoded);
    } catch (JsonMappingException e) {
      String path =
          e.getPath().stream()
              .map(JsonMappingException.Reference::getFieldName)
              .filter(Objects::nonNull)
              .collect(Collectors.joining("."));
      throw new BadRecord((path.isEmpty() ? "" : "`" + path + "`: ") + e.getOriginalMessage());
    } catch (IOException | RuntimeException e) {
      throw new BadRecord(e.toString());
    }
  }

  /** Checks a record, and rewrites its values in place to the forms that Jackson reads exactly. */
  void conform(ObjectNode fields, Class<?> type, Dialect dialect) throws BadRecord {
    conformObject(fields, mapper.constructType(type), "", dialect);
  }

  private void conformObject(ObjectNode fields, JavaType type, String prefix, Dialect dialect)
      throws BadRecord {
    for (Property property : propertiesOf(type).values()) {
      String name = property.names().get(0);
      for (String alias : property.names()) {
        name = fields.has(name) || !fields.has(alias) ? name : alias;
      }
      JsonNode value = fields.get(name);
      if (value == null && property.required()) {
        throw new BadRecord(
            "the " + property.type().getRawClass() + " `" + prefix + name + "` is missing");
      }
      if (value == null && property.zeroed()) {
        fields.putNull(name);
      } else if (value != null && !property.custom()) {
        fields.set(name, conformValue(value, property.type(), prefix + name, dialect));
      }
    }
  }

  private JsonNode conformValue(JsonNode value, JavaType type, String path, Dialect dialect)
      throws BadRecord {
    if (value.isNull() && !type.isPrimitive()) {
      return value;
    }
    if (type.isReferenceType()) {
      return conformValue(value, type.getContentType(), path, dialect);
    }
    JsonNode scalar = Scalars.conform(value, type.getRawClass(), path, dialect);
    if (scalar != null) {
      return scalar;
    }
    if (dialect.cells() != null && value.isTextual() && value.asText().matches("(?s)[\\[{].*")) {
      try {
        return conformValue(Json.line(value.asText()), type, path, dialect.typed());
      } catch (JsonProcessingException | NumberFormatException e) {
        return value;
      }
    }
    if (value instanceof ArrayNode array && type.isContainerType()) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, conformValue(array.get(i), type.getContentType(), path + "." + i, dialect));
      }
    } else if (value instanceof ObjectNode object && type.isMapLikeType()) {
      for (Map.Entry<String, JsonNode> entry : object.properties()) {
        String inner = path + "." + entry.getKey();
        entry.setValue(conformValue(entry.getValue(), type.getContentType(), inner, dialect));
      }
    } else if (value instanceof ObjectNode object) {
      conformObject(object, type, path + ".", dialect);
    }
    return value;
  }

  /** The class of the field at a dotted path, or null if there is none. */
  Class<?> typeAt(Class<?> type, String path) {
    JavaType at = mapper.constructType(type);
    for (String step : path.split("\\.")) {
      Property property = propertiesOf(at).get(step);
      if (property == null) {
        return null;
      }
      at = property.type();
    }
    return at.getRawClass();
  }

  List<String> fieldPaths(Class<?> type) {
    List<String> paths = new ArrayList<>();
    addPaths(mapper.constructType(type), "", new HashSet<>(), paths);
    return paths;
  }

  private void addPaths(JavaType type, String prefix, Set<JavaType> around, List<String> paths) {
    if (around.add(type)) {
      for (Property property : propertiesOf(type).values()) {
        for (String name : property.names()) {
          paths.add(prefix + name);
          addPaths(property.type(), prefix + name + ".", around, paths);
        }
      }
      around.remove(type);
    }
  }

  private Map<String, Property> propertiesOf(JavaType type) {
    return properties.computeIfAbsent(type, this::findProperties);
  }

  private Map<String, Property> findProperties(JavaType type) {
    var config = mapper.getDeserializationConfig();
    var context = (DefaultDeserializationContext) mapper.getDeserializationContext();
    Map<String, Property> found = new LinkedHashMap<>();
    try {
      if (context.createDummyInstance(config).findNonContextualValueDeserializer(type)
          instanceof BeanDeserializerBase bean) {
        Set<String> initialised = initialisedFields(type.getRawClass());
        for (SettableBeanProperty each : (Iterable<SettableBeanProperty>) bean::properties) {
          List<String> names = new ArrayList<>(List.of(each.getName()));
          each.findAliases(config).stream().map(PropertyName::getSimpleName).forEach(names::add);
          boolean open = !initialised.contains(each.getName());
          boolean required = open && each.getType().isPrimitive();
          boolean zeroed =
              open
                  && ClassUtil.primitiveType(each.getType().getRawClass()) != null
                  && each.getMember() != null
                  && RuleBase.isDeclared(each.getMember().getDeclaringClass());
          boolean custom =
              each.getAnnotation(JsonFormat.class) != null
                  || each.getAnnotation(JsonDeserialize.class) != null;
          found.put(each.getName(), new Property(names, each.getType(), required, zeroed, custom));
        }
      }
    } catch (JsonMappingException e) {
      String what = "cannot build a " + type.toCanonical() + ": " + e.getOriginalMessage();
      throw new RunFailure("type", what, null, "give the class Jackson's annotations");
    }
    return found;
  }

  /** The fields for which the user has chosen a value, so that a record may leave them out. */
  private Set<String> initialisedFields(Class<?> type) {
    Set<String> names = base.initialisedFields(type);
    try {
      Object fresh = type.getConstructor().newInstance();
      for (Field field : FactJson.fieldsOf(type)) {
        Object value = field.get(fresh);
        if (value instanceof Number n ? n.doubleValue() != 0 : Boolean.TRUE.equals(value)) {
          names.add(field.getName());
        }
      }
      return names;
    } catch (ReflectiveOperationException noPlainConstructor) {
      return names;
    }
  }

  /** Names a property as its field is spelt; Jackson would call that of `setXPos` "xpos". */
  private static final class FieldNames extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    @Override
    public String findImplicitPropertyName(AnnotatedMember member) {
      if (member instanceof AnnotatedMethod && member.getName().matches("(get|set|is).+")) {
        String bare = member.getName().replaceFirst("get|set|is", "");
        for (Field field : FactJson.fieldsOf(member.getDeclaringClass())) {
          String name = field.getName();
          if (name.equalsIgnoreCase(bare) && name.endsWith(bare.substring(1))) {
            return name;
          }
        }
      }
      return super.findImplicitPropertyName(member);
    }
  }
}
