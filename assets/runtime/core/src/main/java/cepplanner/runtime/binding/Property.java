package cepplanner.runtime.binding;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.util.NameTransformer;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * A value of a record that Jackson gives to an object.
 *
 * @param name its key in a checked record
 * @param aliases the other keys by which Jackson knows it
 * @param field its name in Java; with dots if it is a part of an unwrapped object
 * @param setter null in an abstract class
 */
record Property(
    String name,
    List<String> aliases,
    String field,
    JavaType type,
    SettableBeanProperty setter,
    Set<Trait> traits) {

  enum Trait {
    /** The user has chosen a value for a record that leaves it out. */
    INITIALISED,
    /** It has no value that could stand for a missing one. */
    REQUIRED,
    /** Drools would start it at zero although it can be null, which would pass for a reading. */
    ZEROED,
    /** Its annotations choose its format. */
    CUSTOM,
    /** Jackson passes it to a constructor. */
    PARAMETER,
    /** It has no field of its own, so it must fill others. */
    FILLS_OTHERS,
    /** No rule can tell its value. */
    UNREAD,
    /** Its field is of a class of the user's, into which the planner follows the rules. */
    FOLLOWED,
    /** Rules read it by name, and none sets it. */
    NAMED
  }

  boolean is(Trait trait) {
    return traits.contains(trait);
  }

  /** As a property of the object into which `outer` is unwrapped. */
  Property within(Property outer, NameTransformer names) {
    Set<Trait> own = EnumSet.noneOf(Trait.class);
    own.addAll(traits);
    if (outer.is(Trait.UNREAD)) {
      own.add(Trait.UNREAD);
    }
    if (!outer.is(Trait.NAMED)) {
      own.remove(Trait.NAMED);
    }
    List<String> others = aliases.stream().map(names::transform).toList();
    return new Property(
        names.transform(name), others, outer.field + "." + field, type, setter, own);
  }
}
