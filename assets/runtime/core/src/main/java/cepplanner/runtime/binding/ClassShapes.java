package cepplanner.runtime.binding;

import cepplanner.runtime.binding.ClassShape.Choice;
import cepplanner.runtime.binding.Property.Trait;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.FieldUsage;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.BuilderBasedDeserializer;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.impl.FieldProperty;
import com.fasterxml.jackson.databind.deser.impl.MethodProperty;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.jsontype.impl.AsDeductionTypeDeserializer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.NameTransformer;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.collections4.MapUtils;
import org.apache.commons.io.function.Uncheck;

/** Asks Jackson how it builds each class, once, and which subclass a record chooses. */
final class ClassShapes {
  private final ObjectMapper mapper;
  private final DeserializationConfig config;
  private final AnnotationIntrospector annotations;
  private final CompiledRules base;
  private final Map<String, FieldUsage> reads;
  private final Map<JavaType, ClassShape> shapes = new HashMap<>();

  ClassShapes(ObjectMapper mapper, CompiledRules base, Map<String, FieldUsage> reads) {
    this.mapper = mapper;
    this.base = base;
    this.reads = reads;
    config = mapper.getDeserializationConfig();
    annotations = config.getAnnotationIntrospector();
  }

  ClassShape of(Class<?> type) {
    return of(mapper.constructType(type));
  }

  ClassShape of(JavaType type) {
    if (type.isReferenceType()) {
      return of(type.getContentType());
    }
    ClassShape shape = shapes.get(type);
    if (shape == null) {
      try {
        shape = find(type);
      } catch (JsonMappingException e) {
        String what = "cannot build a " + type.toCanonical() + ": " + e.getOriginalMessage();
        throw new RunFailure("type", what, null, "give the class Jackson's annotations", e);
      }
      shapes.put(type, shape);
    }
    return shape;
  }

  /** Null unless Jackson does nothing but call the plain constructor and set each property. */
  Callable<Object> plainMaker(ClassShape shape) {
    DeserializationContext context = context(null);
    JsonDeserializer<?> found =
        Uncheck.get(() -> context.findNonContextualValueDeserializer(shape.type()));
    if (found.getClass() != BeanDeserializer.class) {
      return null;
    }
    ValueInstantiator maker = ((BeanDeserializer) found).getValueInstantiator();
    boolean isPlain =
        maker.canCreateUsingDefault()
            && !maker.canCreateFromObjectWith()
            && found.getObjectIdReader() == null
            && found.handledType() == shape.type().getRawClass()
            && MapUtils.isEmpty(config.introspect(shape.type()).findInjectables())
            && shape.properties().stream()
                .allMatch(
                    each ->
                        each.setter() instanceof MethodProperty
                            || each.setter() instanceof FieldProperty);
    return isPlain ? () -> maker.createUsingDefault(context) : null;
  }

  /** Itself, and those of the subclasses that its annotations list. */
  List<ClassShape> family(ClassShape shape) {
    if (shape.subtypes() == null) {
      return List.of(shape);
    }
    var info = config.introspectClassAnnotations(shape.type()).getClassInfo();
    Stream<ClassShape> listed =
        config.getSubtypeResolver().collectAndResolveSubtypesByTypeId(config, info).stream()
            .filter(each -> shape.type().isTypeOrSuperTypeOf(each.getType()))
            .map(each -> of(each.getType()));
    return Stream.concat(Stream.of(shape), listed).distinct().toList();
  }

  /** What Jackson makes of one value, with all that the property's annotations say. */
  Object read(Property property, JsonNode value) throws BadRecord {
    try (JsonParser parser = mapper.createParser(Json.bytes(value))) {
      parser.nextToken();
      return property.setter() == null
          ? mapper.readValue(parser, property.type())
          : property.setter().deserialize(parser, context(parser));
    } catch (IOException | RuntimeException e) {
      throw refusal(property.name(), e);
    }
  }

