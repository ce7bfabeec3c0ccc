package cepplanner.runtime.binding;

import cepplanner.runtime.binding.ClassShape.Choice;
import cepplanner.runtime.binding.Property.Trait;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.AmbiguousValue;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.FieldUsage;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ContainerNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.util.LRUMap;
import com.fasterxml.jackson.databind.util.LookupCache;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.fasterxml.jackson.module.paramnames.ParameterNamesModule;
import java.io.IOException;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.Map;
import java.util.TimeZone;

/**
 * Builds the user's objects with Jackson. Jackson would leave a missing number at zero and cut 3.7
 * to 3, so a reader first holds a record against its class, and rewrites it to a form that Jackson
 * reads exactly. A rules task only gives that form to Jackson.
 */
public final class Binder {
  /** Which primitives a record must have. */
  enum Need {
    NONE,
    READ,
    ALL
  }

  /** Where in a record a value stands. Dotted keys can nest deeper than the record did. */
  private record Place(String path, int depth, Dialect dialect, Need need) {
    Place into(String step, Need inner) {
      return new Place(path.isEmpty() ? step : path + "." + step, depth + 1, dialect, inner);
    }

    String prefix() {
      return path.isEmpty() ? "" : path + ".";
    }
  }

  final ClassShapes shapes;

  private final ZoneId zone;
  private final ObjectMapper mapper =
      JsonMapper.builder()
          // The shared factory's cache would keep declared classes, and their rule base, alive.
          .typeFactory(TypeFactory.defaultInstance().withCache(ownCache()))
          .annotationIntrospector(new PlainClasses())
          .addModules(new ParameterNamesModule(), new Jdk8Module(), new JavaTimeModule())
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .build();

  /** `reads` is by class; every field of one that it lacks counts as read. */
  public Binder(CompiledRules base, ZoneId zone, Map<String, FieldUsage> reads) {
    this.zone = zone;
    // For dates that hold a zone, and for a @JsonFormat that names none.
    mapper.setTimeZone(TimeZone.getTimeZone(zone));
    shapes = new ClassShapes(mapper, base, reads);
  }

  private static LookupCache<Object, JavaType> ownCache() {
    return new LRUMap<>(16, 10_000);
  }

  ObjectReader readerFor(Type type) {
    return mapper.readerFor(mapper.constructType(type));
  }

