package cepplanner.runtime.binding;

import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonTypeIdResolver;
import com.fasterxml.jackson.databind.annotation.JsonTypeResolver;
import com.fasterxml.jackson.databind.annotation.JsonValueInstantiator;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedClassResolver;
import com.fasterxml.jackson.databind.util.Converter;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The classes that a stream's records can become, as its real class tells. */
public final class Subtypes {
  private static final DeserializationConfig CONFIG = Json.MAPPER.getDeserializationConfig();

  private final StreamTypes types;

  /** The classes that patterns name. */
  private final List<Class<?>> read;

  public Subtypes(RuleBase ruleBase, StreamTypes types) {
    this.types = types;
    read =
        ruleBase.metadata().rules().stream()
            .flatMap(inputs -> inputs.reads().stream().map(Input::type))
            .distinct()
            .<Class<?>>flatMap(name -> ruleBase.types().findClass(name).stream())
            .toList();
  }

  /** Each input that some of its facts can match, with the class of such a fact. */
  public Map<Input, Class<?>> inputs(StreamType stream) {
    Map<Input, Class<?>> inputs = new HashMap<>();
    for (Class<?> built : of(stream)) {
      Input.matching(stream.stream().entryPoint(), built)
          .forEach(input -> inputs.putIfAbsent(input, built));
    }
    return inputs;
  }

  /** Whether a subclass that nothing names could be chosen, and be matched as an interface. */
  public boolean mayHaveOthers(StreamType stream) {
    return !Modifier.isFinal(stream.type().getModifiers())
        && (stream.isDecoded() || isOpen(stream.type()))
        && read.stream().anyMatch(each -> Modifier.isAbstract(each.getModifiers()));
  }

  private Set<Class<?>> of(StreamType stream) {
    Class<?> type = stream.type();
    List<Class<?>> asked = new ArrayList<>(List.of(type));
    Set<Class<?>> found = new LinkedHashSet<>(asked);
    for (int i = 0; i < asked.size(); i++) {
      Class<?> next = asked.get(i);
      listed(next).filter(type::isAssignableFrom).filter(found::add).forEach(asked::add);
      if (isOpen(next)) {
        read.stream().filter(next::isAssignableFrom).forEach(found::add);
      }
    }
    if (stream.stream().decoder() != null) {
      read.stream()
          .filter(type::isAssignableFrom)
          .filter(each -> decodedAs(types, stream, each) == stream)
          .forEach(found::add);
    }
    if (stream.stream().deserializer() != null) {
      read.stream().filter(type::isAssignableFrom).forEach(found::add);
    }
    found.removeIf(each -> each != type && Modifier.isAbstract(each.getModifiers()));
    return found;
  }

  /**
   * Of the streams with this one's decoder, that whose class is nearest to the object's, or null.
   */
  public static StreamType decodedAs(StreamTypes types, StreamType implied, Class<?> made) {
    if (made == implied.type()) {
      return implied;
    }
    return Stream.concat(Stream.of(implied), types.all().stream())
        .filter(each -> implied.stream().decoder().equals(each.stream().decoder()))
        .filter(each -> each.type().isAssignableFrom(made))
        .min(Comparator.comparingInt(each -> -each.inputs().size()))
        .orElse(null);
  }

  private static AnnotatedClass annotated(Class<?> type) {
    return AnnotatedClassResolver.resolve(CONFIG, CONFIG.constructType(type), CONFIG);
  }

  private static Stream<Class<?>> listed(Class<?> type) {
    AnnotatedClass own = annotated(type);
    List<Class<?>> listed = new ArrayList<>();
    CONFIG
        .getSubtypeResolver()
        .collectAndResolveSubtypesByClass(CONFIG, own)
        .forEach(each -> listed.add(each.getType()));
    if (own.hasAnnotation(JsonTypeInfo.class)) {
      listed.add(own.getAnnotation(JsonTypeInfo.class).defaultImpl());
    }
    if (own.hasAnnotation(JsonDeserialize.class)) {
      listed.add(own.getAnnotation(JsonDeserialize.class).as());
    }
    return listed.stream();
  }

  /** Whether code or a record can choose any subclass, listed or not. */
  private static boolean isOpen(Class<?> type) {
    AnnotatedClass own = annotated(type);
    JsonTypeInfo info = own.getAnnotation(JsonTypeInfo.class);
    JsonDeserialize how = own.getAnnotation(JsonDeserialize.class);
    return (info != null
            && Set.of(JsonTypeInfo.Id.CLASS, JsonTypeInfo.Id.MINIMAL_CLASS, JsonTypeInfo.Id.CUSTOM)
                .contains(info.use()))
        || (how != null
            && (how.using() != JsonDeserializer.None.class
                || how.builder() != Void.class
                || how.converter() != Converter.None.class))
        || Stream.of(JsonTypeIdResolver.class, JsonTypeResolver.class, JsonValueInstantiator.class)
            .anyMatch(own::hasAnnotation)
        || Arrays.stream(type.getDeclaredMethods())
            .anyMatch(each -> each.isAnnotationPresent(JsonCreator.class));
  }
}