  /** `within` is the property that Jackson was reading, or null for a whole record. */
  static BadRecord refusal(String within, Exception thrown) {
    Stream<String> steps =
        thrown instanceof JsonMappingException e
            ? e.getPath().stream().map(JsonMappingException.Reference::getFieldName)
            : Stream.empty();
    String path =
        Stream.concat(Stream.of(within), steps)
            .filter(Objects::nonNull)
            .collect(Collectors.joining("."));
    return new BadRecord(
        (path.isEmpty() ? "" : "`" + path + "`: ")
            + (thrown instanceof JsonProcessingException e ? e.getOriginalMessage() : thrown),
        thrown);
  }

  /** If the record names no subclass that Jackson knows, building it will say so. */
  Choice choose(ClassShape declared, TypeDeserializer subtypes, ObjectNode record)
      throws BadRecord {
    if (subtypes == null) {
      return new Choice(declared, record);
    }
    ObjectNode fields = record;
    String id = null;
    if (subtypes.getTypeInclusion() == JsonTypeInfo.As.WRAPPER_OBJECT) {
      for (Map.Entry<String, JsonNode> entry : record.properties()) {
        if (entry.getValue() instanceof ObjectNode inner) {
          id = entry.getKey();
          fields = inner;
        }
      }
    } else if (subtypes.getPropertyName() != null) {
      declared.spellings().respell(record, subtypes.getPropertyName());
      id = record.path(subtypes.getPropertyName()).asText(null);
    }
    JavaType chosen = id == null ? deduce(declared, subtypes, record) : named(subtypes, id);
    Class<?> otherwise = subtypes.getDefaultImpl();
    if (chosen == null && otherwise != null && declared.type().isTypeOrSuperTypeOf(otherwise)) {
      chosen = mapper.constructType(otherwise);
    }
    return new Choice(chosen == null ? declared : of(chosen), fields);
  }

  private JavaType named(TypeDeserializer subtypes, String id) {
    try {
      return subtypes.getTypeIdResolver().typeFromId(context(null), id);
    } catch (IOException | RuntimeException unknown) {
      return null;
    }
  }

  /** Jackson tells by the keys that a record has, so their values need not be readable yet. */
  private JavaType deduce(ClassShape declared, TypeDeserializer subtypes, ObjectNode record) {
    if (!(subtypes instanceof AsDeductionTypeDeserializer)) {
      return null;
    }
    var candidates = family(declared).stream().filter(each -> each.type().isConcrete());
    var left = candidates.toList();
    for (Map.Entry<String, JsonNode> field : record.properties()) {
      var having =
          left.stream().filter(each -> each.spellings().named(field.getKey()).isPresent()).toList();
      left = having.isEmpty() ? left : having;
    }
    return left.size() == 1 ? left.get(0).type() : null;
  }

  private DeserializationContext context(JsonParser parser) {
    return ((DefaultDeserializationContext) mapper.getDeserializationContext())
        .createInstance(config, parser, null);
  }