  /** For a value that is no record of a stream. */
  public Object build(JsonNode value, Type type) throws BadRecord {
    Place place = new Place("value", 0, Dialect.ofTopic(Notation.UNSTATED.in(zone)), Need.ALL);
    JsonNode exact;
    try {
      exact = conformValue(value.deepCopy(), mapper.constructType(type), null, place);
    } catch (AmbiguousValue e) {
      throw new BadRecord(e.getMessage() + "; write the year first", e);
    }
    return build(
        Json.bytes(exact), readerFor(type).with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
  }

  static Object build(byte[] encoded, ObjectReader reader) throws BadRecord {
    try {
      return reader.readValue(encoded);
    } catch (IOException | RuntimeException e) {
      throw ClassShapes.refusal(null, e);
    }
  }

  /**
   * Checks a record whose keys are spelt, and rewrites its values in place.
   *
   * @param excused a property that it need not have, or null
   */
  void conform(Choice record, Dialect dialect, Need need, Property excused) throws BadRecord {
    conformObject(record, new Place("", 0, dialect, need), excused);
  }

  private void conformObject(Choice object, Place place, Property excused) throws BadRecord {
    ObjectNode fields = object.fields();
    for (Property property : object.shape().properties()) {
      JsonNode value = fields.get(property.name());
      Need need = place.need();
      if (need == Need.READ) {
        need =
            property.is(Trait.UNREAD) ? Need.NONE : property.is(Trait.FOLLOWED) ? need : Need.ALL;
      }
      if (value != null) {
        fields.set(property.name(), conform(value, property, place.into(property.name(), need)));
      } else if (property.is(Trait.ZEROED)) {
        fields.putNull(property.name());
      } else if (property.is(Trait.REQUIRED)
          && need != Need.NONE
          && property != excused
          && (property.is(Trait.PARAMETER) || !fillsOthers(object))) {
        throw new BadRecord(
            "the %s `%s` is missing"
                .formatted(property.type().getRawClass(), place.prefix() + property.name()));
      }
    }
  }

  private static boolean fillsOthers(Choice object) {
    return object.shape().properties().stream()
        .anyMatch(each -> each.is(Trait.FILLS_OTHERS) && object.fields().hasNonNull(each.name()));
  }

  /** One value, in the form that travels. */
  JsonNode conform(JsonNode value, Property property, Dialect dialect) throws BadRecord {
    return conform(value, property, new Place(property.name(), 0, dialect, Need.ALL));
  }

  private JsonNode conform(JsonNode value, Property property, Place place) throws BadRecord {
    if (!property.is(Trait.CUSTOM)) {
      var subtypes =
          property.setter() == null ? null : property.setter().getValueTypeDeserializer();
      return conformValue(value, property.type(), subtypes, place);
    }
    // A cell does not show whether it is text, and the property's own code may insist.
    JsonNode typed = place.dialect().cells() == null ? null : inCell(value);
    return typed == null || reads(property, value) ? value : typed;
  }

  boolean reads(Property property, JsonNode value) {
    try {
      return shapes.read(property, value) != null;
    } catch (BadRecord refused) {
      return false;
    }
  }

  /** Null unless the value is a text that is JSON. */
  private static JsonNode inCell(JsonNode value) {
    try {
      return value.isTextual() && value.asText().matches("(?s)[-\\d\\[{].*|true|false")
          ? Json.line(value.asText())
          : null;
    } catch (JsonProcessingException | NumberFormatException plainText) {
      return null;
    }
  }

  private JsonNode conformValue(
      JsonNode value, JavaType type, TypeDeserializer subtypes, Place place) throws BadRecord {
    if (value.isNull() && !type.isPrimitive()) {
      return value;
    }
    if (place.depth() > Json.DEEPEST) {
      throw new BadRecord("its dotted keys nest more than " + Json.DEEPEST + " deep");
    }
    if (type.isReferenceType()) {
      return conformElement(value, type, place);
    }
    if (ScalarCoercion.isPlain(type.getRawClass()) || ScalarCoercion.isDate(type.getRawClass())) {
      return conformScalar(value, type, place);
    }
    Dialect dialect = place.dialect();
    if (dialect.cells() != null && inCell(value) instanceof ContainerNode<?> inner) {
      Place typed = new Place(place.path(), place.depth(), dialect.typed(), place.need());
      return conformValue(inner, type, subtypes, typed);
    }
    Need need = place.need();
    if (value instanceof ArrayNode array && type.isContainerType()) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, conformElement(array.get(i), type, place.into(Integer.toString(i), need)));
      }
    } else if (value instanceof ObjectNode object && type.isMapLikeType()) {
      for (Map.Entry<String, JsonNode> entry : object.properties()) {
        entry.setValue(conformElement(entry.getValue(), type, place.into(entry.getKey(), need)));
      }
    } else if (!type.isContainerType() && !type.isEnumType()) {
      return conformBean(value, shapes.of(type), subtypes, place);
    }
    return value;
  }

  /** The planner does not follow what rules take out of a collection. */
  private JsonNode conformElement(JsonNode value, JavaType around, Place place) throws BadRecord {
    JavaType type = around.getContentType();
    Need need = place.need() == Need.NONE ? Need.NONE : Need.ALL;
    Place own = new Place(place.path(), place.depth(), place.dialect(), need);
    return conformValue(value, type, type.getTypeHandler(), own);
  }

  private JsonNode conformBean(
      JsonNode value, ClassShape shape, TypeDeserializer stated, Place place) throws BadRecord {
    TypeDeserializer subtypes = stated == null ? shape.subtypes() : stated;
    JsonNode whole =
        value.isValueNode() && shape.sole() != null && subtypes == null
            ? mapper.createObjectNode().set(shape.sole().name(), value)
            : value;
    if (whole instanceof ObjectNode object) {
      Choice choice = shapes.choose(shape, subtypes, object);
      boolean titles = place.dialect().cells() != null;
      choice.shape().spellings().respell(choice.fields(), place.prefix(), titles);
      conformObject(choice, place, null);
    }
    return whole;
  }

  /** What is not written as the manual says may still be something that Jackson reads. */
  private JsonNode conformScalar(JsonNode value, JavaType type, Place place) throws BadRecord {
    Class<?> raw = type.getRawClass();
    Dialect dialect = place.dialect();
    try {
      return ScalarCoercion.conform(value, raw, place.path(), dialect);
    } catch (BadRecord misfit) {
      boolean isDate = ScalarCoercion.isDate(raw);
      BigDecimal number = isDate || ScalarCoercion.isNumber(raw) ? dialect.number(value) : null;
      boolean isLost =
          number != null && (!isDate || TimeParser.millis(number, Notation.Unit.S) == null);
      boolean isNull = value.isValueNode() && value.asText().strip().matches("null|");
      boolean isCell = dialect.cells() != null;
      if (isLost
          || (isCell && !isDate)
          || (isNull && raw.isPrimitive() && place.need() != Need.NONE)) {
        throw misfit;
      }
      JsonNode given = isCell && inCell(value) instanceof ArrayNode parts ? parts : value;
      try {
        mapper.treeToValue(given, type);
      } catch (IOException | RuntimeException refused) {
        throw misfit;
      }
      return given;
    }
  }
}
