package cepplanner.runtime.binding;

import cepplanner.runtime.binding.Property.Trait;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.manifest.FieldUsage;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.util.ClassUtil;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;

/**
 * Finds the traits of one class's properties, which say what a record may leave out.
 *
 * @param initialised the fields for which the user has chosen a value
 * @param hasCode whether a setter, constructor or builder may compute some of its fields
 */
record PropertyInspector(
    Class<?> owner,
    Set<String> initialised,
    boolean hasCode,
    FieldUsage usage,
    AnnotationIntrospector annotations) {

  /** `plainName` is the name that Jackson would give it by itself, or null. */
  Property inspect(BeanPropertyDefinition defined, SettableBeanProperty setter, String plainName) {
    AnnotatedMember member = defined.getPrimaryMember();
    JavaType type = setter == null ? defined.getPrimaryType() : setter.getType();
    String field = defined.hasField() ? defined.getField().getName() : defined.getInternalName();
    List<String> aliases = new ArrayList<>();
    ListUtils.emptyIfNull(annotations.findPropertyAliases(member))
        .forEach(alias -> aliases.add(alias.getSimpleName()));
    if (plainName != null && !plainName.equals(defined.getName())) {
      aliases.add(plainName);
    }
    Field store = storeOf(field);
    String stored = store == null ? field : store.getName();
    boolean isOpen = !initialised.contains(field) && !initialised.contains(stored);
    boolean isTransient = store == null && isDeclared(owner, field);
    // Jackson reaches it only through its getter, so it was not meant to be set from outside.
    boolean isComputed =
        hasCode
            && member == defined.getField()
            && !member.isPublic()
            && !member.hasAnnotation(JsonProperty.class);
    boolean isBoxed = !type.isPrimitive() && ClassUtil.primitiveType(type.getRawClass()) != null;
    Map<Trait, Boolean> holds = new EnumMap<>(Trait.class);
    holds.put(Trait.INITIALISED, !isOpen);
    holds.put(Trait.REQUIRED, isOpen && type.isPrimitive() && !isComputed && !isTransient);
    holds.put(
        Trait.ZEROED, isOpen && isBoxed && CompiledRules.isDeclared(member.getDeclaringClass()));
    holds.put(Trait.CUSTOM, isCustom(member, type));
    holds.put(Trait.PARAMETER, defined.hasConstructorParameter());
    holds.put(Trait.FILLS_OTHERS, store == null && !isTransient);
    holds.put(Trait.UNREAD, store != null && usage.unread().contains(stored));
    holds.put(
        Trait.FOLLOWED,
        store != null
            && store.getGenericType() instanceof Class<?> held
            && !held.getModule().isNamed());
    holds.put(Trait.NAMED, usage.named().contains(field) || usage.named().contains(stored));
    Set<Trait> traits = EnumSet.allOf(Trait.class);
    traits.removeIf(trait -> !holds.get(trait));
    return new Property(defined.getName(), aliases, field, type, setter, traits);
  }

  /** The field that holds a property, such as `isOpen` or `_open` for `open`; null if none does. */
  private Field storeOf(String property) {
    Stream<Field> alike =
        FactJson.fieldsOf(owner).stream()
            .filter(
                each -> each.getName().replaceFirst("^(is|m)?_?", "").equalsIgnoreCase(property));
    return FactJson.field(owner, property).or(alike::findFirst).orElse(null);
  }

  private static boolean isDeclared(Class<?> type, String name) {
    return type != null
        && (Stream.of(type.getDeclaredFields()).anyMatch(field -> field.getName().equals(name))
            || isDeclared(type.getSuperclass(), name));
  }

  /** A format means nothing for a number, a text or a boolean. */
  private boolean isCustom(AnnotatedMember member, JavaType type) {
    return annotations.findDeserializer(member) != null
        || annotations.findContentDeserializer(member) != null
        || annotations.findDeserializationConverter(member) != null
        || annotations.findDeserializationContentConverter(member) != null
        || (member.hasAnnotation(JsonFormat.class) && !ScalarCoercion.isPlain(type.getRawClass()));
  }
}