  private ClassShape find(JavaType type) throws JsonMappingException {
    JsonDeserializer<?> found = context(null).findNonContextualValueDeserializer(type);
    TypeDeserializer subtypes = config.findTypeDeserializer(type);
    BeanDeserializerBase bean = found instanceof BeanDeserializerBase own ? own : null;
    if (bean == null
        ? !(found instanceof AbstractDeserializer)
        : bean.getValueInstantiator().canCreateUsingDelegate()) {
      return new ClassShape(
          type, List.of(), true, subtypes, null, new KeyMatcher(List.of(), Set.of(), true));
    }
    Class<?> built =
        bean == null || bean instanceof BuilderBasedDeserializer
            ? type.getRawClass()
            : bean.handledType();
    BeanDescription description = describe(config, type, bean);
    var defined = description.findProperties();
    Set<String> reserved = new HashSet<>(description.getIgnoredPropertyNames());
    JsonIgnoreProperties.Value ignored =
        config.getDefaultPropertyIgnorals(description.getBeanClass(), description.getClassInfo());
    reserved.addAll(ignored == null ? Set.of() : ignored.findIgnoredForDeserialization());
    if (subtypes != null && subtypes.getPropertyName() != null) {
      reserved.add(subtypes.getPropertyName());
    }
    boolean hasCode =
        bean instanceof BuilderBasedDeserializer
            || defined.stream().anyMatch(d -> d.hasSetter() || d.hasConstructorParameter());
    FieldUsage usage = reads.getOrDefault(FactJson.typeName(built), FieldUsage.UNKNOWN);
    var inspector =
        new PropertyInspector(built, initialised(built, bean), hasCode, usage, annotations);
    // Jackson puts the capitals that a name starts with in lower case.
    boolean hasCapitals =
        defined.stream().anyMatch(d -> d.hasSetter() && d.getInternalName().matches(".?\\p{Lu}.*"));
    Map<Object, String> plainNames = hasCapitals ? plainNames(type, bean) : Map.of();
    boolean isOpen = description.findAnySetterAccessor() != null;
    List<Property> properties = new ArrayList<>();
    for (BeanPropertyDefinition each : defined) {
      AnnotatedMember member = each.getMutator();
      SettableBeanProperty setter = bean == null ? null : bean.findProperty(each.getName());
      NameTransformer unwrapping =
          member == null ? null : annotations.findUnwrappingNameTransformer(member);
      if (member != null && Boolean.TRUE.equals(annotations.hasAnySetter(member))) {
        isOpen = true;
      } else if (unwrapping != null && !of(each.getPrimaryType()).properties().isEmpty()) {
        Property outer = inspector.inspect(each, null, null);
        ClassShape inner = of(each.getPrimaryType());
        inner.properties().forEach(part -> properties.add(part.within(outer, unwrapping)));
        isOpen |= inner.isOpen();
      } else if (bean == null ? member != null : setter != null && !setter.isIgnorable()) {
        String plainName = each.hasSetter() ? plainNames.get(each.getSetter().getMember()) : null;
        properties.add(inspector.inspect(each, setter, plainName));
      } else {
        reserved.add(each.getName());
      }
    }
    var spellings = new KeyMatcher(properties, reserved, isOpen);
    return new ClassShape(type, properties, isOpen, subtypes, sole(bean, properties), spellings);
  }

  private static BeanDescription describe(
      DeserializationConfig config, JavaType type, BeanDeserializerBase bean) {
    return bean instanceof BuilderBasedDeserializer
        ? config.introspectForBuilder(bean.getValueType(), config.introspect(type))
        : config.introspect(bean == null ? type : bean.getValueType());
  }

  /** By setter, the name that Jackson gives without {@link PlainClasses}. */
  private Map<Object, String> plainNames(JavaType type, BeanDeserializerBase bean) {
    Map<Object, String> names = new HashMap<>();
    for (BeanPropertyDefinition each :
        describe(config.with(new JacksonAnnotationIntrospector()), type, bean).findProperties()) {
      if (each.hasSetter()) {
        names.put(each.getSetter().getMember(), each.getName());
      }
    }
    return names;
  }

  /** Where {@link PlainClasses} has taken the constructor that Jackson would give a bare value. */
  private Property sole(BeanDeserializerBase bean, List<Property> properties) {
    if (bean == null || bean.getObjectIdReader() != null) {
      return null;
    }
    ValueInstantiator maker = bean.getValueInstantiator();
    boolean takesValues =
        maker.canCreateFromString() || maker.canCreateFromInt() || maker.canCreateFromLong();
    List<Property> given = properties.stream().filter(each -> each.is(Trait.PARAMETER)).toList();
    return given.size() == 1 && !takesValues && !given.get(0).type().isContainerType()
        ? given.get(0)
        : null;
  }

  /** The fields for which the user has chosen a value, so that a record may leave them out. */
  private Set<String> initialised(Class<?> type, BeanDeserializerBase bean) {
    Set<String> names = base.initialisedFields(type);
    if (bean == null || !bean.getValueInstantiator().canCreateUsingDefault()) {
      return names;
    }
    try (JsonParser empty = mapper.createParser("{}")) {
      addFilled(bean.getValueInstantiator().createUsingDefault(context(null)), names);
      if (bean instanceof BuilderBasedDeserializer) {
        empty.nextToken();
        addFilled(bean.deserialize(empty, context(empty)), names);
      }
      return names;
    } catch (IOException | RuntimeException needsValues) {
      return names;
    }
  }

  private static void addFilled(Object fresh, Set<String> names) {
    for (Field field : FactJson.fieldsOf(fresh.getClass())) {
      if (ScalarCoercion.isFilled(FactJson.valueOf(field, fresh))) {
        names.add(field.getName());
      }
    }
  }
}
